-- `ranges` lists the first and the last offset of each piece, as text, which Redis takes faster
-- than numbers.
local function read_pieces(name, ranges)
  local pieces = {}
  for i = 1, #ranges / 2 do
    pieces[i] = call("GETRANGE", name, ranges[2 * i - 1], ranges[2 * i])
  end
  return pieces
end
