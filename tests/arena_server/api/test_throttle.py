import pytest

from arena.errors import LimitError
from arena_core.base.limits import Limits
from arena_server.api.throttle import Throttle


@pytest.fixture
def now():
    return [0.0]


def calls_allowed(throttle, client):
    for count in range(10_000):
        try:
            with throttle.call(client, stream=False):
                pass
        except LimitError:
            return count
    return None


def test_calls_come_in_a_burst_and_then_at_the_rate_for_each_client(now):
    throttle = Throttle(Limits(calls_per_s=5), lambda: now[0])
    assert (calls_allowed(throttle, "a"), calls_allowed(throttle, "b")) == (50, 50)
    now[0] += 2
    assert calls_allowed(throttle, "a") == 10


def test_slow_call_counts_as_several(now):
    throttle = Throttle(Limits(calls_per_s=5), lambda: now[0])
    with throttle.call("a", stream=False):
        now[0] += 0.205
    assert calls_allowed(throttle, "a") == 30


def test_calls_under_way_are_limited_and_freed(now):
    throttle = Throttle(Limits(calls_at_once=1), lambda: now[0])
    with throttle.call("a", stream=False), throttle.call("a", stream=True):
        assert calls_allowed(throttle, "a") == 0
    assert calls_allowed(throttle, "a") > 0
