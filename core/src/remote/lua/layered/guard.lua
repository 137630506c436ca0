-- KEYS[1] is the head: five numbers, the lineage (8 bytes) and a trailer. A growing filter's
-- numbers are its layers and the keys in the last; a window's are the period of each slice.
-- Each layer is a key of its own: a bitmap and then the lineage.
-- ARGV[1] packs the lineage, the window in ms ("0" if it grows) and each layer's suffix.
local belief, head = cmsgpack.unpack(ARGV[1]), call("GETRANGE", key, "0", "47")
local lineage, window, layers = belief[1], tonumber(belief[2]), {}
for i = 3, #belief do
  layers[i - 2] = key .. belief[i]
end
local is_ours = string.sub(head, 41) == lineage
local numbers = is_ours and { struct.unpack("<i8i8i8i8i8", head) }

local function is_as_believed()
  for _, layer in ipairs(layers) do
    if call("GETRANGE", layer, "-8", "-1") ~= lineage then
      return false
    end
  end
  return is_ours and (window > 0 or numbers[1] == #layers)
end

-- The present quarter of the window, by the server's clock. It never goes back.
local function current_period()
  if window == 0 then
    return 0
  end
  local time = call("TIME")
  local milliseconds = time[1] * 1000 + math.floor(time[2] / 1000)
  return math.max(math.floor(4 * milliseconds / window), unpack(numbers, 1, 5))
end

local function is_live(index, period)
  return window == 0 or numbers[index] + 4 >= period
end

-- A script that fails keeps its writes, so what an ACL may deny is tried before it matters.
local function begin_layer(layer, length)
  local ttl = call("PTTL", key)
  fail_if_full()
  expire_after(layer, ttl)
  call("UNLINK", layer)
  call("SETRANGE", layer, length, lineage)
  expire_after(layer, ttl)
end
