-- KEYS: the shopper's pending code. ARGV: the code, the address, guesses allowed, seconds to live.
redis.call('HSET', KEYS[1], 'code', ARGV[1], 'email', ARGV[2], 'guesses', ARGV[3])
return redis.call('EXPIRE', KEYS[1], ARGV[4])
