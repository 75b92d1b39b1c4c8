"""`arena review`, and `arena replay --review`."""

import io
import json
import shlex
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from rich.console import Console

from arena_cli.commands import review as review_command
from arena_cli.replay import move_review
from arena_cli.replay.review_totals import LogReview, bots_named
from arena_cli.replay.screen import ReplayCursor
from arena_cli.replay.steps import Replay, replayed_deals
from arena_core.match_log.lines import match_line
from arena_core.seats.vacant import VacantSeat
from tests.arena_cli.replay.test_replay import played, screen
from tests.arena_core.viewer.test_data import NAMES, record

ODD = "b/[red]\x1b[2J"
FIRST, SECOND = record("traditional", seed=1), record(names=(NAMES[0], ODD), seed=2)


@pytest.fixture(autouse=True)
def _log(arena, monkeypatch):
    """Two matches that share an id, as when logs are joined."""
    Path("my log").write_bytes(match_line(FIRST) + match_line(SECOND))
    monkeypatch.setattr(move_review, "_PLAYOUTS", 0)
    monkeypatch.setattr(move_review, "_SOLUTIONS", 0)
    monkeypatch.setattr(move_review, "_LEAST_SAMPLES", 30)


def test_the_totals_and_the_worst_moves_are_those_of_the_replays(arena):
    report = arena.json("review", "my log")
    reviews = {bot["bot"]: [] for bot in report["bots"]}
    for number in (1, 2):
        match = arena.json("replay", "my log", "--match", number, "--review")
        for play in (play for deal in match["deals"] for play in deal["plays"]):
            if review := play.get("review"):
                assert len(review["moves"]) > 1 and not play["fault"]
                reviews[match["seats"][play["seat"]]].append(review)
    for bot in report["bots"]:
        losses = [review["loss"] for review in reviews[bot["bot"]]]
        assert bot["decisions"] == len(losses)
        assert bot["loss"] == pytest.approx(sum(losses) / len(losses), abs=1e-3)
        assert bot["loss"] == pytest.approx(sum(bot["kinds"].values()), abs=1e-3)
    marked = [each["loss"] for of in reviews.values() for each in of if each["mistake"]]
    assert [each["loss"] for each in report["worst"]] == sorted(marked, reverse=True)[:10]


def test_the_command_beside_a_mistake_shows_it(arena):
    said = arena("review", "my log", "--bot", ODD)
    assert "\x1b" not in said and "[red]" in said and NAMES[0] not in said
    worst = arena.json("review", "my log", "--bot", ODD)["worst"][0]
    assert worst["replay"] in said
    page = arena(*shlex.split(worst["replay"])[1:])
    assert f"Deal {worst['deal']} of" in page and f"play {worst['play']} of" in page
    assert f"? loses {worst['loss']:.1f}" in page and f"Better: {worst['better']['card']}" in page


def test_the_hidden_hands_change_nothing():
    def first_review(hands):
        deal = FIRST.outcome.deals[0]
        deal = replace(deal, hands=hands, plays=deal.plays[:1], ms=deal.ms[:1])
        match = replace(FIRST, outcome=replace(FIRST.outcome, deals=(deal,)))
        return next(replayed_deals(match, {}, [0])).steps[0].review

    own, *others = FIRST.outcome.deals[0].hands
    assert first_review((own, *others)) == first_review((own, *others[1:], others[0])) is not None


def test_stepping_finds_mistakes_fits_the_screen_and_keeps_a_seats_view():
    replay = Replay(FIRST, tuple(replayed_deals(FIRST, {}, range(4))), None, None, reviewed=True)
    cursor = ReplayCursor(replay, replay.steps[0])
    for step in [step for step in replay.steps[1:] if step.is_mistake][:8]:
        page = screen(cursor, "a", "m")
        assert f"play {step.number} of" in page and "? loses" in page and "worth: " in page
        assert len(page.splitlines()) <= 24 or len(step.before.table) > 10
        assert "worth" not in screen(cursor, str((step.play.seat + 1) % 4))


def test_a_seats_replay_reviews_that_seat_alone(arena):
    words = ("replay", "my log", "--match", 2, "--review", "--seat", 1)
    plays = [play for deal in arena.json(*words)["deals"] for play in deal["plays"]]
    assert {play["seat"] for play in plays if "review" in play} == {1}
    marked = sum(play["review"]["mistake"] for play in plays if "review" in play)
    assert arena(*words).count("? loses") == marked > 0


def test_a_match_with_no_moves_has_an_empty_review(arena):
    Path("absent").write_bytes(match_line(played(2, lambda _: VacantSeat("away"))))
    assert "No move is a clear mistake" in arena("review", "absent")
    assert [bot["decisions"] for bot in arena.json("review", "absent")["bots"]] == [0, 0]


def test_ctrl_c_reports_the_matches_done(arena, monkeypatch):
    add = LogReview.add

    def interrupted(self, found):
        if found.number == 2:
            raise KeyboardInterrupt
        add(self, found)

    monkeypatch.setattr(LogReview, "add", interrupted)
    outcome = arena.run("review", "my log", "--json")
    assert (outcome.status, json.loads(outcome.out)["matches"]) == (130, 1)
    assert "Stopped after 1 of 2 matches" in outcome.err


def test_a_terminal_gets_a_progress_bar(arena, monkeypatch):
    terminal = Console(file=io.StringIO(), force_terminal=True, force_interactive=True, _environ={})
    monkeypatch.setattr(review_command, "errors", terminal)
    arena("review", "my log", "--bot", ODD)
    assert "1/1 matches" in terminal.file.getvalue()


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("a/x@1", ["a/x@1"]),
        ("A/X", ["a/x@1", "a/x@2"]),
        ("x@2", ["a/x@2"]),
        ("mine/", ["mine (A)", "mine (B)"]),
        ("mine (b)", ["mine (B)"]),
    ],
)
def test_a_bot_can_be_named_without_its_team_or_version(typed, meant):
    assert bots_named(typed, ["a/x@1", "a/x@2", "mine (A)", "mine (B)"]) == meant


@pytest.mark.parametrize(
    ("words", "advice"),
    [
        ("review 'my log' --bot nobody", NAMES[1]),
        ("replay 'my log' --review", "add --match"),
        ("replay 'my log' --match 1 --deal 99", "no deal 99"),
        ("replay 'my log' --match 1 --play 37", "deal 1 has 36 plays"),
        ("replay 'my log' --match 1 --play 3 --json", "leave out --deal"),
    ],
)
def test_what_cannot_be_shown_is_refused(arena, words, advice):
    assert advice in arena.error(*shlex.split(words))


@pytest.mark.parametrize("words", [["review"], ["replay", "--match", 1, "--review"]])
def test_without_numba_it_says_what_to_install(arena, monkeypatch, words):
    monkeypatch.setitem(sys.modules, "numba", None)
    assert "[fast]'" in arena.error(*words, "my log")
    assert "Deal 1" in arena("replay", "my log", "--match", 1)
