import asyncio
import inspect
import os
import socket
import subprocess
import threading
import time
from uuid import uuid4

import bloomwire.asyncio
import pytest
import redis
import redis.asyncio.retry
from redis._parsers import _AsyncRESP2Parser, _RESP2Parser
from redis.backoff import NoBackoff

HOST = "127.0.0.1"


class Blocking:
    """An asyncio object whose calls block, so that one suite serves both kinds of caller."""

    def __init__(self, target, wait):
        self.target, self.wait = target, wait

    def __getattr__(self, name):
        found = getattr(self.target, name)
        if not inspect.iscoroutinefunction(found):
            return found

        def call(*arguments, **options):
            result = self.wait(found(*arguments, **options))
            is_ours = isinstance(result, (bloomwire.asyncio.RedisFilter, bloomwire.asyncio.Claim))
            return Blocking(result, self.wait) if is_ours else result

        return call

    def __enter__(self):
        return self.__aenter__()

    def __exit__(self, *error):
        return self.__aexit__(*error)


class Setup:
    """One of the four clients, the filter class for it, and a plain client to look with."""

    def __init__(self, kind, wait):
        self.is_async, self.is_cluster = "asyncio" in kind, "cluster" in kind
        self.wait, self.clients = wait, []
        self.port = int(os.environ["REDIS_CLUSTER_PORT" if self.is_cluster else "REDIS_PORT"])
        self.class_name = "RedisCluster" if self.is_cluster else "Redis"
        self.admin = getattr(redis, self.class_name)(host=HOST, port=self.port)
        self.package = bloomwire.asyncio if self.is_async else bloomwire
        self.filters = self.blocking(self.package.RedisFilter)
        self.client = self.connect()

    def blocking(self, target):
        return Blocking(target, self.wait) if self.is_async else target

    def no_retry(self):
        return (redis.asyncio.retry if self.is_async else redis.retry).Retry(NoBackoff(), 0)

    def guard(self, namespace, **options):
        return self.blocking(self.package.Guard(self.connect(**options), namespace))

    def connect(self, without_hiredis=False, **options):
        package = redis.asyncio if self.is_async else redis
        options = {"host": HOST, "port": self.port} | options
        if without_hiredis:
            parser = _AsyncRESP2Parser if self.is_async else _RESP2Parser
            options = {"connection_pool": package.ConnectionPool(parser_class=parser, **options)}
        self.clients.append(getattr(package, self.class_name)(**options))
        return self.clients[-1]

    def create(self, name, capacity=10_000, **options):
        return self.filters.create(self.client, name, capacity, 1e-9, **options)

    def on_every_node(self, *command):
        targets = {"target_nodes": self.admin.get_nodes()} if self.is_cluster else {}
        self.admin.execute_command(*command, **targets)

    def keys(self, name):
        return list(self.admin.scan_iter(f"*{name}*", count=1000))

    def close(self):
        self.admin.close()
        for client in self.clients:
            self.wait(client.aclose()) if self.is_async else client.close()


class Server:
    """A Redis of one test's own, which it may kill."""

    def __init__(self, folder, settings, flags):
        with socket.create_server((HOST, 0)) as free:
            self.port = free.getsockname()[1]
        self.folder, self.command = folder, ["redis-server", folder / "redis.conf", *flags]
        lines = [f"bind {HOST}", f"port {self.port}", "logfile log", *settings]
        (folder / "redis.conf").write_text("\n".join(lines))
        self.client = redis.Redis(HOST, self.port, retry=redis.retry.Retry(NoBackoff(), 0))

    def start(self):
        self.process = subprocess.Popen(self.command, cwd=self.folder)
        while self.process.poll() is None:
            try:
                return self.client.ping()
            except redis.ConnectionError:
                time.sleep(0.01)
        pytest.fail((self.folder / "log").read_text())

    def kill(self):
        self.process.kill()
        self.process.wait()


@pytest.fixture
def start_redis(tmp_path_factory):
    servers = []

    def start(*settings, flags=()):
        servers.append(Server(tmp_path_factory.mktemp("redis"), settings, flags))
        servers[-1].start()
        return servers[-1]

    yield start
    for server in servers:
        server.kill()


@pytest.fixture(scope="session")
def wait():
    """Runs a coroutine on an event loop that has its own thread."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, daemon=True).start()
    yield lambda coroutine: asyncio.run_coroutine_threadsafe(coroutine, loop).result(60)
    loop.call_soon_threadsafe(loop.stop)


@pytest.fixture(params=["sync", "sync cluster", "asyncio", "asyncio cluster"])
def on(request, wait):
    setup = Setup(request.param, wait)
    yield setup
    setup.close()


@pytest.fixture
def name():
    return uuid4().hex
