"""Points and tie-breaks, on cases small enough to check by eye."""

from arena.values import EntrantStatus
from arena_core.formats.standings import rank
from arena_core.referee.plan import PairingPlan
from arena_core.referee.record import MatchRecord, Outcome
from arena_core.referee.totals import PairingResult, PairingTotals
from scopone import Rules


def result(first, second, wins=(0, 0), difference=0):
    totals = PairingTotals(
        matches=4, first_wins=wins[0], second_wins=wins[1], difference=difference
    )
    return PairingResult(first, second, totals)


def standings(bots, *results, **statuses):
    return rank(dict.fromkeys(bots, EntrantStatus.ACTIVE) | statuses, results)


def order(lines):
    return " ".join(f"{line.rank}{line.bot}" for line in lines)


def board(*outcomes):
    """The totals of a board of a against b, given each match's outcome by side."""
    place = {"tournament_id": 1, "tournament": "cup", "round": 1, "pairing": 0}
    plan = PairingPlan(
        **place, entrants=("a", "b"), partner=None, duplicate=False, rules=Rules(), secret=b""
    )
    return PairingTotals.of(
        MatchRecord(plan.match(0, half, 1), o) for half, o in enumerate(outcomes)
    )


def outcome(score, winner, absent=(False, False), sent=(True, True)):
    return Outcome(score, winner, any(absent), absent, sent, ())


def test_a_win_and_a_bye_score_one_and_a_draw_a_half():
    lines = standings(
        "abcde", result("a", "b", (3, 1)), result("c", "d", (2, 2)), result("e", None)
    )
    assert {line.bot: line.points for line in lines} == {"a": 1, "b": 0, "c": 0.5, "d": 0.5, "e": 1}


def test_two_absentees_both_lose():
    lines = standings("ab", result("a", "b", (0, 0)))
    assert [(line.points, line.drawn, line.lost) for line in lines] == [(0, 0, 1)] * 2


def test_buchholz_comes_before_matches_won():
    lines = standings(
        "abcde",
        result("a", "b", (3, 1)),
        result("c", "d", (4, 0)),
        result("b", "e", (3, 1)),
    )
    assert [(line.bot, line.points, line.buchholz, line.matches_won) for line in lines[:3]] == [
        ("b", 1, 1, 4),
        ("a", 1, 1, 3),
        ("c", 1, 0, 4),
    ]


def test_matches_won_come_before_points_difference():
    lines = standings("abcd", result("a", "b", (3, 1), 30), result("c", "d", (4, 0), 4))
    assert order(lines) == "1c 2a 3b 4d"


def test_points_difference_is_the_last_tie_break():
    lines = standings("abcd", result("a", "b", (3, 1), 5), result("c", "d", (3, 1), 6))
    assert order(lines) == "1c 2a 3b 4d"


def test_entrants_level_on_everything_share_a_rank():
    lines = standings("abcd", result("a", "b", (3, 1), 5), result("c", "d", (3, 1), 5))
    assert order(lines) == "1a 1c 3b 3d"


def test_the_disqualified_are_last_and_the_withdrawn_keep_their_place():
    results = result("a", "b", (4, 0)), result("c", "d", (3, 1))
    lines = standings("abcd", *results, a=EntrantStatus.DISQUALIFIED, c=EntrantStatus.WITHDRAWN)
    assert order(lines) == "1c 2d 3b 4a"


def test_the_difference_is_capped_at_the_target_and_follows_the_swap_of_sides():
    totals = board(outcome((19, 2), 0), outcome((12, 9), 0))
    assert (totals.difference, totals.first_wins, totals.split) == (11 - 3, 1, 1)


def test_a_pairing_is_unrated_only_if_a_bot_was_sent_no_turn():
    stays_away = outcome((11, 0), 0, absent=(False, True), sent=(False, False))
    never_comes = outcome((0, 11), 1, absent=(True, False), sent=(False, False))
    leaves = outcome((0, 11), 1, absent=(True, False))
    assert not board(never_comes, stays_away).rated
    assert board(leaves, stays_away).rated
