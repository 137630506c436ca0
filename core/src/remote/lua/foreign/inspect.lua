-- Gives the bitmap's length, its first set bit (-1 if none is near the start), the key as Redis
-- sees it and, if ARGV[1] is "1", the config's fields.
local first = call("BITPOS", key, "1", "0", "8388607")
local fields = ARGV[1] == "1" and config_fields("expectedInsertions", "falseProbability") or ""
return "+" .. struct.pack("<i8i8I4", call("STRLEN", key), first, #key) .. key .. fields
