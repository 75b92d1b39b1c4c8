from itertools import combinations

import pytest

from arena_core.formats.interface import Round
from arena_core.formats.round_robin import pair_round_robin, round_robin_rounds


@pytest.mark.parametrize("entrants", range(2, 14))
def test_everyone_meets_everyone_once(entrants):
    starters = list(range(100, 100 - entrants, -1))
    numbers = range(1, round_robin_rounds(entrants) + 1)
    rounds = [pair_round_robin(starters, starters, number) for number in numbers]
    for paired in rounds:
        seated = [*paired.byes, *(entrant for pair in paired.pairs for entrant in pair)]
        assert sorted(seated) == sorted(starters)
    assert sorted(pair for r in rounds for pair in r.pairs) == sorted(combinations(starters, 2))
    assert sorted(alone for r in rounds for alone in r.byes) == sorted(starters) * (entrants % 2)
    assert rounds[-1].pairs[0] == (100, 99)


def test_a_withdrawal_gives_a_bye_and_moves_no_other_pairing():
    assert pair_round_robin(range(6), range(6), 1) == Round(((0, 5), (1, 4), (2, 3)), ())
    assert pair_round_robin(range(6), {0, 1, 2, 3, 5}, 1) == Round(((0, 5), (2, 3)), (1,))
    assert pair_round_robin(range(6), {0, 2, 3, 5}, 1) == Round(((0, 5), (2, 3)), ())


def test_a_field_of_one_or_none_has_no_pairings():
    assert pair_round_robin([], [], 1) == Round((), ())
    assert pair_round_robin([4, 5], [], 1) == Round((), ())
    assert pair_round_robin([4], [4], 1) == Round((), (4,))


def test_the_schedule_starts_again_after_its_last_round():
    assert pair_round_robin(range(6), range(6), 7) == pair_round_robin(range(6), range(6), 2)


def test_round_zero_is_refused():
    with pytest.raises(ValueError, match="numbered from 1"):
        pair_round_robin([1, 2], [1, 2], 0)
