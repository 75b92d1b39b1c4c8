import asyncio
import json
import os
import sys
import time

from arena_core.processes.pipe_reading import ArrivalStamps
from arena_core.processes.supervised import SupervisedProcess


class Sink:
    def __init__(self, on_stdout):
        self.stdout, self.stderr, self.ended = on_stdout, print, lambda: None


async def started(tmp_path, command, on_stdout):
    (scratch := tmp_path / "scratch").mkdir()
    process = SupervisedProcess(Sink(on_stdout))
    await process.start(command, tmp_path, os.environ, scratch)
    return process


def test_output_is_stamped_when_it_arrives_though_the_loop_is_blocked(tmp_path):
    async def stamp():
        stamps = asyncio.Queue()
        process = await started(tmp_path, "cat", lambda _: stamps.put_nowait(process.stamps.latest))
        process.write(b"started\n")
        await stamps.get()
        process.stamps.awaited, sent_s = True, time.monotonic()
        process.write(b"turn\n")
        time.sleep(0.5)
        unblocked_s, arrival = time.monotonic(), await stamps.get()
        await process.stop()
        return sent_s, arrival.latest_s, unblocked_s

    sent_s, arrived_s, unblocked_s = asyncio.run(stamp())
    assert sent_s < arrived_s < unblocked_s


def test_a_pipe_that_closed_before_it_was_watched_has_no_stamps():
    async def latest():
        reading, writing = os.pipe()
        os.close(writing)
        loop, pipe = asyncio.get_running_loop(), os.fdopen(reading, "rb")
        transport, _ = await loop.connect_read_pipe(asyncio.Protocol, pipe)
        while not pipe.closed:
            await asyncio.sleep(0)
        stamps = ArrivalStamps(transport)
        stamps.awaited = True
        stamps.sample()
        return stamps.latest

    assert asyncio.run(latest()) is None


def test_output_that_is_costly_to_read_gets_a_small_share_of_the_loop(tmp_path):
    async def share():
        costs_s, enough, line = [], asyncio.Event(), json.dumps([0] * 20_000)

        def parse(data):
            began_s = time.thread_time()
            json.loads(line[: len(data) // 3 * 3 + 2].rstrip(", ]") + "]")
            costs_s.append((time.monotonic(), time.thread_time() - began_s))
            if sum(cost_s for _, cost_s in costs_s) > 0.03:
                enough.set()

        flood = f"{sys.executable} -Suc 'while True: print(60_000 * \"x\")'"
        process = await started(tmp_path, flood, parse)
        await enough.wait()
        times_s, spent_s = zip(*costs_s, strict=True)
        await process.stop()
        return sum(spent_s) / (times_s[-1] - times_s[0])

    assert asyncio.run(share()) < 0.1
