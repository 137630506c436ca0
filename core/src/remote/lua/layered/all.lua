-- Runs one command on every layer and then on the head, and gives the head's integer reply.
-- ARGV[2]: the command. The rest: its arguments after the key.
if not is_as_believed() then
  return "!"
end
for _, layer in ipairs(layers) do
  call(ARGV[2], layer, unpack(ARGV, 3))
end
return "+" .. struct.pack("<i8", call(ARGV[2], key, unpack(ARGV, 3)))
