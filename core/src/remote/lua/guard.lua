-- Starts every script but `inspect`. ARGV[1] is the trailer that the caller believes KEYS[1] to
-- end in, or a random part of it, or empty if it believes that there is no such key.
-- A reply's first byte is its status: "+" done, "!" not that trailer, "~" the staging key is gone
-- or incomplete, "=" it is another's, "?" not ours.
local key, call = KEYS[1], redis.call

local function trailer_of(name)
  return call("GETRANGE", name, "-96", "-1")
end

-- Redis checks maxmemory only until a script's first write. This is one that changes nothing.
local function fail_if_full()
  call("SETRANGE", key, "0", "")
end

local function is_as_believed()
  if ARGV[1] == "" then
    return call("EXISTS", key) == 0
  end
  return string.find(trailer_of(key), ARGV[1], 1, true)
end
