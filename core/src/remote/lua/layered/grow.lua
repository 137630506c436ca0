-- Adds a layer. ARGV[2]: its suffix. [3]: the length of its bitmap.
if not is_as_believed() then
  return "!"
end
begin_layer(key .. ARGV[2], ARGV[3])
call("SETRANGE", key, "0", struct.pack("<i8i8", #layers + 1, 0))
return "+"
