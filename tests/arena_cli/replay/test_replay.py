import asyncio
import gzip
import io
import json
import os
import pty
import subprocess
import termios
import threading
from dataclasses import replace

import pytest
from rich.console import Console

from arena_cli.replay.log_search import find_match
from arena_cli.replay.screen import ReplayCursor
from arena_cli.replay.steps import Replay, replayed_deals
from arena_core.match_log.lines import match_line
from arena_core.referee.clock import RefereeClock
from arena_core.referee.match import Match
from arena_core.referee.plan import PairingPlan, Timing
from arena_core.seats.house import HouseSeat
from arena_core.seats.vacant import VacantSeat
from scopone import Rules
from scopone.bots import HOUSE
from tests.arena_cli.commands.conftest import Command
from tests.support.server import ARENA

FIRST = "def play(view):\n    return view.legal[0]\n"
PAIRING = PairingPlan(
    tournament_id=1,
    tournament="cup",
    round=1,
    pairing=0,
    partner=None,
    entrants=("a/first", "b/[red]\x1b[2J\n" + "名" * 40),
    duplicate=False,
    rules=Rules.named("traditional"),
    secret=b"replay",
)
HEADER = {"type": "tournament", "format": 1, "settings": {"move_ms": 250, "bank_ms": 700}}


def played(board, first):
    """`first` makes side 0's seats; `house/random` holds the others."""

    async def play():
        clock = RefereeClock()
        seats = [HouseSeat(HOUSE["random"], clock) if n % 2 else first(clock) for n in range(4)]
        return await Match(PAIRING.match(board, 0, 1), seats, Timing(250, 700), clock).play()

    return asyncio.run(play())


@pytest.fixture(scope="module")
def records():
    """A whole match, one forfeited for illegal moves, and one to which a side never came."""
    return [
        played(3, lambda clock: HouseSeat(lambda _: lambda view: view.legal[0], clock)),
        played(1, lambda clock: HouseSeat(lambda _: lambda view: min(view.unseen), clock)),
        played(2, lambda _: VacantSeat("away")),
    ]


@pytest.fixture
def cli(records, capsys, monkeypatch, tmp_path):
    """In a folder with all the matches in `all.gz`, and the first in `one.jsonl`."""
    lines = [json.dumps(HEADER).encode() + b"\n", *map(match_line, records)]
    (tmp_path / "all.gz").write_bytes(gzip.compress(b"".join(lines)))
    (tmp_path / "one.jsonl").write_bytes(lines[1])
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("ARENA_CACHE", str(tmp_path / "cache"))
    return Command(capsys)


def browser_of(record, seat=None, **options):
    return ReplayCursor(Replay(record, tuple(replayed_deals(record, {})), seat, None), **options)


def screen(browser, *keys):
    for key in keys:
        browser.press(key)
    console = Console(file=io.StringIO(), width=79)
    console.print(browser.page(), browser.help())
    return console.file.getvalue()


def test_several_matches_are_listed_and_chosen_by_number_or_id(cli, records, tmp_path):
    listed = cli.json("replay", "all.gz")
    assert [(row["id"], row["faults"]) for row in listed] == [
        (record.plan.id, sum(record.outcome.faults)) for record in records
    ]
    assert "(forfeit, 5 faults)" in cli("replay", "all.gz")
    for choice in (2, records[1].plan.id):
        assert cli.json("replay", "all.gz", "--match", choice)["id"] == records[1].plan.id
    assert find_match(tmp_path / "all.gz", "3").tournament == HEADER


def test_pipe_gets_every_play_fault_and_score_and_no_control_code(cli, records):
    text = cli("replay", "one.jsonl")
    deals = records[0].outcome.deals
    assert all(str(play.move) in text for deal in deals for play in deal.plays)
    assert text.count("SCOPA!") == sum(play.scopa for deal in deals for play in deal.plays) > 0
    assert text.count("settebello") == len(deals)
    assert "\x1b" not in text + cli("replay", "all.gz")
    assert cli("replay", "all.gz", "--match", 2).count("! fault: illegal") == 5
    assert "wins by forfeit, 11-0" in cli("replay", "all.gz", "--match", 3)


