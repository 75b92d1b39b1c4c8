"""The Swiss priorities, as one number for each possible table.

Entrants are known here by their place in the standings, from 0. An odd field gets one more
place, the last, and to meet it is to have the bye: so every round is a perfect matching.

`arena verify` holds logs to these costs, so a change in them would fail the logs of past events.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import groupby

from arena_core.formats.interface import Contender, Round

Pair = tuple[int, int]
"""Two places, the better one first."""

Pairs = list[Pair]

# One unit of each cost outweighs everything below it, summed over the tables of 4,096 entrants.
# The least cost, 1, is for each step away from top half against bottom half.
_REMATCH = 1 << 112
_SECOND_BYE = 1 << 108
_EACH_REPEAT = 1 << 80
_BYE_PLACE = 1 << 66
_SCORE_GAP = 1 << 25


class PairingCosts:
    """A field in order of standing, and how undesirable each table would be."""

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
        self.line = self._line_up()
        """The places in an order where first with second, third with fourth… is the ideal round."""
        self._position = {place: position for position, place in enumerate(self.line)}

    def of_table(self, high: int, low: int) -> int:
        repeats = self.repeats[high].get(low, 0)
        cost = repeats * _EACH_REPEAT
        if low == self.bye:
            return cost + bool(repeats) * _SECOND_BYE + (low - high) * _BYE_PLACE
        gap = round(2 * (self._ranked[high].points - self._ranked[low].points))
        distance = abs(self._position[high] - self._position[low])
        return cost + bool(repeats) * _REMATCH + gap * gap * _SCORE_GAP + distance

    def of_round(self, tables: Pairs) -> int:
        return sum(self.of_table(*table) for table in tables)

    def is_new(self, tables: Iterable[Pair]) -> bool:
        """Whether there is neither a rematch nor a second bye among these tables."""
        return not any(low in self.repeats[high] for high, low in tables)

    def to_round(self, tables: Pairs) -> Round:
        ranked, tables = self._ranked, sorted(tables)
        return Round(
            pairs=tuple(
                (ranked[high].id, ranked[low].id) for high, low in tables if low != self.bye
            ),
            byes=tuple(ranked[high].id for high, low in tables if low == self.bye),
        )

    def to_tables(self, planned: Round) -> Pairs:
        """The tables of a planned round whose entrants are still in the field."""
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

    def _line_up(self) -> list[int]:
        playing = list(range(len(self._ranked)))
        resting = []
        if self.bye is not None:
            lowest = max(place for place in playing if self.bye not in self.repeats[place])
            playing.remove(lowest)
            resting = [lowest, self.bye]
        line: list[int] = []
        for _, level in groupby(playing, key=lambda place: self._ranked[place].points):
            group = list(level)
            if len(line) % 2:
                # The one left over from the score above meets the best of this score.
                line.append(group.pop(0))
            half = len(group) // 2
            for table in zip(group[:half], group[half:], strict=False):
                line += table
            line += group[2 * half :]
        return line + resting
