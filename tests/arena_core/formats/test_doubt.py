"""What standings say of their own doubt, and what `verify` makes of that."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from arena.values import EntrantStatus, Settings, TournamentState
from arena_core.formats.doubt import with_doubt
from arena_core.formats.standings import rank
from arena_core.formats.verdict import is_settled, prize_verdict
from arena_core.match_log.validation import InconsistentLogError
from arena_core.referee.totals import PairingResult, PairingTotals
from arena_core.verify.stated_doubt import check_doubt, without_doubt


def boards(first, second, swept, split, lost):
    totals = PairingTotals(
        matches=2 * (swept + split + lost),
        split=split,
        first_wins=2 * swept + split,
        second_wins=2 * lost + split,
        first_sweeps=swept,
        second_sweeps=lost,
    )
    return PairingResult(first, second, totals)


def stated(results, **statuses):
    bots = {bot for each in results for bot in (each.first, each.second) if bot}
    field = dict.fromkeys(sorted(bots), EntrantStatus.ACTIVE) | statuses
    return with_doubt(rank(field, results), results)


def verdict(lines, state=TournamentState.FINISHED, practice=False):
    cup = SimpleNamespace(name="cup", state=state, practice=practice, settings=Settings())
    return prize_verdict(cup, lines)


CLOSE = [boards("a", "b", 3, 5, 2), boards("a", "c", 28, 2, 0), boards("b", "c", 28, 2, 0)]
CLEAR = [boards("a", "b", 20, 8, 2), boards("b", "c", 20, 8, 2), boards("a", "c", 28, 2, 0)]


def test_a_narrow_win_is_too_close_to_call():
    a, b, _ = lines = stated(CLOSE)
    assert 0.5 < a.chance_best < 0.8 and a.chance_best + b.chance_best == pytest.approx(1)
    assert [(s.rank_low, s.rank_high) for s in lines] == [(1, 2), (1, 2), (3, 3)]
    assert [is_settled(s) for s in lines] == [False, False, True]
    assert verdict(lines).words == "First and second places are too close to call."
    assert verdict(lines).favourites == [a, b]


def test_a_clear_result_needs_no_play_off():
    found = verdict(stated(CLEAR))
    assert found.words == "a is the best (>99% sure). Second place is clear too."
    assert not found.play_off and not found.favourites


def test_a_leader_on_points_gets_no_medal_when_the_matches_favour_another():
    byes = [PairingResult("b", None, PairingTotals())] * 2
    lines = stated([CLEAR[0], *byes])
    assert lines[0].bot == "b" and not any(map(is_settled, lines))
    assert verdict(lines).words.startswith("a is the best (>99% sure), though not ranked first.")


def test_only_a_finished_tournament_is_offered_a_play_off():
    lines = stated(CLOSE)
    assert "--places 2 --qualify-from cup --qualify-top 2 " in verdict(lines).play_off[0]
    assert "still too close" in verdict(lines, TournamentState.RUNNING).words
    assert not verdict(lines, TournamentState.RUNNING).play_off
    assert not verdict(lines, TournamentState.CANCELLED).play_off
    assert not verdict(lines, practice=True).play_off


def test_the_disqualified_and_those_who_never_came_take_no_place():
    forfeit = PairingResult("c", "d", PairingTotals(matches=2, first_wins=2, second_absent=2))
    lines = stated([*CLEAR, forfeit], a=EntrantStatus.DISQUALIFIED)
    assert {s.bot: s.rank_high for s in lines} == {"a": None, "b": 1, "c": 2, "d": None}
    assert verdict(stated([forfeit])) is None


def test_verify_accepts_other_draws_from_the_same_posterior(monkeypatch):
    ring = [boards(f"{n}", f"{(n + 1) % 12}", n % 3, 2, 1) for n in range(12)]
    lines, seeded = stated(ring), np.random.default_rng
    for seed in range(1, 11):
        monkeypatch.setattr(np.random, "default_rng", lambda _, seed=seed: seeded(seed))
        assert stated(ring) != lines
        check_doubt(lines, ring)


@pytest.mark.parametrize(
    "claim",
    [{"chance_best": 0.9}, {"chance_best": float("nan")}, {"rank_high": 1}, {"rank_low": 2}],
)
def test_verify_refuses_a_doubt_that_the_matches_do_not_give(claim):
    first, *others = stated(CLOSE)
    with pytest.raises(InconsistentLogError, match=rf"standings\[0\]\.{next(iter(claim))} is"):
        check_doubt([replace(first, **claim), *others], CLOSE)
    with pytest.raises(InconsistentLogError, match="is missing"):
        check_doubt([without_doubt(first), *others], CLOSE)
