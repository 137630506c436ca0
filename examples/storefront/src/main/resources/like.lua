-- KEYS: the product's fans, the ranking. ARGV: SADD or SREM, the shopper, the product.
redis.call(ARGV[1], KEYS[1], ARGV[2])
local likes = redis.call('SCARD', KEYS[1])
if likes > 0 then
  redis.call('ZADD', KEYS[2], likes, ARGV[3])
else
  redis.call('ZREM', KEYS[2], ARGV[3])
end
return likes
