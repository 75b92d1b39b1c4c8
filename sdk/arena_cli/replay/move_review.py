"""What a move lost against the best one, judged from its seat's view alone."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from importlib.util import find_spec
from random import Random
from typing import TYPE_CHECKING, Final

from arena.errors import InvalidError
from scopone import Move, View
from scopone._distribution import extra_command

if TYPE_CHECKING:
    from scopone.fast.bits import Integers

ENDGAME_PLAYS: Final = 12
"""With this many plays left or fewer, a sampled deal is solved instead of being played out."""
MISTAKE_POINTS: Final = 0.3
Z_95: Final = 1.96

_KINDS: Final = {
    "scope": "scopa chances",
    "their scope": "scopa conceded",
    "settebello": "settebello",
    "primiera": "primiera",
    "denari": "denari",
    "carte": "carte",
}
_ENDGAME: Final = "endgame"
KINDS: Final = (*_KINDS.values(), _ENDGAME)

# For each of the two sets of samples, and shared among the moves.
_PLAYOUTS: Final = 3000
_SOLUTIONS: Final = 900
_LEAST_SAMPLES: Final = 300


@dataclass(frozen=True)
class MoveReview:
    """Points are the side's for the deal, less its opponents'."""

    played: Move
    best: Move
    worth: Mapping[Move, float]
    """Each legal move's expected points, highest first."""
    loss: float
    """Noise can put it below zero. It is left there, or sums would count noise as error."""
    error: float
    """Half the width of the loss's 95% interval."""
    kinds: Mapping[str, float]
    """The parts of the loss, which add up to it."""

    @property
    def is_mistake(self) -> bool:
        return self.loss >= MISTAKE_POINTS and self.loss > self.error

    @property
    def kind(self) -> str:
        return max(self.kinds, key=self.kinds.__getitem__)


def require_engine() -> None:
    if find_spec("numba") is None:
        raise InvalidError(
            f"A review needs Numba, which comes with the `fast` extra. Run: {extra_command('fast')}"
        )


def review_move(view: View, played: Move) -> MoveReview:
    """The same view always gets the same samples, so a replay agrees with a report."""
    rng = Random(f"{view.hand} {view.table} {view.unseen}")
    # The best of several noisy means is too high, so the loss is measured on a second set.
    (picking, _), (measuring, kinds) = _sample(view, rng), _sample(view, rng)
    best = int(picking.sum(axis=(0, 2)).argmax())
    gaps = measuring[:, best] - measuring[:, view.legal.index(played)]
    losses = gaps.sum(axis=1)
    worth = zip(view.legal, (measuring.sum(axis=(0, 2)) / len(gaps)).tolist(), strict=True)
    return MoveReview(
        played,
        view.legal[best],
        dict(sorted(worth, key=lambda pair: -pair[1])),
        float(losses.mean()),
        Z_95 * float(losses.std(ddof=1)) / math.sqrt(len(losses)),
        dict(zip(kinds, gaps.mean(axis=0).tolist(), strict=True)),
    )


def _sample(view: View, rng: Random) -> "tuple[Integers, list[str]]":
    """Points by sample, by move and by kind; and those kinds."""
    from scopone.fast import outcomes

    if view.plays_left <= ENDGAME_PLAYS:
        samples = max(_LEAST_SAMPLES, _SOLUTIONS // len(view.legal))
        return outcomes.solved_margins(view, samples, rng)[:, :, None], [_ENDGAME]
    # When a hand must capture, runs of scope spread the margins, and fewer moves need a review.
    playouts = _PLAYOUTS * (2 if view.rules.must_capture else 1)
    samples = max(_LEAST_SAMPLES, playouts // len(view.legal))
    return outcomes.playout_items(view, samples, rng), [_KINDS[item] for item in outcomes.ITEMS]
