import asyncio

import pytest

from arena_core.referee.clock import TICK_S, FairClock


def test_stall_of_any_length_costs_two_ticks_at_most():
    real = [0.0]
    clock = FairClock(lambda: real[0])
    before = clock.now()
    real[0] += 3600
    assert clock.now() - before == 2 * TICK_S


def test_alarms_ring_in_order_and_never_early():
    async def ring():
        clock, rung = FairClock(), []
        start = clock.now()
        for delay in (0.03, 0.01, 0.02):
            clock.call_at(start + delay, lambda d=delay: rung.append((d, clock.now() - start >= d)))
        await clock.sleep_until(start + 0.04)
        return rung

    assert asyncio.run(ring()) == [(0.01, True), (0.02, True), (0.03, True)]


def test_clock_all_but_stops_while_ticks_are_late_and_then_recovers():
    async def charged(passes_s):
        real = [0.0]
        clock = FairClock(lambda: real[0])
        clock.call_at(1e9, lambda: None)
        steps = []
        for pass_s in passes_s:
            before = clock.now()
            real[0] += pass_s
            clock._tick()
            steps.append(round((clock.now() - before) / TICK_S, 1))
        return steps

    passes = [TICK_S, 2.2 * TICK_S, 2 * TICK_S, *[TICK_S] * 4]
    assert asyncio.run(charged(passes)) == [1, 2, *[0.2] * 4, 1]
    after_an_hour = asyncio.run(charged([3600, *[TICK_S] * 60]))
    assert after_an_hour.count(0.2) == pytest.approx(0.25 / TICK_S, abs=1)
