import socket
from types import NoneType

import bloomwire
import pytest
import redis
import redis.asyncio


def all_fail(f, error, cause=NoneType, reads=True):
    calls = [(f.add, 1), (f.add_many, range(20)), (f.update, range(5000))]
    if reads:
        calls += [(f.contains, 1), (f.contains_many, range(5000)), (f.snapshot,), (f.stats,)]
    for call, *arguments in calls:
        with pytest.raises(error) as caught:
            call(*arguments)
        assert isinstance(caught.value.__cause__, cause)


@pytest.fixture
def dead_port():
    """A port of ours on which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


def test_a_deleted_and_a_recreated_key(on, name):
    f = on.create(name)
    on.admin.delete(name)
    all_fail(f, bloomwire.FilterMissingError)
    with pytest.raises(bloomwire.FilterMissingError, match=name):
        on.filters.open(on.client, name)
    on.create(name)
    all_fail(f, bloomwire.FilterReplacedError)


def test_foreign_values_are_left_alone(on, name):
    f = on.create(name)
    on.admin.delete(name)
    on.admin.rpush(name, "theirs")
    all_fail(f, bloomwire.ForeignValueError, redis.ResponseError)
    on.admin.set(name, "theirs")
    with pytest.raises(bloomwire.ForeignValueError):
        on.create(name)
    assert on.admin.get(name) == b"theirs"


def test_a_full_server(on, name):
    f = on.create(name, shards=3)
    on.on_every_node("CONFIG SET", "maxmemory", 1)
    try:
        all_fail(f, bloomwire.RedisFullError, redis.ResponseError, reads=False)
    finally:
        on.on_every_node("CONFIG SET", "maxmemory", 0)
    assert f.add(1)


@pytest.mark.parametrize("on", ["sync", "asyncio"], indirect=True)
def test_a_replica(on, name, dead_port):
    f = on.create(name, shards=3, source=lambda: ["old"])
    on.admin.replicaof("127.0.0.1", dead_port)
    try:
        all_fail(f, bloomwire.RedisReplicaError, redis.ResponseError, reads=False)
        assert f.contains("old")
    finally:
        on.admin.replicaof("NO", "ONE")


@pytest.mark.parametrize("rule", ["-@scripting", "resetkeys", "-getrange"])
def test_an_acl(on, name, rule):
    on.on_every_node("ACL SETUSER", name, "on", ">secret", "~*", "+@all")
    client = on.connect(username=name, password="secret")
    f = on.filters.create(client, name, 10_000, shards=3)
    on.on_every_node("ACL SETUSER", name, rule)
    all_fail(f, bloomwire.RedisDeniedError, redis.ResponseError)


def test_a_closed_connection(on, name):
    on.on_every_node("ACL SETUSER", name, "on", ">secret", "~*", "+@all")
    client = on.connect(username=name, password="secret", retry=on.no_retry())
    f = on.filters.create(client, name, 10_000, shards=3)
    # This closes the user's connections, and refuses new ones.
    on.on_every_node("ACL DELUSER", name)
    causes = (redis.ConnectionError, redis.exceptions.RedisClusterException)
    all_fail(f, bloomwire.RedisFailedError, causes)


def test_what_is_not_a_client(on, name):
    other_kind = on.admin if on.is_async else redis.asyncio.Redis(host="127.0.0.1", port=on.port)
    for client, cause in [(on.client.pipeline(), "pipeline"), (other_kind, "takes"), (1, "int")]:
        with pytest.raises(bloomwire.InvalidArgumentError, match=cause):
            on.filters.create(client, name, 10)
    assert on.keys(name) == []
