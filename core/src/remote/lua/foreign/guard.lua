-- ARGV[1] packs what the caller has seen: the config's fields (empty if the scheme has no config),
-- the bitmap's length, and BITFIELD arguments for some set bits. Bits are never cleared, so a
-- bitmap that is shorter or lacks one of those has been lost and begun again.
local belief = cmsgpack.unpack(ARGV[1])
local has_config, length = belief[1] ~= "", call("STRLEN", key)

local function is_as_believed()
  for _, bit in ipairs(call("BITFIELD_RO", key, unpack(belief, 3))) do
    if bit == 0 then
      return false
    end
  end
  return length >= tonumber(belief[2]) and (not has_config or config_fields() == belief[1])
end

-- After a write that made the bitmap, so that it does not outlive its config.
local function inherit_ttl()
  if length == 0 and has_config then
    expire_after(key, call("PTTL", config))
  end
end
