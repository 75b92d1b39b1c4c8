from random import Random

import pytest

from arena.settings import make_settings
from arena.values import EntrantStatus
from arena_core.formats.interface import PairingRuleError, Round, RoundInput
from arena_core.formats.knockout import Knockout
from arena_core.referee.totals import PairingResult, PairingTotals

KNOCKOUT = Knockout()


class Cup:
    """Entrants are named for their seeds, which are also their ids."""

    def __init__(self, entrants, **fields):
        self.settings = make_settings(format="knockout", **fields)
        self.statuses = dict.fromkeys(map(str, range(1, entrants + 1)), EntrantStatus.ACTIVE)
        self.rounds, self.results = [], []

    @property
    def before(self):
        ids = {bot: int(bot) for bot in self.statuses}
        active = frozenset(bot for bot in ids if self.statuses[bot] is EntrantStatus.ACTIVE)
        length = KNOCKOUT.length(self.settings, len(ids))
        return RoundInput(self.settings, len(self.rounds) + 1, length, ids, active, self.results)

    def play(self, wins=lambda: (2, 0)):
        paired, _ = KNOCKOUT.pair(self.before)
        KNOCKOUT.check_round(self.before, paired)
        self.rounds.append(paired)
        self.results += [PairingResult(str(each), None, PairingTotals()) for each in paired.byes]
        for first, second in paired.pairs:
            won, lost = wins()
            totals = PairingTotals(matches=won + lost, first_wins=won, second_wins=lost)
            self.results.append(PairingResult(str(first), str(second), totals))
        return paired

    def finish(self, *wins):
        while not KNOCKOUT.is_over(self.before):
            self.play(*wins)
        return [(line.rank, int(line.bot)) for line in KNOCKOUT.rank(self.statuses, self.results)]


def test_the_best_seeds_get_the_byes_and_meet_last():
    cup = Cup(6)
    assert cup.finish() == [(1, 1), (2, 2), (3, 3), (3, 4), (5, 5), (5, 6)]
    assert cup.rounds == [
        Round(((4, 5), (3, 6)), (1, 2)),
        Round(((1, 4), (2, 3)), ()),
        Round(((1, 2),), ()),
    ]


def test_the_third_place_tie_comes_before_the_final_and_decides_the_rank():
    cup = Cup(4, third_place=True)
    cup.play()
    assert cup.finish(lambda: (0, 2)) == [(1, 2), (2, 1), (3, 4), (4, 3)]
    assert cup.rounds[-1].pairs == ((3, 4), (1, 2))


@pytest.mark.parametrize("wins", [(1, 1), (0, 0)])
def test_the_better_seed_wins_a_level_tie(wins):
    assert Cup(4).finish(lambda: wins)[:2] == [(1, 1), (2, 2)]


def test_one_who_leaves_gives_a_walkover_and_cannot_come_back_after_it():
    cup = Cup(8)
    cup.play()
    cup.statuses["1"] = EntrantStatus.WITHDRAWN
    assert cup.play() == Round(((2, 3),), (4,))
    cup.statuses["1"] = EntrantStatus.ACTIVE
    assert cup.play() == Round(((2, 4),), ())


def test_a_disqualified_winner_goes_last():
    cup = Cup(4)
    cup.finish()
    cup.statuses["1"] = EntrantStatus.DISQUALIFIED
    assert cup.finish() == [(1, 2), (2, 3), (2, 4), (4, 1)]


@pytest.mark.parametrize("third_place", [False, True])
def test_any_field_plays_its_planned_matches_and_leaves_one_unbeaten(third_place):
    random = Random(1)
    for entrants in range(2, 35):
        cup = Cup(entrants, third_place=third_place, boards=2, more_boards=3)
        ranks = cup.finish(lambda: random.choice([(2, 0), (0, 2)]))
        assert len(cup.rounds) == cup.before.rounds
        played = sum(len(each.pairs) * 2 * (2 + 3 * n) for n, each in enumerate(cup.rounds))
        assert played == KNOCKOUT.planned_matches(cup.settings, 0, len(cup.rounds), entrants)
        losers = {r.first if r.totals.second_wins else r.second for r in cup.results}
        assert cup.statuses.keys() - losers == {str(ranks[0][1])}
        assert [rank for rank, _ in ranks[:2]] == [1, 2]


@pytest.mark.parametrize("pairs", [((1, 3), (2, 4)), ((4, 1), (2, 3)), ((2, 3), (1, 4)), ((1, 4),)])
def test_a_round_that_is_not_the_brackets_is_refused(pairs):
    with pytest.raises(PairingRuleError):
        KNOCKOUT.check_round(Cup(4).before, Round(pairs, ()))
