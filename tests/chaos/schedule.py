"""Which faults and acts come when. It follows from the seed alone."""

import random
from typing import NamedTuple

from tests.chaos.acts import ACTS
from tests.chaos.faults import FAULTS

# Past a worker's heartbeat timeout, and past a bot's move time and bank.
_LONG_S = 12
# A step takes its faults from this many of the next, one for each part.
_LOOKAHEAD = (1, 9)


class Step(NamedTuple):
    faults: list[str]
    """In the order of their parts."""
    lasts_s: float
    acts: list[str]
    calm_s: float

    def __str__(self):
        return f"{' + '.join(self.faults)} for {self.lasts_s:.1f} s; {', '.join(self.acts)}"


def steps(seed, faults):
    rng = random.Random(seed)
    names, acts = _shuffled(FAULTS, rng), _shuffled(ACTS, rng)
    waiting = [next(names) for _ in range(faults)]
    while waiting:
        by_part = {}
        for name in waiting[: rng.randint(*_LOOKAHEAD)]:
            if FAULTS[name].part not in by_part:
                by_part[FAULTS[name].part] = name
                waiting.remove(name)
        together = [by_part[part] for part in sorted(by_part)]
        lasts_s = _LONG_S if rng.random() < 0.1 else rng.uniform(0.1, 2)
        yield Step(together, lasts_s, [next(acts), next(acts)], rng.uniform(0, 3))


def _shuffled(table, rng):
    """Every name once, so that a short run has them all; then, for ever, by their weights."""
    yield from rng.sample(list(table), len(table))
    weighted = [name for name, row in table.items() for _ in range(row.weight)]
    while True:
        yield from rng.sample(weighted, len(weighted))
