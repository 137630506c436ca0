import multiprocessing
import os
import runpy
import signal
import subprocess
import sys
from itertools import count

import pytest
import redis
from bloomwire import RedisFilter

PAGES = 6


@pytest.fixture
def url():
    return f"redis://127.0.0.1:{os.environ['REDIS_PORT']}"


@pytest.fixture
def example(root):
    return str(root / "examples/python/crawler.py")


def dying_client(url, requests):
    """Kills its own process in place of the request after this many."""
    sent = count()

    class Dying(redis.Connection):
        def send_packed_command(self, *arguments, **options):
            if next(sent) == requests:
                os.kill(os.getpid(), signal.SIGKILL)
            super().send_packed_command(*arguments, **options)

    return redis.Redis.from_url(url, connection_class=Dying)


@pytest.mark.filterwarnings("ignore:.*multi-threaded.*:DeprecationWarning")
def test_no_page_is_lost_wherever_a_worker_dies(example, url, name):
    crawler, survivor = runpy.run_path(example), redis.Redis.from_url(url)

    def work(client, job):
        def fetch(page):
            # A death just before this request is a death in the middle of a fetch.
            client.rpush(f"{job}:fetched", page)
            return crawler["made_up_links"](page, PAGES)

        crawler["crawl"](client, job, "/page/0", fetch, lease=0.005)

    for requests in count():
        job = f"{name}:{requests}"
        # So small that workers also die while it grows.
        RedisFilter.create_growing(survivor, f"{job}:seen", 1e-9, initial_capacity=1)
        worker = multiprocessing.get_context("fork").Process(
            target=work, args=(dying_client(url, requests), job)
        )
        worker.start()
        worker.join()
        work(survivor, job)
        fetched = survivor.lrange(f"{job}:fetched", 0, -1)
        assert set(fetched) == {b"/page/%d" % number for number in range(PAGES)}, requests
        if worker.exitcode != -signal.SIGKILL:
            break
    assert worker.exitcode == 0 and len(fetched) == PAGES and requests > 5 * PAGES


def test_workers_share_the_site(example, url, name):
    command = [sys.executable, example, url, name]
    workers = [subprocess.Popen(command, stdout=subprocess.PIPE, text=True) for _ in range(2)]
    fetched = {page for worker in workers for page in worker.communicate()[0].split()}
    assert [worker.returncode for worker in workers] == [0, 0]
    assert fetched == {f"/page/{number}" for number in range(200)}
