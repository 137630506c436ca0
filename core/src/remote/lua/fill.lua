-- Adds a chunk to a staging key, which is KEYS[1], and counts it in one of the trailer's tallies.
-- ARGV[4], [5]: the range and the bits. [6]: the tally's offset. [7], [8]: it before and after.
if not is_as_believed() then
  return "!"
end
local tally = call("GETRANGE", key, ARGV[6], ARGV[6] + 1)
if tally == ARGV[8] then
  return "+" -- The client sent this twice.
elseif tally ~= ARGV[7] then
  return "~"
end
write(key, ARGV[4], ARGV[5])
call("SETRANGE", key, ARGV[6], ARGV[8])
return "+"
