import json
import shlex
import sys
from functools import cache
from pathlib import Path

import pytest

from arena_cli.check import engine_checks

SOURCE = Path(__file__).with_name("planted_engine.py").read_text()
CHECKS = {
    "legal": ["Legal moves"],
    "play": ["Playing a move"],
    "points": ["Scoring a deal"],
    "winner": ["Winning a match"],
    "sample": ["Samples fit the view", "Samples miss no deal"],
}
_CACHED = [
    (check, cache(lambda rule_sets, check=check: check.cases(rule_sets)))
    for check in engine_checks._CHECKS
]


@pytest.fixture(autouse=True)
def cases_made_once(monkeypatch):
    checks = [
        check._replace(cases=lambda rule_sets, made=made: made(tuple(rule_sets)))
        for check, made in _CACHED
    ]
    monkeypatch.setattr(engine_checks, "_CHECKS", checks)


def engine(*asks, right="", wrong=""):
    """The command of an engine that answers only these questions, with one error planted."""
    assert not right or SOURCE.count(right) == 1
    Path("engine.py").write_text(SOURCE.replace(right, wrong))
    return shlex.join([sys.executable, "-I", "-S", "engine.py", *asks])


def findings(arena, command, *flags):
    outcome = arena.run("check", "--engine", command, "--json", *flags)
    report = json.loads(outcome.out)
    assert (outcome.status, report["passed"]) == (1, False)
    return {each["check"]: each["finding"] for each in report["checks"] if each["finding"]}


def planted(arena, ask, right, wrong):
    """The one finding, and the question that it quotes."""
    ((check, finding),) = findings(arena, engine(ask, right=right, wrong=wrong)).items()
    assert check in CHECKS[ask]
    return finding, json.loads(finding["question"])


def test_a_right_engine_passes_what_it_supports(arena):
    said = arena("check", "--engine", engine("points", "winner"))
    assert "passes 2 of 6 checks" in said
    assert 'skip  Legal moves           it answers "unsupported"' in said


@pytest.mark.parametrize(
    ("right", "wrong", "hand", "table"),
    [
        (' or rules["figure_sums"]', "", 1, 2),
        ('rules["must_capture"] and any', "any", 2, 1),
        ("in equals] or sums", "in equals] + sums", 1, 3),
        ("-len(taken), -denari,", "-len(taken),", 1, 5),
        ("sorted(map(DECK.index, taken))", "sorted(-DECK.index(c) for c in taken)", 1, 3),
        ("if not other & first]", "if False]", 1, 4),
    ],
)
def test_a_wrong_capture_is_shown_in_the_fewest_cards(arena, right, wrong, hand, table):
    finding, question = planted(arena, "legal", right, wrong)
    assert (len(question["hand"]), len(question["table"])) == (hand, table)
    assert finding["position"].count(",") <= 1  # A named rule set, or one switch away from it.
    assert "The referee's are" in finding["problem"]


@pytest.mark.parametrize(
    ("right", "wrong", "part", "held", "table"),
    [
        ("not table and not over", "not table", "the scope", 1, 1),
        ('[position["last_capturer"] % 2]', "[seat % 2]", "side 0's pile", 1, 0),
        ("+= not table and not over", "+= 0", "the scope", 5, 1),
    ],
)
def test_a_wrong_play_is_shown_in_the_fewest_cards(arena, right, wrong, part, held, table):
    finding, question = planted(arena, "play", right, wrong)
    position = question["position"]
    assert part in finding["problem"]
    assert sum(map(len, position["hands"])) <= held
    assert len(position["table"]) == table
    assert sum(map(len, [*position["hands"], position["table"], *position["piles"]])) == 40


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("pair[side] > pair", "pair[side] >= pair"),
        (" * all(best)", ""),
        ("(16, 12,", "(16, 11,"),
        ("10, 10, 10)", "10, 10, 9)"),
    ],
)
def test_wrong_scoring_is_found(arena, right, wrong):
    finding, question = planted(arena, "points", right, wrong)
    assert question["scope"] == [0, 0]
    assert "primiera" in finding["problem"]


@pytest.mark.parametrize(
    ("right", "wrong", "position"),
    [
        (" and score[0] != score[1]", "", "target 11; score 11-11"),
        ('rules["target"]', "11", "target 1; score 0-1"),
    ],
)
def test_a_wrong_winner_is_found(arena, right, wrong, position):
    assert planted(arena, "winner", right, wrong)[0]["position"] == position


@pytest.mark.parametrize(
    ("right", "wrong", "problem"),
    [
        ("card not in barred[seat]", "True", "would have had to capture"),
        ('[rules["hand_size"]] * 4', "[9] * 4", "the four hands should hold"),
        ('+= each["scopa"]', "+= 0", "the scope"),
    ],
)
def test_a_sample_that_contradicts_the_view_is_found(arena, right, wrong, problem):
    found = findings(arena, engine("sample", right=right, wrong=wrong))
    assert problem in found["Samples fit the view"]["problem"]


def test_a_sampler_that_leaves_deals_out_is_found(arena, monkeypatch):
    monkeypatch.setattr(engine_checks, "_CHECKS", engine_checks._CHECKS[-1:])
    assert "never deals" in planted(arena, "sample", "random.shuffle(unseen)", "")[0]["problem"]


def test_rules_narrow_the_check(arena, monkeypatch):
    monkeypatch.setattr(engine_checks, "_CHECKS", engine_checks._CHECKS[3:4])
    command = engine("winner", right='rules["target"]', wrong="21")
    assert arena.json("check", "--engine", command, "--target", 21)["passed"]
    assert findings(arena, command, "--rules", "traditional")


def test_a_crash_is_shown_with_its_output_and_its_question(arena):
    command = engine("winner", right="    return None\n", wrong="    return 1 // max(score)\n")
    said = arena.run("check", "--engine", command, "--target", 11).out
    assert "it exited with status 1" in said and "ZeroDivisionError" in said
    assert 'Question: {"ask":"winner"' in said


@pytest.mark.parametrize(
    ("command", "problem"),
    [
        ("no-such-engine", "its command was not found"),
        ("""echo '{"ready": {}}'; cat""", "Its answer can't be read"),
        ("""echo '[{"card": "8D", "captured": []}]'""", "'8D' is not a card"),
        ("cat > /dev/null", "no answer within 0.2 s"),
    ],
)
def test_a_program_that_is_no_engine_fails_once(arena, command, problem):
    flags = ["--startup-ms", 200] if "within" in problem else []
    (finding,) = findings(arena, command, *flags).values()
    assert problem in finding["problem"]
    assert "one line of JSON" in finding["fix"]


@pytest.mark.parametrize("words", [[], ["greedy", "--engine", "cat"], ["--engine", " "]])
def test_check_takes_a_bot_or_an_engine(arena, words):
    assert "either a bot or rules code" in arena.error("check", *words)
