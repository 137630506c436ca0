-- Gives a byte for each bit, as it was. ARGV[2]: BITFIELD or BITFIELD_RO. [3]: its arguments.
if not is_as_believed() then
  return "!"
end
local bits = call(ARGV[2], key, unpack(cmsgpack.unpack(ARGV[3])))
if ARGV[2] == "BITFIELD" then
  inherit_ttl()
end
return "+" .. string.char(unpack(bits))
