-- Redisson's name for its hash of parameters. It is made here, where the client's prefix is known.
local config = (string.find(key, "{", 1, true) and key or "{" .. key .. "}") .. ":config"

-- The edition is a field of ours, which `publish` changes and Redisson ignores.
local function config_fields(...)
  local fields = call("HMGET", config, "size", "hashIterations", "bloomwireEdition", ...)
  for i = 1, #fields do
    fields[i] = fields[i] or ""
  end
  return table.concat(fields, " ")
end
