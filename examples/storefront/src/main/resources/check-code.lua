-- KEYS: the shopper's pending code. ARGV: the guess.
-- Gives the address for the right code, '' for a wrong one, and nil if none is pending.
local code, email = unpack(redis.call('HMGET', KEYS[1], 'code', 'email'))
if not code then
  return false
end
local right = code == ARGV[1]
if right or redis.call('HINCRBY', KEYS[1], 'guesses', -1) <= 0 then
  redis.call('DEL', KEYS[1])
end
return right and email or ''
