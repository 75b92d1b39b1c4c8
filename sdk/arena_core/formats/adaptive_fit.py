"""What an adaptive tournament takes from the posterior: its ranking, its doubt and its pairings."""

from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np

from arena_core.formats.interface import RoundInput
from arena_core.ratings.posterior import Posterior, chance_of_top, rated_boards
from arena_core.referee.totals import PairingResult

# Enough to choose opponents, and to see that the places are far from settled.
_FEW_DRAWS = 400
_FEW_DRAWS_ERROR = 0.03
# Finer digits are the solver's noise, which must not decide the order of equal bots.
_DIGITS = 2


class Contest:
    """The contest for the top places, among those who are still in, before a round."""

    def __init__(self, before: RoundInput, places: int) -> None:
        field = [bot for bot in before.ids if bot in before.active]
        self._posterior = Posterior.of(rated_boards(before.results), field)
        # Seeded by the round, so a server that restarts chooses as it would have.
        self._random = np.random.default_rng(before.round)
        self._draws = self._posterior.sample(self._random, _FEW_DRAWS)
        best_first = np.argsort(-self._posterior.elo.round(_DIGITS), kind="stable")
        self.leaders = [field[column] for column in best_first[:places]]

    @cached_property
    def chance(self) -> float:
        """That the leaders are truly the best, in their order."""
        draws = self._posterior.sample(np.random.default_rng(0))
        return chance_of_top(self._posterior.bots, draws, self.leaders)

    def reaches(self, confidence: float) -> bool:
        rough = chance_of_top(self._posterior.bots, self._draws, self.leaders)
        return rough >= confidence - _FEW_DRAWS_ERROR and self.chance >= confidence

    def telling_pairs(self, count: int) -> list[tuple[str, str]]:
        """Top-two Thompson sampling (Russo, 2016), for any number of places.

        Two draws from the posterior that disagree about the top are found, and the two bots that
        they put in the first disputed place meet.
        """
        bots, elo, pairs = self._posterior.bots, self._posterior.elo, list[tuple[str, str]]()
        errors = self._draws - elo
        while len(pairs) < count:
            tops = np.argsort(-(elo + errors))[:, : len(self.leaders)]
            one, other = self._random.permutation(tops), self._random.permutation(tops)
            for row in np.flatnonzero((one != other).any(axis=1))[: count - len(pairs)]:
                place = np.argmax(one[row] != other[row])
                pairs.append((bots[one[row, place]], bots[other[row, place]]))
            # If too few draws disagree, wider ones show where the last of the doubt is.
            errors = 1.5 * errors
        return pairs


def fitted_ratings(entrants: Iterable[str], results: Sequence[PairingResult]) -> dict[str, float]:
    """In Elo, for each entrant who has a rated board."""
    boards = rated_boards(results)
    rated = {bot for board in boards for bot in (board.first, board.second)}
    posterior = Posterior.of(boards, [bot for bot in entrants if bot in rated])
    return dict(zip(posterior.bots, posterior.elo.round(_DIGITS).tolist(), strict=True))
