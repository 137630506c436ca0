-- Runs GETRANGE or BITCOUNT on one layer. ARGV[2]: its index. [3]: the command. [4], [5]: the range.
if not is_as_believed() then
  return "!"
end
return "+" .. call(ARGV[3], layers[ARGV[2] + 1], ARGV[4], ARGV[5])
