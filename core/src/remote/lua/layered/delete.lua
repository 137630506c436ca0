-- Deletes whatever is left of this filter. ARGV[1] lists every layer that it could have.
if not is_ours and head ~= "" then
  return "!"
end
for _, layer in ipairs(layers) do
  if call("GETRANGE", layer, "-8", "-1") == lineage then
    call("UNLINK", layer)
  end
end
call("UNLINK", key)
return "+"
