"""Plays tournaments for a long time, with bots coming and going, and looks for growth.

python -m benchmarks.soak [MINUTES]     (needs Docker and the Python runtime)

It first plays enough to bring the server's memory to its working size. After each tournament, when
the server is idle, it samples the server's memory, live Python objects, tasks, threads, descriptors
and containers. It fails if the last third's lowest sample is above the middle third's: the lowest,
since the alarms of a recent match hold its objects until they are due.
"""

import itertools
import json
import math
import os
import random
import signal
import sys
import tempfile
import threading
import time
from collections import Counter
from contextlib import ExitStack, closing
from pathlib import Path

import arena
from arena_server.sandbox.docker.daemon import SERVER_LABEL, connect
from benchmarks.harness import MeasuredServer, measured_server, wait_until
from scopone import Move, View

_REMOTE_BOTS = 8
_ALLOWED = {
    "memory_mb": 1,
    "objects": 5000,
    "tasks": 0,
    "threads": 2,
    "descriptors": 2,
    "containers": 0,
}
_SOMETIMES_CRASHES = """
import os, random
def play(view):
    if view.rules.target == 5 and random.random() < 0.01:
        os._exit(1)
    return view.legal[0]
"""


def connect_and_disconnect(address: str, token: str, over: threading.Event) -> None:
    """Stays for a few seconds at a time, and now and then makes an illegal move."""
    rng = random.Random(token)

    def play(view: View) -> Move:
        move = view.legal[0]
        return Move(move.card, view.hand) if rng.random() < 0.002 else move

    while not over.is_set():
        leave = threading.Event()
        threading.Timer(rng.uniform(0.5, 4), leave.set).start()
        access = {"server": address, "token": token}
        arena.connect(play, name="bot", capacity=2, stop=leave, on_status=lambda _: None, **access)  # type: ignore[arg-type]
        over.wait(rng.uniform(0, 1.5))


def count_objects(server: MeasuredServer, file: Path) -> tuple[int, Counter[str]]:
    """All the server's live objects, and by type those that the garbage collector tracks."""
    file.unlink(missing_ok=True)
    server.process.send_signal(signal.SIGUSR1)
    wait_until(file.exists)
    count = json.loads(file.read_bytes())
    return count["objects"], Counter(count["types"])


def sample(server: MeasuredServer, objects: int) -> dict[str, float]:
    identity = (server.data / "sandbox.id").read_text().split()[-1]
    with closing(connect(os.environ)) as docker:
        containers = docker.containers(all=True, filters={"label": f"{SERVER_LABEL}={identity}"})
    return {
        "memory_mb": server.memory_mb(),
        "objects": objects,
        "tasks": server.metric("arena_tasks"),
        "threads": server.process.num_threads(),
        "descriptors": server.process.num_fds(),
        "containers": len(containers),
    }


def warm_up(server: MeasuredServer, hosted: str, minutes: float) -> None:
    remote = [server.connect(team, capacity=64) for team in ("north", "south")]
    server.play(remote, boards=math.ceil(min(2000, 150 * minutes)))
    server.play([hosted, "house/random"], boards=5, target=200)


def play_one(server: MeasuredServer, tokens: list[str], hosted: str) -> None:
    over = threading.Event()
    bots = [
        threading.Thread(target=connect_and_disconnect, args=(server.address, t, over))
        for t in tokens
    ]
    for bot in bots:
        bot.start()
    names = [f"team{number}/bot" for number in range(len(tokens))]
    wait_until(lambda: set(names) <= {bot.bot for bot in server.organiser.bots()})
    try:
        run = server.play([*names, hosted, "house/greedy"], rounds=2, boards=2, target=5)
        for _ in server.organiser.log(run.name):
            pass
    finally:
        over.set()
        for bot in bots:
            bot.join()
    time.sleep(1)


def main(minutes: float) -> int:
    samples: list[dict[str, float]] = []
    types: list[Counter[str]] = []
    with ExitStack() as stack:
        file = Path(stack.enter_context(tempfile.TemporaryDirectory())) / "count.json"
        program = ("-m", "benchmarks.counting_server", file)
        server = stack.enter_context(
            measured_server("--sandbox=docker", "--limit=away_s=3", program=program)
        )
        tokens = [server.organiser.add_team(f"team{n}").token or "" for n in range(_REMOTE_BOTS)]
        hosted = server.submit("hosted", _SOMETIMES_CRASHES)
        warm_up(server, hosted, minutes)
        end, before = time.monotonic() + 60 * minutes, server.metric("arena_matches_total")
        for number in itertools.count(1):
            play_one(server, tokens, hosted)
            objects, by_type = count_objects(server, file)
            samples.append(sample(server, objects))
            types.append(by_type)
            print(
                number, *(f"{name} {value:.0f}" for name, value in samples[-1].items()), flush=True
            )
            if time.monotonic() > end and number >= 3:
                break
        matches = server.metric("arena_matches_total") - before
        print(f"{matches:,.0f} matches in {len(samples)} tournaments")
    third, grown = len(samples) // 3, False
    for name, allowed in _ALLOWED.items():
        middle, last = (
            min(s[name] for s in part) for part in (samples[third:-third], samples[-third:])
        )
        grown |= (too_much := last - middle > allowed)
        print(f"{name}: {middle:.1f}, then {last:.1f}{'  GROWS' * too_much}")
    print("Types that grew most:", dict((types[-1] - types[third]).most_common(12)))
    return int(grown)


if __name__ == "__main__":
    sys.exit(main(float(sys.argv[1]) if sys.argv[1:] else 15))
