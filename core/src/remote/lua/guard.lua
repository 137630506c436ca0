-- ARGV[1] is the trailer that the caller believes KEYS[1] to end in, or a random part of it, or
-- empty if it believes that there is no such key.
local function trailer_of(name)
  return call("GETRANGE", name, "-96", "-1")
end

local function is_as_believed()
  if ARGV[1] == "" then
    return call("EXISTS", key) == 0
  end
  return string.find(trailer_of(key), ARGV[1], 1, true)
end
