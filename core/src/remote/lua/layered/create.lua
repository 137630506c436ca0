-- Puts a filter under a free name. ARGV[1] lists every layer that it could have, since a lost one
-- may have left any of them. [2]: the head. [3]: the TTL in ms, or "-1". Then for each layer: the
-- length of its bitmap, and its staging key's suffix, or "" if it is empty.
if is_ours then
  return "+" -- The client sent this twice.
elseif call("EXISTS", key) == 1 then
  return "!"
end
for i = 5, #ARGV, 2 do
  local staging = key .. ARGV[i]
  if staging ~= key and (call("EXISTS", staging) == 0 or call("GET", staging .. ARGV[i]) ~= ARGV[i - 1]) then
    return "~"
  end
end
fail_if_full()
-- First on the missing head, so that an ACL that denies it cannot leave a layer that never expires.
expire_after(key, tonumber(ARGV[3]))
call("UNLINK", unpack(layers))
for i = 5, #ARGV, 2 do
  local layer = layers[(i - 3) / 2]
  if ARGV[i] ~= "" then
    call("RENAME", key .. ARGV[i], layer)
    call("UNLINK", key .. ARGV[i] .. ARGV[i])
  end
  call("SETRANGE", layer, ARGV[i - 1], lineage)
  expire_after(layer, tonumber(ARGV[3]))
end
call("SETRANGE", key, "0", ARGV[2])
expire_after(key, tonumber(ARGV[3]))
return "+"
