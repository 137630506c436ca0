"""A reader of the stored form that follows docs/format.md alone, to show that the page is enough.

`reader.py FILE KEY...` prints "maybe" or "no" for each key. Needs the `xxhash` package.
"""

import struct
import sys
from pathlib import Path

from xxhash import xxh3_64_intdigest as xxh3


def require(holds: bool, otherwise: str) -> None:
    if not holds:
        raise ValueError(otherwise)


class Filter:
    def __init__(self, data: bytes) -> None:
        require(len(data) >= 24 and data.endswith(b"BLOOMWIR"), "no footer")
        length, version, check = struct.unpack("<IIQ", data[-24:-8])
        require(24 <= length <= min(65_536, len(data)), "wrong trailer length")
        self.bitmap, trailer = data[:-length], data[-length:]
        require(xxh3(trailer[:-16]) == check, "wrong check")
        kind, scheme, flags = trailer[:3]
        require((version, kind, scheme) == (1, 0, 0) and flags <= 1, "needs a newer reader")
        require(length == 96, "wrong trailer length")
        fields = struct.unpack_from("<BIQQQdQ", trailer, 3)
        self.rounds, self.shards, self.blocks, self.seed, capacity, error_rate, seal = fields
        total = self.shards * self.blocks
        require(1 <= self.rounds <= 16 and self.shards <= 16_384, "invalid shape")
        require(1 <= total <= 2**32 and capacity >= 1 and 0 < error_rate < 1, "invalid size")
        require(len(self.bitmap) == 64 * total, "wrong bitmap length")
        require(not flags or xxh3(self.bitmap) == seal, "wrong seal")

    def __contains__(self, key: bytes) -> bool:
        shard, x = divmod(xxh3(key, self.seed) * self.shards, 2**64)
        for _ in range(self.rounds):
            block = shard * self.blocks + x * self.blocks // 2**64
            x = step(x)
            for lane, byte in enumerate(x.to_bytes(8, "little")):
                offset = 512 * block + 64 * lane + byte % 64
                if not self.bitmap[offset // 8] & (0x80 >> offset % 8):
                    return False
            x = step(x)
        return True


def step(x: int) -> int:
    return (x ^ (x >> 32)) * 0x9E3779B97F4A7C15 % 2**64


if __name__ == "__main__":
    stored = Filter(Path(sys.argv[1]).read_bytes())
    for text in sys.argv[2:]:
        print("maybe" if text.encode() in stored else "no")
