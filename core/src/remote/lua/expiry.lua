local function expire_after(name, milliseconds)
  if milliseconds < 0 then
    call("PERSIST", name)
  else
    call("PEXPIRE", name, string.format("%.0f", math.max(milliseconds, 1)))
  end
end
