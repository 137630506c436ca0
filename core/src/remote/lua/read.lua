-- Gives pieces of the bitmap, end to end. ARGV[2]: their ranges.
if not is_as_believed() then
  return "!"
end
return "+" .. table.concat(read_pieces(key, cmsgpack.unpack(ARGV[2])))
