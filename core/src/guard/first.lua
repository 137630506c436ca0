-- ARGV[1]: the caller's token, by which a request that was resent is still first. [2]: the window.
if redis.call("SET", KEYS[1], ARGV[1], "NX", "PX", ARGV[2]) or redis.call("GET", KEYS[1]) == ARGV[1] then
  return "+1"
end
return "+0"
