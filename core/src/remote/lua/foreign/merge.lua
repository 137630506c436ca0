-- ORs in a piece. ARGV[4], [5]: its first and last offset. [6]: its bits, padded to whole blocks.
if not is_as_believed() then
  return "!"
end
local old, bits = call("GETRANGE", key, ARGV[4], ARGV[5]), ARGV[6]
local both = union(old .. string.rep("\0", #bits - #old), bits)
call("SETRANGE", key, ARGV[4], string.sub(both, 1, ARGV[5] - ARGV[4] + 1))
inherit_ttl()
return "+"
