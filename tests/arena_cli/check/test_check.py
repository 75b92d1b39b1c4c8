import json
from collections import Counter

import pytest

from arena_cli.check import probe
from arena_cli.check.edge_positions import hardest_line
from scopone import RULE_SETS
from tests.arena_cli.local_bots import write

RAW_BOT = """\
import json, sys
def send(message): {send}
{ready}
for line in sys.stdin:
    message = json.loads(line)
    {on_message}
    if turn := message.get("turn"):
        reply = dict(turn["view"]["legal"][0], id=turn["id"])
        {on_turn}
        {reply}
"""
FLUSHING = "print(json.dumps(message), flush=True)"


def raw_bot(send=FLUSHING, ready="send({'ready': {}})", reply="send({'reply': reply})", **more):
    """A bot that speaks the protocol itself."""
    parts = {"on_message": "", "on_turn": "", **more}
    write("raw/bot.toml", 'runtime = "python"\nrun = "python -I -S main.py"')
    write("raw/main.py", RAW_BOT.format(send=send, ready=ready, reply=reply, **parts))
    return "raw"


def findings(arena, bot, *flags):
    """By the name of the check."""
    outcome = arena.run("check", bot, "--json", *flags)
    report = json.loads(outcome.out)
    assert (outcome.status, report["passed"]) == (1, False)
    return {each["check"]: each["finding"] for each in report["checks"] if each["finding"]}


@pytest.fixture
def short_silences(monkeypatch):
    monkeypatch.setattr(probe, "_SILENCE_S", 0.2)


def test_a_sound_bot_passes_even_if_it_prints_other_output(arena):
    said = arena("check", raw_bot(on_turn="print('thinking about a card')"))
    assert "passes all" in said
    assert "FAIL" not in said


def test_a_crash_is_explained_once_with_its_position_and_traceback(arena):
    source = """\
        def play(view):
            share = 1 / len(view.table)
            return view.legal[0]
        """
    outcome = arena.run("check", write("bot.py", source))
    assert outcome.status == 1
    assert "FAIL  An empty table" in outcome.out
    assert "table empty" in outcome.out
    assert outcome.out.count("share = 1 / len(view.table)") == 1
    assert "has 1 problem to fix" in outcome.out


def test_a_bot_that_cannot_load_shows_why_and_skips_the_rest(arena):
    outcome = arena.run("check", write("bot.py", "import nowhere\ndef play(view): ..."))
    assert outcome.status == 1
    assert "No module named 'nowhere'" in outcome.out
    assert "skip  A first turn" in outcome.out


def test_a_file_whose_play_is_misspelt_is_told_what_to_define(arena):
    bot = write("bot.py", "def paly(view): ...")
    assert "Define `play(view)`" in findings(arena, bot)["Start-up"]["fix"]
    assert "arena check" in arena.run("play", bot).err


@pytest.mark.usefixtures("short_silences")
@pytest.mark.parametrize(
    ("mistake", "check", "fix"),
    [
        ({"send": "print(json.dumps(message))"}, "Start-up", "flush=True"),
        ({"ready": ""}, "Start-up", "before reading anything"),
        ({"reply": "print(json.dumps({'reply': reply}))"}, "A first turn", "flush=True"),
        ({"reply": "print({'reply': reply}, flush=True)"}, "A first turn", "double quotes"),
        ({"reply": "print({'reply': reply}, end='', flush=True)"}, "A first turn", "newline"),
        ({"reply": "send(reply)"}, "A first turn", "Write one line"),
        ({"on_turn": "while True: __import__('time').sleep(9)"}, "A first turn", "doesn't end"),
    ],
)
def test_a_silence_is_traced_to_its_cause(arena, mistake, check, fix):
    found = findings(arena, raw_bot(**mistake), "--move-ms", 200, "--bank-ms", 0)
    assert list(found) == [check]
    assert fix in found[check]["fix"]


@pytest.mark.usefixtures("short_silences")
@pytest.mark.parametrize("loading", ["while True: pass", "__import__('time').sleep(60)"])
def test_a_slow_start_is_not_blamed_on_flushing(arena, loading):
    found = findings(arena, raw_bot(ready=loading), "--startup-ms", 600)["Start-up"]
    assert found["problem"] == 'It gave no {"ready": {}} in 0.6 s: it is slow to load.'
    assert "Numba" in found["fix"] and "flush" not in found["fix"]


def test_a_bot_that_leaves_after_one_match_is_told_to_stay(arena):
    found = findings(arena, raw_bot(on_message="if 'match_result' in message: break"))
    assert "many matches" in found["Several matches"]["fix"]


def test_each_mistake_fails_the_check_that_is_named_for_it(arena):
    mistakes = [
        "reply['id'] %= 65536",
        "del reply['captured']",
        "assert len(turn) == 5",
        "assert len(turn['view']['table']) < 10, 'too many'",
        "assert len(turn['view']['plays']) < 39, 'too late'",
    ]
    strict = "assert 'announcement' not in message"
    found = findings(arena, raw_bot(on_message=strict, on_turn="; ".join(mistakes)))
    assert "32 bits" in found["Ids"]["fix"]
    assert "pass over" in found["Unknown messages"]["fix"]
    assert "allow others" in found["Unknown fields"]["fix"]
    assert '"captured" as well' in found["A choice of captures"]["fix"]
    assert "too many" in found["A huge table"]["output"]
    assert "too late" in found["The last play"]["output"]


def test_a_bot_that_overruns_an_empty_bank_fails_the_clock(arena):
    slow = raw_bot(on_turn="__import__('time').sleep(0.03)")
    assert "move_ms" in findings(arena, slow, "--move-ms", 10)["The clock"]["fix"]


@pytest.mark.parametrize("rules", RULE_SETS.values(), ids=RULE_SETS)
def test_the_positions_are_what_their_names_say(rules):
    def position(kind):
        return hardest_line(kind, rules)[-1]

    assert not position("An empty table").table
    assert len(position("A huge table").table) >= (8 if rules.must_capture else 10)
    if not rules.take_all:
        choices = Counter(move.card for move in position("A choice of captures").legal)
        assert min(choices.values()) > 1
    last = position("The last play")
    assert last.legal[0].captured == last.table
    assert last.after(last.legal[0]).turn is None


def test_rules_limit_the_check_to_one_rule_set(arena):
    bot = raw_bot(on_turn='assert not turn["view"]["rules"]["take_all"]')
    report = arena.json("check", bot, "--rules", "traditional", "--must-capture")
    assert [each["check"] for each in report["checks"] if each["check"].startswith("Rules")] == [
        "Rules traditional, must_capture true"
    ]
