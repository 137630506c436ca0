-- Writes the next piece of a bitmap that is being published. A second key counts the bytes, so
-- that a piece lost to a failover is noticed. ARGV[1]: the staging key's suffix, alone to give up.
-- [2]: the lease in ms. [3]: the bitmap's last offset. [4], [5]: the piece's offset and bytes.
-- The rest: the suffixes of finished staging keys, whose leases are renewed too.
local staging = key .. ARGV[1]
local progress = staging .. ARGV[1]
if not ARGV[2] then
  call("UNLINK", staging, progress)
  return "+"
elseif ARGV[4] == "0" then
  call("PEXPIRE", staging, ARGV[2])
  call("SETRANGE", staging, ARGV[3], "\0")
elseif call("EXISTS", staging) == 0 or tonumber(call("GET", progress) or 0) < tonumber(ARGV[4]) then
  return "~"
end
call("PEXPIRE", staging, ARGV[2])
for i = 6, #ARGV do
  call("PEXPIRE", key .. ARGV[i], ARGV[2])
  call("PEXPIRE", key .. ARGV[i] .. ARGV[i], ARGV[2])
end
call("SETRANGE", staging, ARGV[4], ARGV[5])
call("SET", progress, string.format("%.0f", ARGV[4] + #ARGV[5]), "PX", ARGV[2])
return "+"
