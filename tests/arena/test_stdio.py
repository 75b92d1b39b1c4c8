import dataclasses
import json
import pickle
import subprocess
import sys
from random import Random

import pytest
from google.protobuf.json_format import MessageToDict

from arena.json_views import read_view
from arena.v1 import play_pb2
from arena_server.remote.wire import WireEncoder
from scopone import RULE_SETS, Clock, Deal, Rules


def turns(rules):
    """Each view of a random deal, with its turn as the proto spells it in JSON."""
    rng, deal = Random(1), Deal.shuffled(1, 2, rules, (4, 7))
    encoders = [WireEncoder("m", seat) for seat in range(4)]
    while deal.turn is not None:
        view = deal.view(deal.turn, Clock(250, 900))
        frame = play_pb2.PlayResponse.FromString(encoders[deal.turn].turn(1, view.clock, view))
        yield view, as_json(frame.messages[0].turn)
        deal = deal.after(rng.choice(deal.legal))


def as_json(message):
    return MessageToDict(
        message, always_print_fields_with_no_presence=True, preserving_proto_field_name=True
    )


VIEW, TURN = list(turns(Rules()))[5]
FIRST = {"id": 1, **TURN["view"]["legal"][0]}


@pytest.fixture
def run(tmp_path):
    """Gives a bot these messages; returns its replies, its stderr and its exit status."""

    def run(source, *messages):
        (tmp_path / "bot.py").write_text(source)
        lines = [each if isinstance(each, str) else json.dumps(each) for each in messages]
        done = subprocess.run(
            [sys.executable, "-m", "arena.stdio", "bot.py"],
            input="".join(f"{line}\n" for line in lines),
            capture_output=True,
            text=True,
            cwd=tmp_path,
        )
        said = [json.loads(line) for line in done.stdout.splitlines()]
        assert said[:1] in ([], [{"ready": {}}])
        return [each["reply"] for each in said[1:]] if said else None, done.stderr, done.returncode

    return run


@pytest.mark.parametrize("rules", RULE_SETS.values(), ids=RULE_SETS)
def test_a_bot_sees_the_view_that_the_referee_made(rules):
    for view, turn in turns(rules):
        assert read_view(turn) == view


def test_a_view_is_an_ordinary_value_that_decodes_only_what_is_read():
    assert pickle.loads(pickle.dumps(read_view(TURN))) == VIEW
    assert dataclasses.replace(read_view(TURN), seat=1) == dataclasses.replace(VIEW, seat=1)
    assert read_view(TURN | {"view": TURN["view"] | {"plays": None}}).legal == VIEW.legal


def test_a_bot_may_print_and_read_in_any_way(run):
    source = """
import ctypes, os, subprocess, sys
print("at import")
def play(view):
    print("no newline", end="")
    os.write(1, b"descriptor")
    ctypes.CDLL(None).puts(b"from C")
    subprocess.run("echo child; cat", shell=True)
    assert sys.stdin.read() == ""
    return view.legal[0]
"""
    replies, output, status = run(source, *[{"turn": TURN}] * 20)
    assert (replies, status) == ([FIRST] * 20, 0)
    for text in ["at import", "no newline", "descriptor", "from C", "child"]:
        assert text in output
    assert "match_id" not in output


def test_neither_grpc_nor_protobuf_is_loaded(run):
    source = "import sys\nprint(*sys.modules)\nplay = lambda view: view.legal[0].card"
    replies, output, _ = run(source, {"turn": TURN})
    assert replies == [{"id": 1, "card": FIRST["card"]}]
    assert "scopone" in output and "grpc" not in output and "protobuf" not in output


def test_an_exception_is_shown_and_answered_and_play_goes_on(run):
    source = 'def play(view):\n    raise ValueError("no \\"good\\"\\nmove")'
    replies, output, status = run(source, {"turn": TURN}, {"turn": TURN | {"id": 2}})
    assert replies == [{"id": n, "error": 'ValueError: no "good"\nmove'} for n in (1, 2)]
    assert 'bot.py", line 2, in play' in output and status == 0


@pytest.mark.parametrize(
    ("source", "cause"),
    [("import no_such_module", "No module named 'no_such_module'"), ("x = 1", "has no bot")],
)
def test_a_bot_that_cannot_load_says_why_and_is_never_ready(run, source, cause):
    replies, output, status = run(source)
    assert (replies, status) == (None, 1) and cause in output


def test_a_class_hears_its_news_and_unknown_messages_are_ignored(run):
    source = """
class Bot:
    def __init__(self): print("new")
    def play(self, view): return view.legal[0]
    def deal_ended(self, result): print("deal", result.tally[1].scope, len(result.plays))
    def faulted(self, fault): print("fault", fault.kind)
    def match_ended(self, result): print("match", result.winner)
"""
    seat, pair = {"match_id": "m", "seat": VIEW.seat}, [0, 2]
    deal = play_pb2.DealResult(
        **seat, points=pair, score=pair, tally=[{}, {"scope": 2}], plays=TURN["view"]["plays"]
    )
    replies, output, _ = run(
        source,
        {"turn": TURN | {"weather": "fine"}},
        {"gossip": [1]},
        "",
        {"fault": as_json(play_pb2.Fault(**seat, kind="timeout"))},
        {"deal_result": as_json(deal)},
        {"match_result": as_json(play_pb2.MatchResult(**seat, score=pair)) | {"winner": None}},
        {"turn": TURN},
    )
    assert replies == [FIRST] * 2
    assert output.splitlines() == ["new", "fault timeout", "deal 2 5", "match None", "new"]


def test_a_batch_bot_plays_one_view_at_a_time(run):
    source = "play_batch = lambda views: [view.legal[0] for view in views]"
    assert run(source, {"turn": TURN})[0] == [FIRST]


def test_a_line_that_is_not_json_is_named(run):
    _, output, status = run("play = lambda view: view.legal[0]", "hello")
    assert status == 1 and "one JSON object, not 'hello'" in output
