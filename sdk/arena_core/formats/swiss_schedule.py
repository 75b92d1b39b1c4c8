"""Finding whole schedules: several rounds, of which no two share a pair.

That is edge colouring, which is NP-hard, so this is a local search with a limit on its steps.
It can miss a schedule that exists; one that it returns is always complete and valid.
"""

from collections.abc import Sequence
from random import Random

from arena_core.formats.round_robin import circle_round
from arena_core.formats.swiss_costs import PairingCosts, Pairs

_ATTEMPTS = 4
_PATIENCE_PER_SEAT = 25
# A step takes time in proportion to the field, so this bounds patience times places.
_MOST_WORK = 4_000_000


def circle_schedule(first: Pairs, rounds: int) -> list[Pairs]:
    """The `rounds` that follow `first` in a round robin that opens with it."""
    size = 2 * len(first)
    place: dict[int, int] = {}
    for spots, pair in zip(circle_round(size, 0), first, strict=True):
        place.update(zip(spots, pair, strict=True))
    return [
        [(min(place[a], place[b]), max(place[a], place[b])) for a, b in circle_round(size, turn)]
        for turn in range(1, rounds + 1)
    ]


def find_schedule(
    costs: PairingCosts, rounds: int, draft: Sequence[Pairs], *, after: Pairs, second_byes: bool
) -> list[Pairs] | None:
    """`rounds` rounds without a rematch that can follow the pairs `after`, or None.

    The search starts from whatever is still usable in `draft`.
    """
    unmet = [set(range(costs.size)) - {place, *met} for place, met in enumerate(costs.repeats)]
    for high, low in after:
        unmet[high].discard(low)
        unmet[low].discard(high)
    reusable = costs.bye if second_byes else None
    if reusable is not None:
        unmet[reusable] = set(range(reusable))
        for others in unmet[:reusable]:
            others.add(reusable)
    if not _has_enough_opponents(unmet, rounds, reusable):
        return None
    # The fixed seed makes the same field give the same schedule.
    random = Random(0)
    patience = min(_PATIENCE_PER_SEAT * costs.size * rounds, _MOST_WORK // costs.size)
    # A small search can corner itself, and does better to start again; a large one needs time.
    attempts = _ATTEMPTS if patience < _MOST_WORK // costs.size else 1
    for attempt in range(attempts):
        search = _Search(unmet, rounds, reusable)
        if attempt == 0:
            search.adopt(draft)
        if search.fill(patience * _ATTEMPTS // attempts, random):
            return search.schedule()
    return None


def _has_enough_opponents(unmet: list[set[int]], rounds: int, reusable: int | None) -> bool:
    if reusable is None:
        return all(len(others) >= rounds for others in unmet)
    byes_needed = sum(max(0, rounds - (len(others) - 1)) for others in unmet[:reusable])
    return byes_needed <= rounds


class _Search:
    """A schedule with gaps. No step makes more gaps than it fills.

    Each pair is used at most once, except those with the place `reusable`.
    """

    def __init__(self, unmet: list[set[int]], rounds: int, reusable: int | None) -> None:
        self._unmet = unmet
        self._reusable = reusable
        self._spare = [set(others) for others in unmet]
        self._round_of: list[dict[int, int]] = [{} for _ in unmet]
        self._opponent: list[dict[int, int]] = [{} for _ in range(rounds)]
        self._idle = [set(range(len(unmet))) for _ in range(rounds)]
        self._unfinished = set(range(rounds))

    def adopt(self, draft: Sequence[Pairs]) -> None:
        for number, pairs in enumerate(draft[: len(self._idle)]):
            idle = self._idle[number]
            for a, b in pairs:
                if a in idle and b in idle and b in self._spare[a]:
                    self._seat(number, a, b)

    def fill(self, patience: int, random: Random) -> bool:
        """Close every gap, or give up after `patience` steps that closed none."""
        while self._unfinished and patience:
            number = random.choice(tuple(self._unfinished))
            patience -= not self._step(number, random)
        return not self._unfinished

    def schedule(self) -> list[Pairs]:
        return [[(a, b) for a, b in opponent.items() if a < b] for opponent in self._opponent]

    def _step(self, number: int, random: Random) -> bool:
        """Work on a gap in this round, and say whether the schedule gained a pair."""
        idle = self._idle[number]
        waiting = tuple(idle)
        a, b = random.choice(waiting), random.choice(waiting)
        if ready := self._spare[a] & idle:
            self._seat(number, a, random.choice(tuple(ready)))
        elif b in self._unmet[a]:
            # The two are due to meet in another round: move the pair, and so the gap.
            self._unseat(self._round_of[a][b], a)
            self._seat(number, a, b)
        elif self._spare[a]:
            # Take someone else's opponent, and leave that someone idle instead.
            taken = random.choice(tuple(self._spare[a]))
            self._unseat(number, taken)
            self._seat(number, a, taken)
        return bool(ready)

    def _seat(self, number: int, a: int, b: int) -> None:
        for place, other in (a, b), (b, a):
            self._opponent[number][place] = other
            self._idle[number].remove(place)
            if self._reusable not in (a, b):
                self._spare[place].remove(other)
                self._round_of[place][other] = number
        if not self._idle[number]:
            self._unfinished.remove(number)

    def _unseat(self, number: int, a: int) -> None:
        b = self._opponent[number][a]
        for place, other in (a, b), (b, a):
            del self._opponent[number][place]
            self._idle[number].add(place)
            self._spare[place].add(other)
        self._unfinished.add(number)
