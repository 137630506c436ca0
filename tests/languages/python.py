"""Runs a job of ../tests/languages.rs through the wheel."""

import sys

from bloomwire import BloomFilter, Params

keys = []
for line in sys.stdin:
    match line.rstrip("\n").split("\t"):
        case ["text", units, _]:
            keys.append(bytes.fromhex(units[1:]).decode("utf-16-be", "surrogatepass"))
        case ["bytes", data]:
            keys.append(bytes.fromhex(data[1:]))
        case ["integer", digits]:
            keys.append(int(digits))
        case ["positions", *shape]:
            params = Params(*map(int, shape), capacity=1, error_rate=0.5)
            for key in keys:
                print(*params.positions(key))
        case ["build", capacity, rate, shards, seed, path]:
            built = BloomFilter(int(capacity), float(rate), seed=int(seed), shards=int(shards))
            for key in keys[: len(keys) // 2]:
                built.add(key)
            built.update(keys[len(keys) // 2 :])
            built.save(path)
        case ["check", path]:
            print("".join(str(int(found)) for found in BloomFilter.load(path).contains_many(keys)))
        case _:
            sys.exit(f"unknown line: {line}")
