import subprocess
import sys

import bloomwire


def run_fresh(code):
    return subprocess.check_output([sys.executable, "-c", code], text=True).split()


def test_usual_calls_load_nothing_slow():
    loaded = run_fresh("""
import sys
before = set(sys.modules)
from bloomwire import BloomFilter
f = BloomFilter(10)
f.add("a"), f.update({1, "é"}), bytearray(b"b") in f
print(*set(sys.modules) - before)
""")
    others = {name for name in loaded if not name.startswith("bloomwire")}
    assert others <= {"__future__", "errno", "itertools"}


def test_every_public_name_exists_and_no_other():
    assert all(getattr(bloomwire, name) for name in bloomwire.__all__)
    assert not hasattr(bloomwire, "NoSuchError")
