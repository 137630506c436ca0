"""The names of kinds, schemes and encodings, for type checkers. The core parses them."""

from typing import Literal

Kind = Literal["fixed", "growing", "window"]
Scheme = Literal["native", "redisson", "guava", "guava32", "spring_recipe", "redisbloom"]
Codec = Literal["kryo5", "marshalling", "fst", "json", "string", "json3", "json_bmp"]
KeyType = Literal["string", "long", "int"]
Funnel = Literal["utf8", "utf16", "long", "int", "bytes", "utf8_twice"]
