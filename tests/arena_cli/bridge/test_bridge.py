import json
import shutil
import signal
from collections import defaultdict
from itertools import groupby
from pathlib import Path

import pytest

from arena.players import Crash
from arena.v1 import play_pb2
from arena_cli.bridge.messages import notice_line, read_answer, turn_line
from arena_core.base.shipped import shipped
from arena_core.processes.output import OutputBuffer
from arena_core.processes.reply_reader import ReplyReader
from scopone import RULE_SETS
from tests.arena.test_stdio import turns
from tests.support.server import wait_until

# Keeps a trace of what it hears. `once` is true for only one caller among all its processes.
BOT = """
import json, os, sys, time
HOME = {home!r}
trace = open(f"{{HOME}}/{{os.getpid()}}.trace", "w", buffering=1)

def once():
    try:
        return os.mkdir(HOME + "/once") is None
    except FileExistsError:
        return False

{at_start}
print('{{"ready": {{}}}}', flush=True)
for line in sys.stdin:
    trace.write(line)
    if turn := json.loads(line).get("turn"):
        {at_turn}
        print(json.dumps({{"reply": {{"id": turn["id"], **turn["view"]["legal"][0]}}}}), flush=True)
"""


@pytest.fixture
def bundle(tmp_path):
    def bundle(at_start="", at_turn="", build=""):
        folder = tmp_path / "bot"
        folder.mkdir()
        source = BOT.format(home=str(tmp_path), at_start=at_start, at_turn=at_turn)
        (folder / "main.py").write_text(source)
        (folder / "bot.toml").write_text(
            f'runtime = "python"\nrun = "python -S main.py"\nbuild = "{build}"\n'
        )
        return folder

    return bundle


def traces(folder):
    """For each process, the messages that it got, as pairs of kind and body."""
    return [
        [json.loads(line).popitem() for line in path.read_text().split("\n")[:-1]]
        for path in folder.glob("*.trace")
    ]


def seat_of(message):
    _, body = message
    return body["match_id"], body.get("view", body)["seat"]


def running(folder):
    return [path for path in folder.glob("*.trace") if Path("/proc", path.stem).exists()]


@pytest.mark.parametrize("rules", RULE_SETS.values(), ids=RULE_SETS)
def test_a_turn_is_the_protos_json(rules):
    for _, turn in turns(rules):
        assert json.loads(turn_line(play_pb2.Turn(**turn))) == {"turn": turn}


def test_a_notice_has_every_field_and_null_for_no_winner():
    line = notice_line("match_result", play_pb2.MatchResult(match_id="m", score=[0, 0]))
    fields = {"match_id": "m", "seat": 0, "score": [0, 0], "winner": None, "forfeit": False}
    assert json.loads(line) == {"match_result": fields}


@pytest.mark.parametrize(
    "reply",
    [{}, {"card": 7}, {"card": "7D", "captured": 7}, {"card": "9Z" * 999}, {"error": "\ud800"}],
)
def test_a_reply_without_a_move_is_a_crash_that_can_be_sent(reply):
    line = json.dumps({"reply": {"id": 1, **reply}}).encode() + b"\n"
    answer = read_answer(*ReplyReader(OutputBuffer(0), len(line)).feed(line))
    assert isinstance(answer, Crash) and 0 < len(answer.reason.encode()) <= 300


def test_each_process_plays_one_seat_of_one_match_at_a_time(connect, bundle, tmp_path):
    chatter = r'print("banner\x1b[2J"); print("token", os.getenv("ARENA_TOKEN"), file=sys.stderr)'
    archive = shutil.make_archive(tmp_path / "packed", "zip", bundle(at_start=chatter))
    bot = connect(archive, "--capacity", 3, "--warm", 1).online()
    matches = bot.play(boards=2, target=3)
    assert bot.faults(matches) == []
    wait_until(lambda: str(traces(tmp_path)).count("match_result") == 8)

    kinds_by_seat = defaultdict(list)
    for trace in traces(tmp_path):
        for seat, messages in groupby(trace, seat_of):
            kinds_by_seat[seat].append([kind for kind, _ in messages])
    assert len(kinds_by_seat) == 8 and len(traces(tmp_path)) < 8
    for (kinds,) in kinds_by_seat.values():
        assert kinds[:10] == ["turn"] * 9 + ["deal_result"] and kinds[-1] == "match_result"
    assert r"banner\x1b[2J" in bot.output() and "token None" in bot.output()

    assert bot.stop() == 0
    assert not running(tmp_path) and not bot.leftovers()


def test_seats_beyond_the_limit_share_processes_with_a_warning(connect, bundle, tmp_path):
    bot = connect(bundle(), "--processes", 1).online()
    assert bot.faults(bot.play(target=1)) == []
    assert len(traces(tmp_path)) == 1 and bot.output().count("raise --processes") == 1
    assert bot.stop(signal.SIGTERM) == 0
    assert not running(tmp_path) and not bot.leftovers()


def test_a_frozen_bot_is_replaced_after_one_fault(connect, bundle):
    bot = connect(bundle(at_turn="if once(): time.sleep(100)")).online()
    assert bot.faults(bot.play(target=1, move_ms=500, bank_ms=0)) == ["timeout"]
    assert "is stdout flushed?" in bot.output()


def test_a_bot_hears_of_its_fault_and_is_replaced_when_it_crashes(connect, bundle, tmp_path):
    stolen = 'turn["view"]["legal"] = [{"card": turn["view"]["plays"][0]["card"]}]'
    flaws = f'if turn["view"]["plays"] and once(): {stolen}; will_exit = True'
    at_turn = f"if will_exit: sys.exit(3)\n        {flaws}"
    bot = connect(bundle("will_exit = False", at_turn), "--warm", 1).online()
    assert sorted(bot.faults(bot.play(target=1))) == ["crash", "illegal"]
    heard = [body["kind"] for trace in traces(tmp_path) for kind, body in trace if kind == "fault"]
    assert heard == ["illegal"] and "fault 1 (illegal)" in bot.output()
    assert "replaced: it exited with status 3" in bot.output()


@pytest.mark.parametrize(
    ("flaw", "causes"),
    [
        ({"build": "echo line $((1+2)): oops; false"}, ["bot: the build", "line 3: oops"]),
        ({"at_start": "1 / 0"}, ["ZeroDivisionError", "can't start: it exited with status 1"]),
    ],
)
def test_a_bot_that_cannot_be_built_or_started_never_connects(connect, bundle, flaw, causes):
    bot = connect(bundle(**flaw))
    assert bot.process.wait(30) == 1
    assert all(cause in bot.output() for cause in causes), bot.output()
    assert "connected" not in bot.output() and not bot.leftovers()


def test_a_batch_bot_stays_in_process_and_gets_room_for_batches(connect, server):
    bot = connect(shipped("examples/bots/batch")).online()
    assert [each.capacity for each in server.organiser.bots() if each.bot == bot.name] == [64]
    assert "starting:" not in bot.output()
