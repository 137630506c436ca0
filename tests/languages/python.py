"""Runs a job of ../tests/languages.rs through the wheel."""

import sys
import time

from bloomwire import BloomFilter, Guard, Params, RedisFilter
from redis import Redis


def open_shared(port, name):
    return RedisFilter.open(Redis("127.0.0.1", int(port)), name)


def open_redisson(port, name, member):
    return RedisFilter.open_redisson(Redis("127.0.0.1", int(port)), name, known_member=member)


def add_in_each_way(shared):
    for key in keys[:100]:
        shared.add(key)
    shared.add_many(keys[100:1100])
    shared.update(keys[1100:])


def print_answers(filter):
    print("".join(str(int(found)) for found in filter.contains_many(keys)))


def race(port, namespace, racers):
    client = Redis("127.0.0.1", int(port))
    guard, firsts, claims = Guard(client, namespace), "", ""
    client.incr("ready")
    while int(client.get("ready")) < int(racers):
        time.sleep(0.001)
    for key in keys:
        firsts += str(int(guard.first(key, 60)))
        claims += {"acquired": "1", "in_progress": "0"}[guard.claim(key, "f", 60).status]
    print(firsts, claims, sep="\n")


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
            print_answers(BloomFilter.load(path))
        case ["redis-add", port, name]:
            add_in_each_way(open_shared(port, name))
        case ["redis-check", port, name]:
            print_answers(open_shared(port, name))
        case ["redis-snapshot", port, name, path]:
            open_shared(port, name).snapshot().save(path)
        case ["redisson-add", port, name, member]:
            add_in_each_way(open_redisson(port, name, member))
        case ["redisson-check", port, name, member]:
            print_answers(open_redisson(port, name, member))
        case ["guard-race", port, namespace, racers]:
            race(port, namespace, racers)
        case _:
            sys.exit(f"unknown line: {line}")
