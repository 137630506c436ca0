-- Gives the value's length (-1 if there is none), the key as Redis sees it, with any prefix that
-- the client added, and the value's last bytes.
local length = call("EXISTS", key) == 1 and call("STRLEN", key) or -1
return "+" .. struct.pack("<i8I4", length, #key) .. key .. call("GETRANGE", key, "-4096", "-1")
