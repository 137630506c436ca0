-- Gives the period and the head's numbers, and then pieces of each live layer. ARGV[2] and on, if
-- any: each layer's ranges, or one list for all.
if not is_as_believed() then
  return "!"
end
local period, pieces = current_period(), {}
for i = 1, ARGV[2] and #layers or 0 do
  if is_live(i, period) then
    pieces[#pieces + 1] = table.concat(read_pieces(layers[i], cmsgpack.unpack(ARGV[1 + i] or ARGV[2])))
  end
end
return "+" .. struct.pack("<i8", period) .. string.sub(head, 1, 40) .. table.concat(pieces)
