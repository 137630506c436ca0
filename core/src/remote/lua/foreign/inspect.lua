-- Gives the bitmap's length, the offsets of up to ARGV[2] set bits near its start, the key as Redis
-- sees it and, if ARGV[1] is "1", the config's fields.
local offsets, byte = {}, 0
while #offsets < tonumber(ARGV[2]) do
  local offset = call("BITPOS", key, "1", byte, "8388607")
  if offset < 0 then
    break
  end
  offsets[#offsets + 1], byte = struct.pack("<I4", offset), math.floor(offset / 8) + 1
end
local fields = ARGV[1] == "1" and config_fields("expectedInsertions", "falseProbability") or ""
return "+" .. struct.pack("<i8I4I4", call("STRLEN", key), #offsets, #key) .. table.concat(offsets) .. key .. fields
