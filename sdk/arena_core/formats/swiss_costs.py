"""The Swiss priorities, as one number for each possible pair.

Entrants are known here by their place in the standings, from 0. An odd field gets one more
place, the last, and to meet it is to have the bye: so every round is a perfect matching.

`arena verify` holds logs to these costs, so a change in them would fail the logs of past events.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby

from arena_core.formats.interface import Round

Pair = tuple[int, int]
"""Two places, the better one first."""

Pairs = list[Pair]

# One unit of each cost outweighs everything below it, summed over the pairs of 4,096 entrants.
# The least cost, 1, is for each step away from top half against bottom half.
_REMATCH = 1 << 112
_SECOND_BYE = 1 << 108
_EACH_REPEAT = 1 << 80
_BYE_PLACE = 1 << 66
_SCORE_GAP = 1 << 25


@dataclass(frozen=True, slots=True)
class Contender:
    """An entrant who is to be paired.

    Seed 0 is the highest rated. `opponents` has one id for each pairing so far, so it may
    repeat, and may name entrants who have left.
    """

    id: int
    seed: int
    points: float
    opponents: tuple[int, ...]
    byes: int


class PairingCosts:
    """A field in order of standing, and how undesirable each pair would be."""

    def __init__(self, field: Sequence[Contender]) -> None:
        self._ranked = sorted(
            field, key=lambda entrant: (-entrant.points, entrant.seed, entrant.id)
        )
        self._places = {entrant.id: place for place, entrant in enumerate(self._ranked)}
        if len(self._places) < len(field):
            [(twice, _)] = Counter(entrant.id for entrant in field).most_common(1)
            raise ValueError(f"entrant {twice} is in the field more than once: list each once")
        self.size = len(field) + len(field) % 2
        self.bye = len(field) if len(field) % 2 else None
        self.repeats = self._count_repeats()
        """For each place, the places it would be meeting again, and how often it has met them."""
        self.order = self._ideal_order()
        """The places in an order where first with second, third with fourth… is the ideal round."""
        self._position = {place: position for position, place in enumerate(self.order)}

    def of_pair(self, high: int, low: int) -> int:
        repeats = self.repeats[high].get(low, 0)
        cost = repeats * _EACH_REPEAT
        if low == self.bye:
            return cost + bool(repeats) * _SECOND_BYE + (low - high) * _BYE_PLACE
        gap = round(2 * (self._ranked[high].points - self._ranked[low].points))
        distance = abs(self._position[high] - self._position[low])
        return cost + bool(repeats) * _REMATCH + gap * gap * _SCORE_GAP + distance

    def of_round(self, pairs: Pairs) -> int:
        return sum(self.of_pair(*pair) for pair in pairs)

    def is_new(self, pairs: Iterable[Pair]) -> bool:
        """Whether there is neither a rematch nor a second bye among these pairs."""
        return not any(low in self.repeats[high] for high, low in pairs)

    def to_round(self, pairs: Pairs) -> Round:
        ranked, pairs = self._ranked, sorted(pairs)
        return Round(
            pairs=tuple(
                (ranked[high].id, ranked[low].id) for high, low in pairs if low != self.bye
            ),
            byes=tuple(ranked[high].id for high, low in pairs if low == self.bye),
        )

    def to_pairs(self, planned: Round) -> Pairs:
        """The pairs of a planned round whose entrants are still in the field."""
        place = self._places.get
        seated = [(place(first), place(second)) for first, second in planned.pairs]
        seated += [(place(alone), self.bye) for alone in planned.byes]
        return [(a, b) if a < b else (b, a) for a, b in seated if a is not None and b is not None]

    def _count_repeats(self) -> list[dict[int, int]]:
        # Once everyone has met everyone, or had a bye, those no longer count: a new cycle begins.
        met = [
            Counter(self._places[other] for other in entrant.opponents if other in self._places)
            for entrant in self._ranked
        ]
        cycles = 0
        if all(len(counts) == len(met) - 1 for counts in met):
            cycles = min((times for counts in met for times in counts.values()), default=0)
        repeats: list[dict[int, int]] = [{} for _ in range(self.size)]
        for place, counts in enumerate(met):
            for other, times in counts.items():
                if times > cycles:
                    repeats[place][other] = repeats[other][place] = times - cycles
        if self.bye is not None:
            fewest = min(entrant.byes for entrant in self._ranked)
            for place, entrant in enumerate(self._ranked):
                if entrant.byes > fewest:
                    repeats[place][self.bye] = repeats[self.bye][place] = entrant.byes - fewest
        return repeats

    def _ideal_order(self) -> list[int]:
        playing = list(range(len(self._ranked)))
        resting = []
        if self.bye is not None:
            lowest = max(place for place in playing if self.bye not in self.repeats[place])
            playing.remove(lowest)
            resting = [lowest, self.bye]
        order: list[int] = []
        for _, level in groupby(playing, key=lambda place: self._ranked[place].points):
            group = list(level)
            if len(order) % 2:
                # The one left over from the score above meets the best of this score.
                order.append(group.pop(0))
            half = len(group) // 2
            for pair in zip(group[:half], group[half:], strict=False):
                order += pair
            order += group[2 * half :]
        return order + resting
