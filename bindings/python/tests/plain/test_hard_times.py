"""Processes that are short of memory, disk or file descriptors, are killed, or are ending."""

import os
import signal
import subprocess
import sys
import time

import pytest
from bloomwire import BloomFilter

PRELUDE = """
import itertools, os, resource, bloomwire
from bloomwire import BloomFilter

def error(call, *arguments):
    try:
        call(*arguments)
    except Exception as raised:
        return type(raised).__name__

def cap_memory(more):
    with open("/proc/self/statm") as sizes:
        used = int(sizes.read().split()[0]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_AS, (used + more, -1))
"""

# The first use of everything that the native module leaves to Python.
FIRST_USES = """
def first_uses(f=BloomFilter(10), error=error, print=print, key=bytearray(b"a"), huge=2**64):
    f.add(key), f.update({"b"})
    print(f.contains_many(iter("ab")), error(f.add, None), error(f.contains, huge), flush=True)
    print(error(f.update, "ab"), error(f.save, "saved"), flush=True)
"""
FIRST_ANSWERS = ["[True,", "True]", "KeyTypeError", "InvalidArgumentError", "KeyTypeError"]


@pytest.fixture
def run(tmp_path):
    def run(code):
        command = [sys.executable, "-c", PRELUDE + code]
        # A free-threaded Python would otherwise reserve a gigabyte before any cap is set.
        env = os.environ | {"MIMALLOC_ARENA_RESERVE": "0"}
        return subprocess.check_output(command, cwd=tmp_path, env=env, text=True).split()

    return run


def test_with_no_file_descriptor_left(run):
    starve = "resource.setrlimit(resource.RLIMIT_NOFILE, (0, 0))\nfirst_uses()"
    assert run(FIRST_USES + starve) == [*FIRST_ANSWERS, "FileError"]


def test_during_shutdown(run, tmp_path):
    last_words = "class Last:\n    def __del__(self, act=first_uses): act()\nlast = Last()"
    assert run(FIRST_USES + last_words) == [*FIRST_ANSWERS, "None"]
    assert BloomFilter.load(tmp_path / "saved").contains_many(["a", "b"]) == [True, True]


@pytest.mark.parametrize(
    "before, call, error",
    [
        ("", "BloomFilter, 10**9", "OutOfMemoryError"),
        ("", "BloomFilter, 10**18", "InvalidArgumentError"),
        ("big = BloomFilter(30 * 10**6)", "big.copy", "OutOfMemoryError"),
        ("big = BloomFilter(30 * 10**6)", "big.to_bytes", "MemoryError"),
        ("", "f.add_many, itertools.count()", "OutOfMemoryError"),
        ("", "f.contains_many, itertools.repeat(1)", "OutOfMemoryError"),
        ("keys = [1] * 5_000_000", "f.add_many, keys", "OutOfMemoryError"),
        ("keys = [1] * 5_000_000", "f.contains_many, keys", "MemoryError"),
        ("key = 'é' * 20_000_000", "f.add, key", "OutOfMemoryError"),
        ("key = 'é' * 20_000_000", "f.update, [key]", "OutOfMemoryError"),
        ("claim = bloomwire.Guard.local().claim(1)", "claim.complete, huge", "OutOfMemoryError"),
    ],
)
def test_a_memory_cap_gives_an_error(run, before, call, error):
    assert run(f"""
f, huge = BloomFilter(10), bytes(100 << 20)
{before}
cap_memory(16 << 20)
print(error({call}), f.add(1))
""") == [error, "True"]


def test_a_failed_write_keeps_the_old_file(run, f, tmp_path):
    f.add("old")
    f.save(tmp_path / "f")
    assert run("""
resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, -1))
print(error(BloomFilter(10**6).save, "f"))
""") == ["FileError"]
    assert BloomFilter.load(tmp_path / "f") == f
    assert [path.name for path in tmp_path.iterdir()] == ["f"]


@pytest.mark.parametrize("delay", [0.001, 0.007, 0.02])
def test_a_killed_save_leaves_a_whole_file(tmp_path, delay):
    code = """
f = BloomFilter(10**7)
f.add("kept")
while True:
    f.save("f")
    print(flush=True)
"""
    command = [sys.executable, "-c", PRELUDE + code]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE) as saver:
        saver.stdout.readline()
        time.sleep(delay)
        saver.kill()
    assert saver.returncode == -signal.SIGKILL
    assert "kept" in BloomFilter.load(tmp_path / "f")
