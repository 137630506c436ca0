-- A claim's value is "R" while it runs or "D" once done, the owner's token (16 bytes), the
-- fingerprint (32) and the result. ARGV[1]: the value for a new claim. [2]: its lease.
local value = redis.call("GET", KEYS[1])
if not value then
  redis.call("SET", KEYS[1], ARGV[1], "PX", ARGV[2])
  return "+A"
elseif value == ARGV[1] then
  return "+A" -- The client sent this twice.
elseif #value < 49 or not string.find(value, "^[RD]") then
  return "!"
elseif string.sub(value, 18, 49) ~= string.sub(ARGV[1], 18, 49) then
  return "+C"
end
return "+" .. string.sub(value, 1, 1) .. string.sub(value, 50)
