import asyncio
import ctypes
import os
import signal
import subprocess
import sys
import time

import pytest

from arena_core.referee.admission import AdmissionControl
from arena_core.referee.clock import RefereeClock
from arena_core.referee.watchdog import Usage, stop_within

STOPS_ITSELF = """
import os, signal, time
from arena_core.referee.clock import RefereeClock
clock = RefereeClock()
time.sleep(0.05)
real, before = time.monotonic(), clock.now()
os.kill(os.getpid(), signal.SIGSTOP)
print(clock.now() - before, time.monotonic() - real, clock.stopped_s)
"""


def test_stop_of_the_process_is_excused_by_no_more_than_its_length():
    with subprocess.Popen([sys.executable, "-c", STOPS_ITSELF], stdout=subprocess.PIPE) as child:
        os.waitpid(child.pid, os.WUNTRACED)
        time.sleep(0.5)
        child.send_signal(signal.SIGCONT)
        charged_s, real_s, stopped_s = map(float, child.stdout.read().split())
    assert 0.4 < stopped_s <= real_s
    assert 0 <= charged_s <= real_s - stopped_s


def test_holding_the_interpreter_earns_no_excuse():
    clock = RefereeClock()
    time.sleep(0.02)
    before = clock.now()
    ctypes.PyDLL(None).usleep(300_000)  # keeps the GIL
    assert clock.now() - before >= 0.3


def test_waiting_for_a_cpu_is_no_stop():
    assert stop_within(3, Usage(busy_s=2.99, wakeups=1)) == 0


def test_alarms_ring_in_order_and_never_early():
    async def ring():
        clock, rung = RefereeClock(), []
        start = clock.now()
        for delay in (0.03, 0.01, 0.02):
            clock.call_at(start + delay, lambda d=delay: rung.append((d, clock.now() - start >= d)))
        last = asyncio.Event()
        clock.call_at(start + 0.04, last.set)
        await last.wait()
        return rung

    assert asyncio.run(ring()) == [(0.01, True), (0.02, True), (0.03, True)]


@pytest.mark.parametrize(
    "set_alarm",
    [
        lambda clock, ring: clock.call_at(clock.now() + 0.02, ring),
        lambda clock, ring: clock.call_much_later(0.02, ring),
    ],
)
def test_alarm_waits_for_input_that_came_during_a_stall(set_alarm):
    async def order():
        clock, events, rung = RefereeClock(), [], asyncio.Event()
        loop = asyncio.get_running_loop()
        set_alarm(clock, lambda: (events.append("alarm"), rung.set()))
        loop.call_later(0.03, loop.call_soon, events.append, "reply")
        loop.call_soon(time.sleep, 0.05)
        await rung.wait()
        return events

    assert asyncio.run(order()) == ["reply", "alarm"]


def test_lag_is_too_much_only_for_a_short_clock():
    def limit_after_lag(move_ms):
        admission = AdmissionControl()
        admission.in_flight = admission.limit = 100
        with admission.running(60_000), admission.running(move_ms):
            for tick in range(100):
                admission.adjust(tick * 0.025, 0.02)
        return admission.limit

    assert (limit_after_lag(1000), limit_after_lag(200)) == (100, 8)


def test_tables_wait_in_order_while_the_loop_lags():
    async def opening():
        admission, opened = AdmissionControl(), []

        async def table(number):
            await admission.room_for_table()
            opened.append(number)

        with admission.running(200):
            admission.adjust(0, 1)
            tables = [asyncio.create_task(table(number)) for number in range(3)]
            await asyncio.sleep(0)
            assert (opened, admission.tables_held) == ([], 3)
            for tick in range(100):
                admission.adjust(tick * 0.005, 0)
            await asyncio.gather(*tables)
        return opened

    assert asyncio.run(opening()) == [0, 1, 2]
