-- Puts the staging key in the live key's place.
-- ARGV[2], [3]: its suffix and trailer. [4]: the TTL in ms, "-1" for none, or "keep".
if trailer_of(key) == ARGV[3] then
  return "+" -- The client sent this twice.
elseif not is_as_believed() then
  return "!"
end
local staging = key .. ARGV[2]
if trailer_of(staging) ~= ARGV[3] then
  return "~"
end
-- A script that fails keeps its writes, so RENAME is tried before the lease is given up. Onto
-- itself it changes nothing.
call("RENAME", staging, staging)
local ttl = ARGV[4] == "keep" and call("PTTL", key) or tonumber(ARGV[4])
expire_after(staging, ttl)
call("RENAME", staging, key)
return "+"
