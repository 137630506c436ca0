import asyncio
import hashlib
import multiprocessing
import time
from concurrent.futures import ThreadPoolExecutor

import bloomwire
import pytest
import redis
from bloomwire import ClaimLostError

MOMENT = 0.001


def let_a_moment_pass():
    time.sleep(0.02)


@pytest.fixture(params=["in Redis", "local"])
def guard(request, on, name):
    if request.param == "local":
        return on.blocking(on.package.Guard.local())
    return on.guard(name)


def test_first(guard):
    assert [guard.first(key) for key in "ABA"] == [True, True, False]
    assert guard.claim("A").acquired
    assert guard.first("brief", ttl=MOMENT)
    let_a_moment_pass()
    assert guard.first("brief")


def test_parts(guard):
    assert all(map(guard.first, [("ab", "c"), ("a", "bc"), "abc", 42, ("é", -1)]))
    same = [["ab", b"c"], ("abc",), "42", [bytearray(b"42")], ("é".encode(), "-1")]
    assert not any(map(guard.first, same))


def test_the_states(guard):
    owner = guard.claim("k", ("body", 1))
    waiting, other = guard.claim("k", ["body", "1"]), guard.claim("k")
    owner.extend()
    owner.complete("é")
    claims = [owner, waiting, guard.claim("k", ("body", 1)), other]
    statuses = ["acquired", "in_progress", "done", "conflict"]
    for claim, status in zip(claims, statuses, strict=True):
        assert [claim.status] == [flag for flag in statuses if getattr(claim, flag)] == [status]
        assert claim.result == ("é".encode() if claim.done else None)
        for call in claim.extend, claim.complete, claim.release:
            with pytest.raises(ClaimLostError):
                call()


def test_a_late_owner(guard):
    late = guard.claim("k")
    late.extend(MOMENT)
    let_a_moment_pass()
    owner = guard.claim("k")
    for call in late.extend, late.complete, late.release:
        with pytest.raises(ClaimLostError):
            call()
    assert guard.claim("k").in_progress
    owner.release()
    assert guard.claim("k").acquired


def test_a_block_releases_only_what_it_owns(guard):
    with guard.claim("k") as claim:
        with guard.claim("k") as repeat:
            assert claim.acquired and repeat.in_progress
        assert guard.claim("k").in_progress
    with pytest.raises(ZeroDivisionError), guard.claim("k") as claim:
        assert claim.acquired
        raise ZeroDivisionError
    with guard.claim("k") as claim:
        claim.release()
    with guard.claim("k") as claim:
        claim.complete(memoryview(b"paid"))
    assert guard.claim("k").result == b"paid"


def test_a_block_reports_a_lost_lease_unless_its_body_raised(guard):
    with pytest.raises(ClaimLostError), guard.claim("a", lease=MOMENT):
        let_a_moment_pass()
    with pytest.raises(ZeroDivisionError), guard.claim("b", lease=MOMENT):
        let_a_moment_pass()
        raise ZeroDivisionError


@pytest.mark.parametrize("protocol", [2, 3])
def test_binary_results_through_a_decoding_client(on, name, protocol):
    guard = on.guard(name, decode_responses=True, protocol=protocol)
    result = bytes(range(256)) * 400
    guard.claim("k").complete(result)
    assert guard.claim("k").result == result


def test_racers_have_one_winner(on, name):
    guard = on.package.Guard(on.client, name)

    async def as_tasks(call):
        return await asyncio.gather(*map(call, ["k"] * 64))

    def race(call):
        if on.is_async:
            return on.wait(as_tasks(call))
        with ThreadPoolExecutor(16) as pool:
            return list(pool.map(call, ["k"] * 64))

    assert sum(race(guard.first)) == 1
    assert (
        sorted(claim.status for claim in race(guard.claim)) == ["acquired"] + ["in_progress"] * 63
    )


def test_redis_holds_digests_with_the_default_ttls(on, name):
    guard = on.guard(name)
    digest = hashlib.sha256((5).to_bytes(8, "little") + b"token").hexdigest()
    on.on_every_node("SCRIPT FLUSH")
    assert guard.first("token")
    claim = guard.claim("token")
    assert 5 < on.admin.ttl(f"{name}:first:{digest}") <= 10
    assert 25 < on.admin.ttl(f"{name}:claim:{digest}") <= 30
    claim.complete()
    assert 86_000 < on.admin.ttl(f"{name}:claim:{digest}") <= 86_400
    assert len(on.keys(name)) == 2
    assert on.guard(name.encode() + b"2").first("token")


def test_redis_down_is_an_error(on, name):
    on.on_every_node("ACL SETUSER", name, "on", ">secret", "~*", "+@all")
    guard = on.guard(name, username=name, password="secret", retry=on.no_retry())
    claim = guard.claim("k")
    with pytest.raises(ZeroDivisionError), claim:
        on.on_every_node("ACL DELUSER", name)
        raise ZeroDivisionError
    for call in guard.first, guard.claim, claim.complete:
        with pytest.raises(bloomwire.RedisFailedError) as caught:
            call("k")
        causes = (redis.ConnectionError, redis.exceptions.RedisClusterException)
        assert isinstance(caught.value.__cause__, causes)


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.parametrize("on", ["sync"], indirect=True)
def test_forked_workers_are_not_taken_for_one_caller(on, name):
    guard, fork = on.guard(name), multiprocessing.get_context("fork")
    assert guard.first("before the fork")
    answers = fork.SimpleQueue()
    for _ in range(3):
        worker = fork.Process(target=lambda: answers.put(guard.first("k", ttl=600)))
        worker.start()
        worker.join(30)
        assert worker.exitcode == 0
    assert [answers.get() for _ in range(3)] == [True, False, False]
