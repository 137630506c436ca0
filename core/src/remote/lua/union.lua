-- `union` ORs two strings of equally many whole blocks.
-- ARGV[2], [3]: suffixes of two scratch keys.
local function union_in_lua(left, right)
  local format, blocks = "<" .. string.rep("i4", 16), {}
  for at = 1, #left, 64 do
    local words, others = { struct.unpack(format, left, at) }, { struct.unpack(format, right, at) }
    for i = 1, 16 do
      words[i] = bit.bor(words[i], others[i])
    end
    blocks[#blocks + 1] = struct.pack(format, unpack(words, 1, 16))
  end
  return table.concat(blocks)
end

-- DEL is tried before there is anything to delete, so that no scratch key is ever left behind.
local function may_use(first, second)
  fail_if_full()
  return redis.pcall("EXISTS", first, second) == 0 and redis.pcall("DEL", first, second) == 0
end

-- BITOP is several times as fast, but needs keys, which a migrating slot or an ACL can refuse.
local function union(left, right)
  local first, second = key .. ARGV[2], key .. ARGV[3]
  if #left > 256 and may_use(first, second) and redis.pcall("MSETNX", first, left, second, right) == 1 then
    local both = redis.pcall("BITOP", "OR", first, first, second) == #left and redis.pcall("GET", first)
    call("DEL", first, second)
    if type(both) == "string" then
      return both
    end
  end
  return union_in_lua(left, right)
end
