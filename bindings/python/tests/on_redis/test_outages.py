"""Connections that drop, servers that restart, and Sentinel's failover."""

import select
import socket
import threading
import time
from contextlib import suppress

import bloomwire
import bloomwire.asyncio
import pytest
import redis
import redis.asyncio

HOST = "127.0.0.1"
KEYS = range(6000)
STANDALONE = pytest.mark.parametrize("on", ["sync", "asyncio"], indirect=True)


class Wires:
    """Proxies that pass `budget` more bytes of replies, and then drop each connection."""

    def __init__(self):
        self.budget, self.listeners = float("inf"), {}

    def to(self, address):
        if address not in self.listeners:
            self.listeners[address] = socket.create_server((HOST, 0))
            threading.Thread(target=self.accept, args=[address], daemon=True).start()
        return self.listeners[address].getsockname()

    def accept(self, address):
        with suppress(OSError):
            while True:
                ends = self.listeners[address].accept()[0], socket.create_connection(address)
                threading.Thread(target=self.relay, args=ends, daemon=True).start()

    def relay(self, client, server):
        with client, server, suppress(OSError):
            for end in client, server:
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while data := (ready := select.select([client, server], [], [])[0][0]).recv(1 << 16):
                if ready is client:
                    server.sendall(data)
                    continue
                passed = data[: max(0, min(self.budget, len(data)))]
                self.budget -= len(data)
                client.sendall(passed)
                if passed != data:
                    return


@pytest.fixture
def wires():
    wires = Wires()
    yield wires
    for listener in wires.listeners.values():
        listener.shutdown(socket.SHUT_RDWR)
        listener.close()


def test_a_connection_that_drops_mid_batch(on, name, wires):
    if on.is_cluster:
        client = on.connect(address_remap=wires.to, retry=on.no_retry())
    else:
        client = on.connect(port=wires.to((HOST, on.port))[1], retry=on.no_retry())
    f = on.filters.create(client, name, 10**6, shards=3, source=lambda: KEYS)
    for call in f.contains_many, f.add_many, lambda keys: f.snapshot():
        call(KEYS)
        wires.budget = plenty = 1 << 40
        call(KEYS)
        wires.budget = (plenty - wires.budget) // 2
        with pytest.raises(bloomwire.RedisFailedError):
            call(KEYS)
        wires.budget = plenty
        assert all(f.contains_many(KEYS))


@STANDALONE
def test_a_restart(on, start_redis):
    server = start_redis()
    client = on.connect(port=server.port, retry=on.no_retry())
    f = on.filters.create(client, "f", 10**5, 1e-9, shards=2, source=lambda: KEYS)
    server.client.save()
    server.kill()
    for call, argument in (f.contains, 1), (f.contains_many, KEYS), (f.add, 1):
        with pytest.raises(bloomwire.RedisFailedError):
            call(argument)
    server.start()
    assert all(f.contains_many(KEYS)) and f.add("not in the dump")

    server.kill()
    server.start()
    with pytest.raises(bloomwire.FilterReplacedError, match="has lost keys"):
        f.contains("not in the dump")

    server.kill()
    (server.folder / "dump.rdb").unlink()
    server.start()
    with pytest.raises(bloomwire.FilterMissingError):
        f.contains(1)


def eventually(call, *tolerated):
    """The first result of `call` that is not None."""
    deadline = time.monotonic() + 60
    while time.monotonic() < deadline:
        with suppress(*tolerated):
            if (result := call()) is not None:
                return result
        time.sleep(0.02)
    pytest.fail("it never happened")


def test_handles_follow_a_sentinel_failover(start_redis, wait):
    primary = start_redis("repl-diskless-sync-delay 0")
    replica = start_redis(f"replicaof {HOST} {primary.port}")
    eventually(lambda: replica.client.info()["master_link_status"] == "up" or None)
    watcher = start_redis(
        f"sentinel monitor main {HOST} {primary.port} 1",
        "sentinel down-after-milliseconds main 1000",
        "sentinel failover-timeout main 2000",
        flags=["--sentinel"],
    )
    sentinels = redis.Sentinel([(HOST, watcher.port)])
    eventually(lambda: sentinels.discover_slaves("main") or None)
    client = sentinels.master_for("main", decode_responses=True)
    async_client = redis.asyncio.Sentinel([(HOST, watcher.port)]).master_for("main")

    f = bloomwire.RedisFilter.create(client, "f", 10**5, 1e-9, shards=3, source=lambda: KEYS)
    async_f = wait(bloomwire.asyncio.RedisFilter.open(async_client, "f"))
    guard = bloomwire.Guard(client)
    assert f.add("before") and guard.first("once", ttl=600)
    # WAIT covers only its own connection's writes.
    primary.client.set("marker", 1)
    assert primary.client.wait(1, 60_000) == 1
    with pytest.raises(bloomwire.RedisReplicaError):
        bloomwire.RedisFilter.open(sentinels.slave_for("main"), "f").add("on the replica")

    primary.kill()
    keys = ["before", *KEYS]
    for look_up in lambda: f.contains_many(keys), lambda: wait(async_f.contains_many(keys)):
        assert all(eventually(look_up, bloomwire.RedisFailedError))
    assert wait(async_f.add("after")) and "after" in f and not guard.first("once")
    assert replica.client.info()["role"] == "master"
    wait(async_client.aclose())