def test_json_has_the_itemised_score_and_only_the_chosen_seats_hand(cli, records):
    data = cli.json("replay", "one.jsonl", "--seat", 2)
    for shown, deal in zip(data["deals"], records[0].outcome.deals, strict=True):
        assert shown["hands"] == [None, None, str(deal.hands[2]).split(), None]
        assert tuple(sum(side.values()) for side in shown["tally"]) == deal.points
    assert records[0].plan.seed.hex() not in json.dumps(data)


def test_mistakes_name_their_cause(cli, tmp_path):
    logged = json.loads((tmp_path / "one.jsonl").read_text())
    (tmp_path / "wrong").write_text(json.dumps(logged | {"score": [99, 0]}))
    (tmp_path / "empty").touch()
    assert "line 1: score is [99, 0]" in cli.error("replay", "wrong")
    assert "holds no match" in cli.error("replay", "empty")
    assert "from 1 to 3" in cli.error("replay", "all.gz", "--match", 4)
    assert "add --seat" in cli.error("replay", "one.jsonl", "--bot", "house/greedy")
    assert "add --match" in cli.error("replay", "all.gz", "--bot", "house/greedy", "--seat", 0)


def test_keys_move_through_plays_deals_and_faults(records):
    browser, last = browser_of(records[0]), len(records[0].outcome.deals)
    assert "play 1 of" in screen(browser, "left")
    assert "play 2 of" in screen(browser, "right", " ", "left")
    assert f"Deal 1 of {last}, score" in screen(browser, "down")
    assert f"Deal 2 of {last}, play 1 " in screen(browser, "down")
    assert "wins" in screen(browser, "end", "right")
    assert "SCOPA!" in screen(browser, "S").split("\n> ")[-1]
    assert "There is no later fault" in screen(browser, "home", "f")
    assert "! fault: illegal" in screen(browser_of(records[1]), "f")


def test_each_page_fits_the_screen_marks_the_capture_and_hides_other_hands(records):
    plain_names = replace(records[0].plan, seats=("x" * 64, "y", "名" * 64, "z"))
    browser = browser_of(replace(records[0], plan=plain_names), 1)
    for step in next(replayed_deals(records[0], {})).steps:
        page = screen(browser)
        table = page[page.index("\n\n") :]
        hidden = set(step.before.view(1).unseen) - {step.play.card}
        assert len(page.splitlines()) <= 24
        assert f"[{step.play.card}]" in table
        assert table.count("^^") == len(step.play.captured)
        assert not any(str(card) in table for card in hidden)
        everything = screen(browser, "a")
        assert all(str(card) in everything for card in hidden)
        browser.press("1")
        browser.press("right")


def test_real_terminal_is_stepped_by_arrow_keys_and_left_as_it_was(cli, monkeypatch):
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, 80))
    before = termios.tcgetattr(theirs)
    terminal = {"TERM": "xterm", "COLUMNS": "80", "LINES": "24", "PYTHONIOENCODING": "ascii"}
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    process = subprocess.Popen(
        [*ARENA, "replay", "one.jsonl"], env=os.environ | terminal, **streams
    )

    def read_until(text):
        shown = b""
        while text not in shown:
            shown += os.read(ours, 1 << 16)
        return shown

    try:
        assert b"+--+" in read_until(b"q quit")
        os.write(ours, b"\x1b[C\x1b[C")
        read_until(b"play 3 of")
        os.write(ours, b"q")
        read_until(b"\x1b[?1049l")
        assert process.wait() == 0
        assert termios.tcgetattr(theirs) == before
    finally:
        process.kill()
        os.close(ours)
        os.close(theirs)


