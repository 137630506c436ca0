import time

import pytest
from bloomwire import FilterMissingError, IncompatibleError, Params, UnsupportedError


@pytest.fixture(params=["growing", "window"])
def shared(request, on, name):
    if request.param == "growing":
        return on.filters.create_growing(on.client, name, 1e-9, 10, ttl=600, seed=7)
    return on.filters.create_window(on.client, name, 10_000, 1e-9, 3600, ttl=600, seed=7)


def test_an_older_handle_sees_every_add(on, name, shared):
    older = on.filters.open(on.connect(decode_responses=True), name)
    assert older.params in (Params.growing(1e-9, 10, 7), Params.window(10_000, 1e-9, 3600, 7))
    assert shared.add(0) and not shared.add("0") and 0 < shared.ttl() <= 600
    assert shared.add_many(range(100)) == [False] + [True] * 99
    shared.update(range(1000))
    assert older.contains(999) and older.contains_many(range(998, 1001)) == [True, True, False]
    snapshot = older.snapshot()
    assert snapshot.params == older.params == shared.params and older.params.layers == 5
    assert all(snapshot.contains_many(range(1000)))
    assert older.stats().estimated_count == pytest.approx(1000, abs=20)
    for call in (lambda: shared.merge(snapshot), lambda: shared.rebuild(list)):
        with pytest.raises(UnsupportedError):
            call()
    shared.delete()
    assert on.keys(name) == []
    assert on.filters.publish(on.client, name, snapshot).snapshot() == snapshot


def test_a_lost_layer_is_an_error(on, name, shared):
    shared.update(range(100))
    assert on.admin.delete(*on.keys(f"{name}*:layer:1:")) == 1
    for call in (shared.contains, shared.add):
        with pytest.raises(FilterMissingError):
            call(1)


def test_a_source_fills_only_a_new_growing_filter(on, name):
    for source in (lambda: range(5000), lambda: pytest.fail("the filter exists")):
        shared = on.filters.create_growing(on.client, name, source=source)
        assert shared.params.layers == 2 and all(shared.contains_many(range(5000)))
    with pytest.raises(IncompatibleError):
        on.filters.create_window(on.client, name, 100, 0.01)


def test_a_window_forgets(on, name):
    shared = on.filters.create_window(on.client, name, 100, 1e-9, seconds=0.04)
    assert shared.add("key") and shared.params.seconds == 0.04
    time.sleep(0.06)
    assert not shared.contains("key")
