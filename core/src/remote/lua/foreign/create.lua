-- Redisson's `tryInit`, which also allocates the bitmap. ARGV[1]: its last offset. [2]: the TTL in
-- ms, or "-1". The rest: the config's fields and values.
if call("EXISTS", config) == 1 then
  return "+"
elseif call("EXISTS", key) == 1 then
  return "!"
end
-- A script that fails keeps its writes, so what an ACL may deny is first tried on missing keys.
call("PEXPIRE", config, "1")
call("SETRANGE", key, ARGV[1], "\0")
local written = redis.pcall("HSET", config, unpack(ARGV, 3))
if type(written) == "table" then
  call("UNLINK", key)
  return written
end
expire_after(key, tonumber(ARGV[2]))
expire_after(config, tonumber(ARGV[2]))
return "+"
