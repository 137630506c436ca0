-- Allocates the staging key, whose life is a lease on replacing this shard.
-- ARGV[2]: its suffix. [3], [4]: its trailer's offset and its trailer. [5]: the lease in ms.
-- [6]: "1" to take over from another holder. [7], [8]: the offset and the trailer that tell
-- writers of the live key about it. Without those, a live key is left from a lost filter.
local staging = key .. ARGV[2]
local trailer = trailer_of(staging)
if string.sub(trailer, 1, 80) == string.sub(ARGV[4], 1, 80) then
  return "+" -- The client sent this twice.
elseif not is_as_believed() then
  return "!"
end
local is_taken = call("EXISTS", staging) == 1
if is_taken and (string.sub(trailer, -8) ~= "BLOOMWIR" or call("PTTL", staging) < 0) then
  return "?"
elseif is_taken and ARGV[6] ~= "1" then
  return "="
end
fail_if_full()
if is_taken then
  call("UNLINK", staging)
end
-- First on the missing key, so that an ACL that denies it cannot leave a lease that never ends.
call("PEXPIRE", staging, ARGV[5])
call("SETRANGE", staging, ARGV[3], ARGV[4])
call("PEXPIRE", staging, ARGV[5])
if ARGV[7] then
  call("SETRANGE", key, ARGV[7], ARGV[8])
elseif ARGV[1] ~= "" then
  call("UNLINK", key)
end
return "+"
