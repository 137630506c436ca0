-- Puts a published bitmap in place. ARGV[1]: the staging key's suffix. [2]: its length. [3]: the
-- TTL in ms, or "keep". For Redisson, [4]: the config's old fields, [5]: its new ones, and the
-- rest: its fields and values.
local staging, has_config = key .. ARGV[1], ARGV[4] and call("EXISTS", config) == 1
if has_config and config_fields() == ARGV[5] then
  return "+" -- The client sent this twice.
elseif call("EXISTS", staging) == 0 or call("GET", staging .. ARGV[1]) ~= ARGV[2] then
  return "~"
elseif has_config and config_fields() ~= ARGV[4] or not has_config and call("EXISTS", key) == 1 then
  return "!"
end
-- A script that fails keeps its writes, so RENAME is tried first. Onto itself it changes nothing.
call("RENAME", staging, staging)
local ttl = tonumber(ARGV[3]) or has_config and call("PTTL", config) or -1
if ARGV[4] then
  call("HSET", config, unpack(ARGV, 6))
  expire_after(config, ttl)
end
expire_after(staging, ttl)
call("RENAME", staging, key)
call("UNLINK", staging .. ARGV[1])
return "+"
