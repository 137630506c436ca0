import json

from bloomwire import BloomFilter, Params


def key_of(vector):
    if "integer" in vector:
        return int(vector["integer"])
    if "utf16be" in vector:
        return bytes.fromhex(vector["utf16be"]).decode("utf-16-be", "surrogatepass")
    return bytes.fromhex(vector["bytes"])


def test_positions_and_bitmaps(root):
    vectors = json.loads((root / "tests/vectors/native.json").read_text())
    keys = [key_of(vector) for vector in vectors["keys"]]
    bitmaps = 0
    for case in vectors["cases"]:
        params = Params(case["blocks"], case["rounds"], case["shards"], int(case["seed"]), 1, 0.5)
        assert [params.positions(key) for key in keys] == case["positions"]
        if case.get("bitmap"):
            bitmaps += 1
            single, batch, lazy = (BloomFilter.from_bitmap(b"", params, pad=True) for _ in range(3))
            for key in keys:
                single.add(key)
            batch.update(keys)
            lazy.add_many(iter(keys))
            assert single.bitmap() == batch.bitmap() == lazy.bitmap()
            assert single.bitmap().hex() == case["bitmap"]
    assert bitmaps == 3


def test_sizing(root):
    for case in json.loads((root / "tests/vectors/sizing.json").read_text()):
        try:
            params = Params.plan(
                int(case["capacity"]), float(case["error_rate"]), 0, case["shards"]
            )
            shape = {name: getattr(params, name) for name in ("blocks", "rounds", "shards")}
        except ValueError:
            shape = None
        assert shape == case.get("shape"), case


def test_golden_file(root):
    path = root / "tests/vectors/golden.bloom"
    built = BloomFilter(100, 1e-6, seed=7, shards=2)
    built.update(["hello", "布隆过滤器", 42, ""])
    assert built.to_bytes() == path.read_bytes()
    assert BloomFilter.load(path) == BloomFilter.mmap(path) == built


def test_golden_files_of_every_kind_and_scheme(root):
    folder = root / "tests/vectors/golden"
    lines = (folder / "false-positives.txt").read_text().splitlines()
    assert len(lines) == len(list(folder.glob("*.bloom"))) > 0
    for name, false_positives in (line.split(":") for line in lines):
        path = folder / f"{name}.bloom"
        expected = [*range(100), *map(int, false_positives.split())]
        for f in BloomFilter.load(path), BloomFilter.mmap(path):
            assert [n for n in range(2000) if n in f] == expected, name
            assert f.to_bytes() == path.read_bytes(), name
