-- Adds keys to a window's present slice, and gives the pieces of every live slice as they were.
-- ARGV[4], [5]: the ranges and the bits.
if not is_as_believed() then
  return "!"
end
local period = current_period()
local present = period % 5 + 1
if numbers[present] ~= period then
  -- While the slot migrates, Redis refuses any missing key, as the slice is about to be.
  call("EXISTS", key .. ARGV[2])
  begin_layer(layers[present], call("STRLEN", layers[present]) - 8)
  call("SETRANGE", key, 8 * (present - 1), struct.pack("<i8", period))
end
local ranges, pieces = cmsgpack.unpack(ARGV[4]), { write(layers[present], ARGV[4], ARGV[5]) }
for i = 1, #layers do
  if i ~= present and is_live(i, period) then
    pieces[#pieces + 1] = table.concat(read_pieces(layers[i], ranges))
  end
end
return "+" .. table.concat(pieces)
