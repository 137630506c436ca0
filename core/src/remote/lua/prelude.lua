-- A reply's first byte is its status: "+" done, "!" the filter is not as the caller believes, "~"
-- the staging key is gone or incomplete, "=" it is another's, "?" not ours.
local key, call = KEYS[1], redis.call

-- Redis checks maxmemory only until a script's first write. This is one that changes nothing.
local function fail_if_full()
  call("SETRANGE", key, "0", "")
end
