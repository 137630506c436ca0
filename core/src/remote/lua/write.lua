-- Adds bits. ARGV[4]: empty, or ranges to give as they were, followed by the pieces as they were.
-- [5], [6]: the ranges and the bits.
-- During a rebuild, [7]: the staging key's suffix, and [8], [9]: the ranges and the bits for it.
if not is_as_believed() then
  return "!"
end
if ARGV[7] then
  -- The lineage tells our staging key from anything that has taken its name since.
  local staging, lineage = key .. ARGV[7], string.sub(ARGV[1], -48, -41)
  if call("EXISTS", staging) == 0 or redis.pcall("GETRANGE", staging, "-48", "-41") ~= lineage then
    return "~"
  end
  write(staging, ARGV[8], ARGV[9])
end
local witness = ARGV[4] ~= "" and table.concat(read_pieces(key, cmsgpack.unpack(ARGV[4])))
local old = write(key, ARGV[5], ARGV[6])
return witness and "+" .. witness .. old or "+"
