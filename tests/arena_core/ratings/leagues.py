"""Simulated leagues, whose true ratings are known."""

from collections import Counter
from random import Random

from arena_core.ratings.elo import fit
from arena_core.ratings.results import BoardResults


def board(random, chance, relation):
    """Wins in two matches, each won with `chance`.

    A share `abs(relation)` of boards has one draw of luck for both matches: the same luck if
    `relation` is positive, and the opposite, as when the cards decide, if it is negative.
    """
    first, second = random.random(), random.random()
    if random.random() < abs(relation):
        second = first if relation > 0 else 1 - first
    return (first < chance) + (second < chance)


def league(random, bots, *, rounds, boards, spread, relation=0.0, by_score=False):
    """True ratings with a mean of 1500, and the results of rounds of `boards` a pairing."""
    drawn = [random.gauss(0, spread) for _ in range(bots)]
    level = 1500 - sum(drawn) / bots
    truth = {f"bot{n}": level + elo for n, elo in enumerate(drawn)}
    names, won, results = list(truth), Counter(), []
    for _ in range(rounds):
        random.shuffle(names)
        if by_score:
            names.sort(key=lambda name: won[name])
        for a, b in zip(names[::2], names[1::2], strict=True):
            chance = 1 / (1 + 10 ** ((truth[b] - truth[a]) / 400))
            wins = Counter(board(random, chance, relation) for _ in range(boards))
            results += [BoardResults(a, b, n, 2 - n, count) for n, count in wins.items()]
            lead = wins[2] - wins[0]
            won[a] += lead > 0
            won[b] += lead < 0
    return truth, results


def coverage(intervals, bots, **design):
    """The share of about this many intervals that hold the true rating."""
    random, hits = Random(1), []
    while len(hits) < intervals:
        truth, results = league(random, bots, **design)
        hits += [rated.low <= truth[rated.bot] <= rated.high for rated in fit(results)]
    return sum(hits) / len(hits)
