-- Adds keys to a growing filter's last layer if it has room, and gives the pieces as they were.
-- ARGV[4], [5]: the ranges and the bits. [6]: how many keys those are. [7]: the layer's room.
if not is_as_believed() then
  return "!"
elseif numbers[2] + ARGV[6] > tonumber(ARGV[7]) then
  return "~"
end
call("SETRANGE", key, "8", struct.pack("<i8", numbers[2] + ARGV[6]))
return "+" .. write(layers[#layers], ARGV[4], ARGV[5])
