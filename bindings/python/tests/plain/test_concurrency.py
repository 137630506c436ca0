import itertools
import multiprocessing
import os
import signal
import subprocess
import sys
import sysconfig
import threading
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import bloomwire
import pytest
from bloomwire import BloomFilter


def test_the_gil_stays_off_in_a_free_threaded_build():
    has_gil = getattr(sys, "_is_gil_enabled", lambda: True)()
    assert has_gil != bool(sysconfig.get_config_var("Py_GIL_DISABLED"))


def test_threads_lose_no_bit_and_one_is_told_new():
    keys = [f"ключ{number}" for number in range(50_000)]
    f, expected = (BloomFilter(len(keys), 1e-12) for _ in range(2))
    expected.update(keys)
    start = threading.Barrier(6)

    def add(worker):
        start.wait()
        return f.add_many(keys) if worker % 2 else [f.add(key) for key in keys]

    with ThreadPoolExecutor(6) as pool:
        answers = list(pool.map(add, range(6)))
    assert f == expected
    assert {sum(told) for told in zip(*answers, strict=True)} == {1}


@pytest.fixture
def meanwhile():
    """Repeats a call on another thread until the test ends."""
    stop = threading.Event()

    def repeat(call):
        while not stop.is_set():
            call()

    with ThreadPoolExecutor() as pool:
        started = []
        yield lambda call: started.append(pool.submit(repeat, call))
        stop.set()
        for future in started:
            future.result()


def test_a_list_may_change_while_it_is_read(f, meanwhile):
    keys = []
    f.update(map(str, range(3000)))
    meanwhile(lambda: (keys.clear(), keys.extend(map(str, range(3000)))))
    assert all(all(f.contains_many(keys)) for _ in range(2000))


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_child_forked_during_writes_can_write(meanwhile):
    f = BloomFilter(10**6)
    f.add("parent")
    meanwhile(lambda: f.update(f))

    def child():
        assert f.add("child") and f.add_many(["other"]) == [True] and "parent" in f

    for _ in range(20):
        process = multiprocessing.get_context("fork").Process(target=child, daemon=True)
        process.start()
        process.join(30)
        assert process.exitcode == 0
    assert "child" not in f


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_child_forked_while_a_local_guard_is_busy_has_a_working_copy(meanwhile):
    guard = bloomwire.Guard.local()
    held = guard.claim("parent", lease=600)
    meanwhile(lambda: guard.claim("busy").release())

    def child():
        assert guard.first("child") and guard.claim("parent").in_progress
        held.complete("by the child")

    for _ in range(20):
        process = multiprocessing.get_context("fork").Process(target=child, daemon=True)
        process.start()
        process.join(30)
        assert process.exitcode == 0
    assert guard.first("child") and guard.claim("parent").in_progress


def test_filters_and_errors_cross_into_a_process_pool(f, tmp_path):
    f.update(["a", "é", 1])
    f.save(tmp_path / "f")
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        assert pool.submit(f.contains_many, ["a", "é", 1, 2]).result() == [True] * 3 + [False]
        assert pool.submit(BloomFilter.load, tmp_path / "f").result() == f
        assert isinstance(pool.submit(f.add, None).exception(), bloomwire.KeyTypeError)


def test_ctrl_c_stops_an_endless_batch(f):
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    # From another process, since a thread might wait for the GIL for ever.
    command = ["sh", "-c", f"sleep 0.2; kill -INT {os.getpid()}"]
    with pytest.raises(KeyboardInterrupt), subprocess.Popen(command):
        f.update(itertools.count())
    signal.signal(signal.SIGINT, previous)


def test_the_thread_limit():
    default = bloomwire.max_threads()
    bloomwire.set_max_threads(37)
    assert bloomwire.max_threads() == 37
    bloomwire.set_max_threads(0)
    assert bloomwire.max_threads() == default


def test_the_parallel_example(root):
    output = subprocess.check_output(
        [sys.executable, root / "examples/python/build_in_parallel.py"]
    )
    assert b"Found 400,000 of 400,000 keys" in output
