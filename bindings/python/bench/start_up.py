"""Fresh processes that import a filter, or open a saved one and check a key."""

import subprocess
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from contenders import ERROR_RATE, add
from saved import MAPPED_PEER, SAVEABLE, write_mapped_peer
from timing import CAPACITIES, Runs, race, timed
from workloads import read

REPEATS = 9

# Each contender's module, and what asks the filter saved at `path` for `key`.
PROGRAMS = {
    "bloomwire": ("bloomwire", "key in bloomwire.BloomFilter.mmap(path)"),
    "abloom, saveable": ("abloom", "key in abloom.BloomFilter.from_bytes(open(path, 'rb').read())"),
    "rbloom": (
        "rbloom",
        "import xxhash; digest = lambda key: xxhash.xxh3_64_intdigest(key.encode())\n"
        "key in rbloom.Bloom.load(path, digest)",
    ),
    "fastbloom-rs": (
        "fastbloom_rs",
        "fastbloom_rs.PyBloomFilter.from_file_with_hashes(path).contains_str(key)",
    ),
    MAPPED_PEER: ("pybloomfilter", "key in pybloomfilter.BloomFilter.open(path, 'r')"),
}


def python(folder: str, code: str) -> bytes:
    return subprocess.check_output([sys.executable, "-c", code], cwd=folder)


def time_import(folder: str, module: str) -> float:
    """Timed from inside, which is steadier than subtracting an empty process."""
    clock = "from time import perf_counter_ns as now; start = now()"
    return float(python(folder, f"{clock}; import {module}; print(now() - start)"))


def run(inputs: Path) -> None:
    keys, capacity = read(inputs, "uuids", "added"), CAPACITIES["1M"]
    with TemporaryDirectory() as folder:
        for name, saveable in SAVEABLE.items():
            filter = saveable.make(capacity, ERROR_RATE)
            add(filter, keys)
            saveable.save(filter, f"{folder}/{name}.bloom")
        write_mapped_peer(f"{folder}/{MAPPED_PEER}.bloom", capacity, keys)

        imports: Runs = {("one", "floor: a bare C module"): partial(time_import, folder, "floor")}
        checks: Runs = {("one", "floor: an empty process"): partial(timed, python, folder, "")}
        for name, (module, program) in PROGRAMS.items():
            *setup, found = program.splitlines()
            lines = [f"import {module}; path, key = '{name}.bloom', {keys[0]!r}", *setup]
            code = "\n".join([*lines, f"assert {found}"])
            imports["one", name] = partial(time_import, folder, module)
            checks["one", name] = partial(timed, python, folder, code)
        for call, runs in [("import", imports), ("open and check", checks)]:
            race(("Python, start-up", "-", "1M", call), runs, REPEATS)
