-- ORs bits into pieces of a bitmap, which are equally long and do not overlap.
local function write(name, packed_ranges, bits)
  local ranges = cmsgpack.unpack(packed_ranges)
  local pieces = read_pieces(name, ranges)
  local old = table.concat(pieces)
  local new, size, sub = union(old, bits), #bits / #pieces, string.sub
  for i = 1, #pieces do
    local piece = sub(new, (i - 1) * size + 1, i * size)
    if piece ~= pieces[i] then
      call("SETRANGE", name, ranges[2 * i - 1], piece)
    end
  end
  return old
end
