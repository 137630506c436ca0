"""Runs the Python samples of every page. Those of one page run in order, and share their names."""

import hashlib
import json
import re
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

import pytest
import redis.commands.bf
from bloomwire import BloomFilter, RedisFilter

ROOT = Path(__file__).parents[4]


@pytest.fixture
def pages(tmp_path):
    command = [sys.executable, ROOT / "scripts/samples.py", "python", tmp_path / "samples"]
    pages = defaultdict(list)
    for path in map(Path, subprocess.check_output(command, text=True).splitlines()):
        pages[path.stem.rpartition("-")[0]].append(path)
    return pages


@pytest.fixture
def scandump(monkeypatch):
    """Stands in for the RedisBloom module, with replies that were recorded from it."""
    chunks = json.loads((ROOT / "tests/vectors/redisbloom.json").read_text())[0]["chunks"]
    replies = [(iterator, bytes.fromhex(data)) for iterator, data in chunks]
    after = dict(zip([0, *dict(replies)], [*replies, (0, b"")], strict=True))
    monkeypatch.setattr(redis.commands.bf.BFBloom, "scandump", lambda _, key, last: after[last])


def prelude(page, client):
    """Makes what a page's samples take for granted, and gives their free names."""
    Path("seen.guava").write_bytes(BloomFilter.guava(1000, 0.01, funnel="utf8").to_guava())
    redisson = BloomFilter.redisson(1000, 0.01, codec="kryo5", key_type="string")
    redisson.add("16987544")
    RedisFilter.publish(client, "boolFilter:user", redisson)
    if page == "docs-spring-recipe":
        recipe = BloomFilter.spring_recipe(1_000_000, 0.01, funnel="utf8")
        for position in recipe.positions("alice"):
            client.setbit("users", position, 1)
    request = {"user": "ada", "post": 7, "idempotency_key": "order-1", "body": "25.00"}
    return request | {"count_like": print, "charge": lambda: "receipt", "replay": print}


def test_every_sample(pages, scandump, start_redis, tmp_path, monkeypatch, capsys):
    server, printed = start_redis(), {}
    for page, samples in pages.items():
        (tmp_path / page).mkdir()
        monkeypatch.chdir(tmp_path / page)
        server.client.flushall()
        names = prelude(page, server.client)
        for path in samples:
            code = path.read_text()
            others = re.findall(r"Redis\([^)]|RedisCluster\(|Sentinel\(|from_url", code)
            assert not others, f"{path.name} would not connect to the test's server"
            code = code.replace("Redis()", f"Redis(host='127.0.0.1', port={server.port})")
            exec(compile(code, path, "exec"), names)
        printed[page] = capsys.readouterr().out

    assert printed["README"] == "True\n"
    digest = hashlib.sha256((tmp_path / "README/seen.bloom").read_bytes()).hexdigest()
    assert digest == (ROOT / "tests/vectors/readme.sha256").read_text().strip()
    assert "user:0" in BloomFilter.load(tmp_path / "docs-redisbloom/users.bloom")
    assert "16987544" in BloomFilter.load(tmp_path / "docs-redisson/users.bloom")
