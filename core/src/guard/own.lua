-- What only a claim's owner may do. ARGV[1]: its token, alone to release. [2]: a new TTL, to
-- extend. [3]: a result, to complete.
local value = redis.call("GET", KEYS[1])
if not value or string.sub(value, 2, 17) ~= ARGV[1] then
  return "+0"
elseif string.sub(value, 1, 1) == "D" then
  -- Only a `complete` that the client sent twice is still welcome.
  return string.sub(value, 50) == ARGV[3] and "+1" or "+0"
elseif ARGV[3] then
  redis.call("SET", KEYS[1], "D" .. string.sub(value, 2) .. ARGV[3], "PX", ARGV[2])
elseif ARGV[2] then
  redis.call("PEXPIRE", KEYS[1], ARGV[2])
else
  redis.call("UNLINK", KEYS[1])
end
return "+1"
