import asyncio
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import bloomwire
import bloomwire.asyncio
import pytest
from bloomwire import ClaimLostError, Guard


@pytest.fixture
def guard():
    return Guard.local()


def test_racing_threads_have_one_winner_a_key(guard):
    def race(_):
        return [(guard.first(key), guard.claim(key).acquired) for key in range(500)]

    with ThreadPoolExecutor(8) as pool:
        for answers in zip(*pool.map(race, range(8)), strict=True):
            assert list(map(sum, zip(*answers, strict=True))) == [1, 1]


def test_a_full_guard_refuses_and_forgets_nothing():
    guard = Guard.local(max_keys=2, max_result_bytes=3)
    assert guard.first("a")
    claim = guard.claim("b")
    for call, argument in [(guard.first, "c"), (guard.claim, "c"), (claim.complete, "four")]:
        with pytest.raises(bloomwire.RedisFullError, match="local guard"):
            call(argument)
    assert not guard.first("a")
    claim.complete("one")
    assert guard.claim("b").result == b"one"


@pytest.mark.parametrize("key", [None, ("a", None), [("a",)], 1.5, True, {"a"}])
def test_what_is_not_a_key(guard, key):
    for call in guard.first, guard.claim, lambda key: guard.claim("k", [key]):
        with pytest.raises(bloomwire.KeyTypeError):
            call(key)


@pytest.mark.parametrize("key", ["", b"", (), [""]])
def test_an_empty_key(guard, key):
    with pytest.raises(bloomwire.InvalidArgumentError, match="empty"):
        guard.first(key)


def test_bad_times_and_results_leave_the_claim_owned(guard):
    claim = guard.claim("k", lease=timedelta(minutes=1))
    for seconds, error in [(None, TypeError), ("1", TypeError), (0, ValueError), (-1, ValueError)]:
        for call, *before in (guard.first, 1), (guard.claim, 1, 1), (claim.extend,):
            with pytest.raises(error):
                call(*before, seconds)
    for result in None, 7, {}:
        with pytest.raises(TypeError, match="a result"):
            claim.complete(result)
    with pytest.raises(bloomwire.InvalidArgumentError, match="16 MiB"):
        claim.complete(bytes((16 << 20) + 1))
    claim.complete()
    assert guard.claim("k").result == b""


def test_no_client_is_not_a_local_guard():
    with pytest.raises(bloomwire.InvalidArgumentError, match="NoneType"):
        Guard(None)


def test_a_claim_is_no_boolean_and_shows_no_secret(guard):
    claim = guard.claim("secret")
    with pytest.raises(TypeError, match="acquired"):
        bool(claim)
    assert (repr(guard), repr(claim)) == ("<Guard local>", "<Claim acquired>")


def test_a_cancelled_task_frees_its_key():
    async def main():
        guard = bloomwire.asyncio.Guard.local()

        async def work():
            async with await guard.claim("k"):
                await asyncio.Event().wait()

        task = asyncio.create_task(work())
        await asyncio.sleep(0)
        assert (await guard.claim("k")).in_progress
        task.cancel()
        with pytest.raises(asyncio.CancelledError):
            await task
        assert (await guard.claim("k")).acquired

    asyncio.run(main())


def test_a_lost_lease_is_reported_once(guard):
    with guard.claim("k", lease=0.001) as claim:
        time.sleep(0.02)
        with pytest.raises(ClaimLostError):
            claim.complete()
