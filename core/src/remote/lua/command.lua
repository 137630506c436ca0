-- Runs one command on the key, and gives its integer reply. ARGV[2]: the command. The rest: its
-- arguments after the key.
if not is_as_believed() then
  return "!"
end
return "+" .. struct.pack("<i8", call(ARGV[2], key, unpack(ARGV, 3)))
