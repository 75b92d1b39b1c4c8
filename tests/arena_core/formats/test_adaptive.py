from collections import Counter
from dataclasses import replace
from itertools import combinations
from random import Random

import pytest

from arena.values import EntrantStatus, Format, Settings
from arena_core.formats.adaptive import Adaptive
from arena_core.formats.interface import PairingRuleError, Round, RoundInput
from arena_core.referee.totals import PairingResult, PairingTotals

ADAPTIVE = Adaptive()


def start(bots, tables=1, **fields):
    settings = Settings(format=Format.ADAPTIVE, **fields)
    ids = {bot: 100 - number for number, bot in enumerate(bots)}
    rounds = ADAPTIVE.length(settings, len(ids))
    return RoundInput(settings, 1, rounds, ids, frozenset(ids), (), tables=tables)


def totals(wins_by_board):
    matches, won, boards = 2 * len(wins_by_board), sum(wins_by_board), Counter(wins_by_board)
    return PairingTotals(matches, 0, boards[1], won, matches - won, boards[2], boards[0])


def play(elo, *, seed=0, **fields):
    """The state at the end, each round, and the reason for ending."""
    before, rounds, random = start(elo, **fields), [], Random(seed)
    names = {number: bot for bot, number in before.ids.items()}
    while not (paired := ADAPTIVE.pair(before)[0]).ending:
        ADAPTIVE.check_round(before, paired)
        rounds.append([(names[a], names[b]) for a, b in paired.pairs])
        results = list(before.results)
        for a, b in rounds[-1]:
            chance = 1 / (1 + 10 ** ((elo[b] - elo[a]) / 400))
            wins = [sum(random.random() < chance for _ in "12") for _ in range(5)]
            results.append(PairingResult(a, b, totals(wins)))
        length = ADAPTIVE.revised_length(before, paired)
        before = replace(before, round=before.round + 1, rounds=length, results=results)
    ADAPTIVE.check_ending(before)
    return before, rounds, paired.ending


def ranked(before, **statuses):
    return ADAPTIVE.rank(dict.fromkeys(before.ids, EntrantStatus.ACTIVE) | statuses, before.results)


@pytest.mark.parametrize("size", [2, 3, 4, 7, 10])
@pytest.mark.parametrize("minimum", [1, 2, 3, 6, 11])
def test_the_first_round_gives_everyone_the_minimum_against_varied_opponents(size, minimum):
    before = start(map(str, range(size)), matches=1000, boards=1, min_matches=2 * minimum)
    paired, _ = ADAPTIVE.pair(before)
    ADAPTIVE.check_round(before, paired)
    assert len(paired.pairs) == (size * minimum + 1) // 2


def test_the_budget_goes_to_the_contenders_and_is_spent_exactly():
    elo = {"a": 400, "b": 400} | dict.fromkeys("cdefgh", 0)
    end, rounds, why = play(elo, matches=809, confidence=1)
    assert Counter(frozenset(p) for each in rounds[1:] for p in each)[frozenset("ab")] > 45
    assert (len(end.results), end.rounds) == (80, len(rounds))
    assert why.startswith("the budget of 800 matches was spent, with a chance of ")


def test_it_stops_once_first_place_is_settled():
    end, _, why = play({"a": 0, "b": 300, "c": 0, "d": -50}, matches=2000)
    played = 10 * len(end.results)
    assert why == f"first place was settled with 95% confidence, after {played} of 2,000 matches"
    assert ranked(end)[0].bot == "b"


def test_it_plays_on_for_the_lower_places():
    elo = {"a": 900, "b": 300, "c": 230, "d": -200, "e": -200}
    end, rounds, why = play(elo, matches=5000, places=3)
    assert why.startswith("the top 3 places were settled")
    assert [line.bot for line in ranked(end)[:3]] == ["a", "b", "c"]
    assert Counter(frozenset(p) for r in rounds for p in r).most_common(1)[0][0] == {"b", "c"}


def test_a_runaway_leader_and_more_places_than_entrants_still_get_pairings():
    end, _, _ = play({"a": 2000, "b": 0}, matches=400, places=5, confidence=1)
    assert len(end.results) == 40


def test_copies_of_a_deterministic_bot_are_never_settled_and_share_a_rank():
    splits = [PairingResult("a", "b", totals([1] * 5))] * 99
    before = replace(start("ab", matches=1000), round=9, results=splits)
    assert len(ADAPTIVE.pair(before)[0].pairs) == 1
    assert [(line.rank, line.elo) for line in ranked(before)] == [(1, 1500), (1, 1500)]


@pytest.mark.parametrize(("tables", "batch"), [(1, 4), (3, 6), (8, 8), (500, 16)])
def test_a_batch_fills_the_tables_but_leaves_room_to_learn(tables, batch):
    _, rounds, _ = play(dict.fromkeys("abcd", 0), matches=1000, confidence=1, tables=tables)
    assert {len(each) for each in rounds[1:-1]} == {batch}
    settings = start("abcd", matches=1000).settings
    assert ADAPTIVE.likely_pairings(settings, 4, tables) == list(map(len, rounds))


def test_a_leader_who_leaves_ranks_below_those_who_stay():
    end, _, _ = play({"a": 800, "b": 400, "c": 0, "d": -400}, matches=200)
    lines = ranked(end, a=EntrantStatus.DISQUALIFIED, b=EntrantStatus.WITHDRAWN)
    assert [line.bot for line in lines] == ["c", "d", "b", "a"]


def test_nothing_is_settled_before_a_late_entrant_has_its_minimum():
    end, _, _ = play({"a": 900, "b": 0, "c": 0}, matches=1000)
    late = replace(end, ids={**end.ids, "new": 1}, active=end.active | {"new"})
    paired, _ = ADAPTIVE.pair(late)
    assert len({pair for pair in paired.pairs if pair[0] == 1}) >= 2
    assert (ranked(late)[-1].bot, ranked(late)[-1].elo) == ("new", None)
    with pytest.raises(PairingRuleError, match="new had not played its minimum"):
        ADAPTIVE.check_ending(late)


@pytest.mark.parametrize(
    ("pairs", "byes", "error"),
    [
        ([(100, 99), (99, 98), (98, 100)], [97], "has a bye"),
        ([(100, 99), (99, 98), (98, 100)], [], "d has 0 of its minimum of 2"),
        ([(100, 99), (98, 97)] * 2, [], "a meets an opponent again"),
        ([(100, 100)], [], "meets itself"),
        (list(combinations(range(97, 101), 2)), [], "to 60, and the budget is 50"),
    ],
)
def test_a_round_that_breaks_an_exact_rule_is_refused(pairs, byes, error):
    with pytest.raises(PairingRuleError, match=error):
        ADAPTIVE.check_round(start("abcd", matches=50), Round(tuple(pairs), tuple(byes)))


def test_an_early_end_without_a_verdict_is_refused():
    end, _, _ = play(dict.fromkeys("abcd", 0), matches=40, confidence=1)
    with pytest.raises(PairingRuleError, match="not settled"):
        ADAPTIVE.check_ending(replace(end, settings=start("abcd", matches=400).settings))


def test_a_logged_rating_may_differ_by_rounding_but_no_more():
    end, _, _ = play({"a": 300, "b": 0, "c": -300}, matches=100)
    lines = ranked(end)
    for shift, allowed in (0.3, True), (3, False):
        logged = [replace(line, elo=line.elo + shift) for line in lines]
        assert (ADAPTIVE.allow_for_rounding(lines, logged) == logged) is allowed