def test_bot_that_played_the_seat_differs_nowhere_and_another_is_shown_where(cli, tmp_path):
    (tmp_path / "first.py").write_text(FIRST)
    assert "differs on 0 of" in cli("replay", "one.jsonl", "--seat", 0, "--bot", "first.py")
    assert "differs on 0 of" in cli("replay", "one.jsonl", "--seat", 1, "--bot", "house/random")
    data = cli.json("replay", "one.jsonl", "--seat", 1, "--bot", "first.py")
    assert data["differences"]
    for each in data["differences"]:
        logged = data["deals"][each["deal"] - 1]["plays"][each["play"] - 1]
        assert (logged["seat"], logged["card"]) == (1, each["logged"]["card"])
        assert each["bot"] != each["logged"]


def test_python_bot_runs_in_this_thread_with_the_clock_and_the_results(cli, records, tmp_path):
    (tmp_path / "bot.py").write_text(
        "import os, threading\n"
        "class Bot:\n"
        "    def play(self, view):\n"
        "        print('turn', os.getpid(), threading.get_ident(), *view.clock)\n"
        "        return min(view.unseen) if view.plays else 1 / 0\n"
        "    def deal_ended(self, result): print('deal', result.points)\n"
        "    def match_ended(self, result): print('match', result.score)\n"
    )
    outcome = cli.run("replay", "all.gz", "--match", 1, "--seat", 0, "--bot", "bot.py", "--json")
    said, result = outcome.err.splitlines(), records[0].outcome
    assert said[0] == f"turn {os.getpid()} {threading.get_ident()} 250 700"
    assert said[-2:] == [f"deal {result.deals[-1].points}", f"match {result.score}"]
    crash, illegal, *_ = json.loads(outcome.out)["differences"]
    assert (crash["fault"], illegal["fault"]) == ("crash", "illegal")
    assert "ZeroDivisionError" in crash["detail"]
    assert "is not in the hand" in illegal["detail"]


def test_breakpoint_stops_in_the_bot_and_quitting_ends_the_command(cli, tmp_path):
    (tmp_path / "bot.py").write_text(
        "def play(view):\n    breakpoint()\n    return view.legal[0]\n"
    )
    command = [*ARENA, "replay", "one.jsonl", "--seat", "3", "--bot", "bot.py"]
    done = subprocess.run(command, input="p view.seat * 111\nq\n", capture_output=True, text=True)
    assert (done.returncode, done.stderr.count("(Pdb)")) == (130, 2)
    assert "333" in done.stderr


def test_bot_with_its_own_process_is_started_again_after_a_crash(cli, tmp_path):
    (tmp_path / "own.py").write_text(
        "import json, sys\n"
        "print('{\"ready\": {}}', flush=True)\n"
        "for line in sys.stdin:\n"
        "    if turn := json.loads(line).get('turn'):\n"
        "        if not turn['view']['plays'] and turn['view']['score'] == [0, 0]:\n"
        "            sys.exit('gave up')\n"
        "        reply = {'id': turn['id'], **turn['view']['legal'][0]}\n"
        "        print(json.dumps({'reply': reply}), flush=True)\n"
        "print('heard', *json.loads(line))\n"
    )
    outcome = cli.run("replay", "one.jsonl", "--seat", 0, "--bot", "own.py", "--json")
    [only] = json.loads(outcome.out)["differences"]
    assert (only["deal"], only["play"], only["fault"]) == (1, 1, "crash")
    assert "gave up" in outcome.err
    assert "heard match_result" in outcome.err


@pytest.mark.parametrize(("match", "turns"), [(2, "3 turns"), (3, "0 turns")])
def test_forfeited_match_feeds_the_turns_that_there_were(cli, match, turns):
    assert turns in cli("replay", "all.gz", "--match", match, "--seat", 0, "--bot", "house/greedy")
