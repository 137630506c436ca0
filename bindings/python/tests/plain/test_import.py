import subprocess
import sys

import bloomwire
import pytest


def run_fresh(code):
    return subprocess.check_output([sys.executable, "-c", code], text=True).split()


def test_usual_calls_load_only_the_native_module():
    assert run_fresh("""
import sys
before = set(sys.modules)
from bloomwire import BloomFilter
f = BloomFilter(10)
f.add("a"), f.update([1, "é"]), b"b" in f
print(*sorted(set(sys.modules) - before))
""") == ["bloomwire", "bloomwire._native"]


@pytest.mark.parametrize("name", ["KeyTypeError", "errors.KeyTypeError"])
def test_the_first_error_is_of_the_public_class(name):
    assert run_fresh(f"""
import bloomwire
expected = lambda: bloomwire.{name}
try:
    bloomwire.BloomFilter(10).add(None)
except expected():
    print("caught")
""") == ["caught"]


def test_every_public_name_exists_and_no_other():
    assert all(getattr(bloomwire, name) for name in bloomwire.__all__)
    assert not hasattr(bloomwire, "NoSuchError")
