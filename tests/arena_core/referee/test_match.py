"""The referee against scripted seats."""

import asyncio
import json

import pytest

from arena_core.match_log.lines import match_data
from arena_core.referee.clock import RefereeClock
from arena_core.referee.job import play_job
from arena_core.referee.match import Match
from arena_core.referee.plan import MatchPlan, PairingPlan, Timing
from arena_core.referee.seat import Answer, FaultKind
from scopone import Rules, card, cards
from tests.support.paths import ROOT

CASES = json.loads((ROOT / "tests/data/rule_cases.json").read_text())


class Scripted:
    def __init__(self, answer=None, start_failure=None):
        self.answer = answer or (lambda view: Answer(0, 0, *view.legal[-1]))
        self.start_failure, self.views, self.notices, self.left = start_failure, [], [], False

    async def join_match(self, match_id, bot_seed):
        return self.start_failure

    async def ask(self, view):
        self.views.append(view)
        return self.answer(view)

    def tell(self, notice):
        self.notices.append(notice)

    async def leave(self):
        self.left = True


def play(seats, rules=None, seed=bytes(32), timing=None):
    place = {"round": 1, "pairing": 0, "board": 0, "half": 0, "attempt": 1, "duplicate": False}
    names = {"id": "m", "tournament": "cup", "entrants": ("a", "b"), "seats": ("a", "b") * 2}
    plan = MatchPlan(**place, **names, rules=rules or Rules(), seed=seed)
    return asyncio.run(Match(plan, seats, timing or Timing(1000, 5000), RefereeClock()).play())


def pairing(duplicate, partner=None):
    return PairingPlan(
        tournament_id=1,
        tournament="cup",
        round=2,
        pairing=3,
        entrants=("a", "b"),
        partner=partner,
        duplicate=duplicate,
        rules=Rules(target=1),
        secret=b"secret",
    )


@pytest.mark.parametrize("case", CASES["matches"], ids=lambda case: case["why"])
def test_recorded_match_is_logged_as_recorded(case):
    script = (each for deal in case["deals"] for each in deal["plays"])

    def answer(view):
        recorded = next(script)
        return Answer(0, 0, card(recorded["card"]), cards(recorded["captured"]))

    record = play([Scripted(answer)] * 4, Rules(**case["rules"]), bytes.fromhex(case["seed"]))
    logged = match_data(record)
    for deal in logged["deals"]:
        for each in deal["plays"]:
            assert (each.pop("ms"), each.pop("fault")) == (0, "")
            assert (each.pop("wall_ms"), each.pop("excused_ms")) == (0, 0)
    assert {key: logged[key] for key in case if key != "why"} | {"why": case["why"]} == case


def test_time_beyond_the_move_comes_out_of_that_seats_bank_for_the_match():
    slow, partner = Scripted(lambda view: Answer(0, 1300, *view.legal[0])), Scripted()
    play([slow, Scripted(), partner, Scripted()])
    assert [view.clock.bank_ms for view in slow.views[:11]] == list(range(5000, 1999, -300))
    assert {view.clock for view in partner.views} == {(1000, 5000)}


def test_timeout_empties_the_bank_and_the_first_legal_move_is_played():
    def once(view):
        if view.plays or view.score != (0, 0):
            return Answer(0, 0, *view.legal[-1])
        return Answer(0, 6000, fault=FaultKind.TIMEOUT)

    seat = Scripted(once)
    outcome = play([seat, Scripted(), Scripted(), Scripted()]).outcome
    assert outcome.deals[0].plays[0].move == seat.views[0].legal[0]
    assert outcome.deals[0].faults == {0: "timeout"}
    assert seat.views[1].clock == (1000, 0)
    assert not outcome.forfeit


def test_two_faults_of_each_partner_forfeit_nothing():
    def twice():
        faults = iter([Answer(0, 0, fault=FaultKind.CRASH)] * 2)
        return Scripted(lambda view: next(faults, Answer(0, 0, *view.legal[0])))

    outcome = play([twice(), Scripted(), twice(), Scripted()]).outcome
    assert (outcome.faults, outcome.forfeit) == ((4, 0), False)


def test_third_fault_forfeits_nil_against_the_target():
    broken = Scripted(lambda view: Answer(0, 0, fault=FaultKind.CRASH))
    outcome = play([Scripted(), broken, Scripted(), Scripted()]).outcome
    assert (outcome.score, outcome.winner, outcome.forfeit) == ((11, 0), 0, True)
    assert list(outcome.deals[0].faults) == [1, 5, 9]
    assert len(outcome.deals[0].plays) == 10


def test_forfeit_keeps_the_opponents_points_when_they_are_past_the_target():
    def at_the_end(view):
        if len(view.hand) <= 3:
            return Answer(0, 0, fault=FaultKind.CRASH)
        return Answer(0, 0, *view.legal[0])

    seats = [Scripted(), Scripted(), Scripted(), Scripted(at_the_end)]
    outcome = play(seats, Rules(target=1), seed=b"2" * 32).outcome
    assert outcome.deals[0].points[0] > 1
    assert outcome.score == (outcome.deals[0].points[0], 0)


def test_nobody_wins_when_both_sides_are_absent():
    outcome = play([Scripted(start_failure="away") for _ in range(4)]).outcome
    assert (outcome.score, outcome.winner, outcome.deals) == ((0, 0), None, ())


@pytest.mark.parametrize("duplicate", [True, False])
def test_job_swaps_sides_with_new_seats_and_repeats_the_cards_only_if_duplicate(duplicate):
    made = []

    def make_seat(bot, number):
        assert all(seat.left for _, seat in made[: len(made) // 4 * 4])
        made.append((bot, Scripted()))
        return made[-1][1]

    job = pairing(duplicate, "house/x").job(range(2), 1, Timing(1000, 0))
    records = asyncio.run(play_job(job, make_seat, RefereeClock()))
    assert " ".join(bot for bot, _ in made) == "a b house/x house/x b a house/x house/x"
    assert len({record.outcome.deals[0].hands for record in records}) == (2 if duplicate else 4)


def test_seed_is_the_published_hmac():
    # printf 2:3:4:1:5 | openssl dgst -sha256 -hmac secret
    assert pairing(False).match(4, 1, 5).seed.hex() == (
        "fcb1ca29676ac3a5531248051ef2fc25c9c38b2aa65c17e5e0a0a8d398c76d6d"
    )
