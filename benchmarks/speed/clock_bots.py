"""Bots that take a known time. They do so only with no bank, so that their trials are quick."""

from pathlib import Path

_WAITING = """
import os, time
def play(view):
    if not view.clock.bank_ms:
        began = time.monotonic()
        time.sleep({wait_ms} / 1000)
        os.write(RECORD, b"%f\\n" % ((time.monotonic() - began) * 1000))
    return view.legal[0]
RECORD = os.open({record!r}, os.O_WRONLY | os.O_APPEND | os.O_CREAT)
"""

_NOISY = """
import json, sys, time
noise = json.dumps({"reply": [0] * 20_000})
print(json.dumps({"ready": {}}), flush=True)
for line in sys.stdin:
    if turn := json.loads(line).get("turn"):
        until = time.monotonic() + 0.9
        while not turn.get("bank_ms") and time.monotonic() < until:
            print(noise, flush=True)
        print(json.dumps({"reply": {"id": turn["id"], **turn["view"]["legal"][0]}}), flush=True)
"""


def self_timing_bot(wait_ms: float, record: Path) -> str:
    """The source of a bot that waits, and appends the time that each move took to `record`."""
    return _WAITING.format(wait_ms=wait_ms, record=str(record))


def take_times_ms(record: Path) -> list[float]:
    """What such bots have recorded since the last call."""
    times_ms = list(map(float, record.read_text().split()))
    record.write_text("")
    return times_ms


def noisy_bot(folder: Path) -> Path:
    """A bundle that prints 60 KB lines of JSON with the word "reply" for 900 ms of each move."""
    folder.mkdir()
    (folder / "noisy.py").write_text(_NOISY)
    (folder / "bot.toml").write_text('runtime = "python"\nrun = "python noisy.py"\n')
    return folder
