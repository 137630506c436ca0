-- Runs one command on the bitmap and on the config. Gives the first's integer reply, unless that
-- is the -2 of a missing key. ARGV[2]: the command. The rest: its arguments after the key.
if not is_as_believed() then
  return "!"
end
local of_config = has_config and call(ARGV[2], config, unpack(ARGV, 3)) or -2
local reply = call(ARGV[2], key, unpack(ARGV, 3))
return "+" .. struct.pack("<i8", reply == -2 and of_config or reply)
