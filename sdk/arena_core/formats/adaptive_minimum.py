"""The pairings that every entrant of an adaptive tournament has, however weak it looks."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import combinations
from random import Random

from arena_core.formats.interface import PairingRuleError, Round, RoundInput


def opening(entrants: Sequence[int], minimum: int) -> tuple[tuple[int, int], ...]:
    """`minimum` pairings each, and one more for one entrant if the total is odd.

    The entrants sit in a ring and meet their nearest neighbours (a Harary graph), so results
    connect them all. Nobody meets an opponent again before meeting all the others.
    """
    ring, size = list(entrants), len(entrants)
    Random(0).shuffle(ring)  # or neighbours would be alike in rating
    cycles, rest = divmod(minimum, size - 1)
    places = [pair for _ in range(cycles) for pair in combinations(range(size), 2)]
    places += [(p, (p + step) % size) for step in range(1, rest // 2 + 1) for p in range(size)]
    if rest % 2:
        places += [(p, p + size // 2) for p in range((size + 1) // 2)]
    return tuple((ring[first], ring[second]) for first, second in places)


def owed(before: RoundInput, minimum: int) -> list[tuple[str, str]]:
    """Pairings for whoever is short of rated ones: it entered late, or one side never came."""
    met: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for result in before.results:
        if result.second is not None and result.totals.rated:
            met[result.first][result.second] += 1
            met[result.second][result.first] += 1
    random, pairs = Random(before.round), []
    field = [bot for bot in before.ids if bot in before.active]
    for bot in field:
        for _ in range(minimum - met[bot].total()):
            others = [other for other in random.sample(field, len(field)) if other != bot]
            opponent = min(others, key=met[bot].__getitem__)
            pairs.append((bot, opponent))
            # The opponent's count stays: `bot` may be away, and the pairing go unrated.
            met[bot][opponent] += 1
    return pairs


def check(before: RoundInput, paired: Round, minimum: int) -> None:
    """Raises PairingRuleError unless, with this round, everyone has been given the minimum."""
    earlier = [(before.ids[r.first], before.ids[r.second]) for r in before.results if r.second]
    opponents: defaultdict[int, list[int]] = defaultdict(list)
    for first, second in (*earlier, *paired.pairs):
        opponents[first].append(second)
        opponents[second].append(first)
    for bot in sorted(before.active):
        met = opponents[before.ids[bot]]
        if len(met) < minimum:
            raise PairingRuleError(
                f"{bot} has {len(met)} of its minimum of {minimum} pairings by round {before.round}"
            )
        if before.round == 1 and len(set(met)) < min(minimum, len(before.active) - 1):
            raise PairingRuleError(f"{bot} meets an opponent again in round 1 before it must")
