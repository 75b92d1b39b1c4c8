"""Time Swiss pairing, and compare it with matching on the complete graph.

Run from the repository's root: python benchmarks/pairing.py
"""

import time
from dataclasses import replace
from random import Random

from arena_core.formats.interface import Round
from arena_core.formats.swiss import pair_swiss, swiss_rounds
from arena_core.formats.swiss_costs import Contender, PairingCosts
from arena_core.formats.swiss_matching import best_of_all_pairs

Field = dict[int, Contender]


def after(field: Field, paired: Round, random: Random) -> Field:
    """An even field, after a round with random results."""
    played = {}
    for a, b in paired.pairs:
        result = random.choice((0, 0.5, 1))
        for own, other, points in (a, b, result), (b, a, 1 - result):
            was = field[own]
            played[own] = replace(
                was, points=was.points + points, opponents=(*was.opponents, other)
            )
    return played


def slowest_round(entrants: int, rounds: int) -> tuple[float, Field, Round]:
    """Play an event; give its longest pairing's CPU seconds, field and result."""
    random = Random(0)
    field = {n: Contender(n, n, 0.0, (), 0) for n in range(entrants)}
    plan: tuple[Round, ...] = ()
    timed = []
    for rounds_left in range(rounds, 0, -1):
        started = time.process_time()
        paired, plan = pair_swiss(list(field.values()), rounds_left, plan)
        timed.append((time.process_time() - started, field, paired))
        field = after(field, paired, random)
    seconds, field, paired = max(timed, key=lambda entry: entry[0])
    print(f"{entrants:,} entrants, {rounds} rounds: the slowest took {seconds:.2f} s")
    return seconds, field, paired


def squared_gaps(field: Field, paired: Round) -> float:
    return sum((field[a].points - field[b].points) ** 2 for a, b in paired.pairs)


def main() -> None:
    seconds, field, paired = slowest_round(1000, swiss_rounds(1000))
    started = time.process_time()
    costs = PairingCosts(list(field.values()))
    exact = costs.to_round(best_of_all_pairs(costs))
    complete = time.process_time() - started
    print(f"  on the complete graph: {complete:.2f} s, {complete / seconds:.0f} times as long")
    print(
        f"  squared score gaps: {squared_gaps(field, paired)}, at best {squared_gaps(field, exact)}"
    )
    slowest_round(4096, swiss_rounds(4096))
    slowest_round(60, 59)


if __name__ == "__main__":
    main()
