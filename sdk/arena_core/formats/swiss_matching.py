"""The cheapest single round, as a minimum-cost perfect matching."""

from collections.abc import Iterator
from itertools import combinations, islice

from arena_core.formats.swiss_costs import Pair, PairingCosts, Pairs

# Up to this many places, weighing every possible pair takes only milliseconds.
_SMALL_FIELD = 128
# How many new opponents each entrant of a larger field is offered, at each attempt.
# `arena verify` expects a round as cheap as these give, so past logs would fail wider ones.
_REACHES = (12, 96)


def best_round(costs: PairingCosts) -> Pairs:
    """A round with the fewest possible rematches, then second byes, and near scores."""
    ideal = [_pair(a, b) for a, b in zip(costs.order[::2], costs.order[1::2], strict=True)]
    if costs.is_new(ideal):
        return ideal
    if costs.size > _SMALL_FIELD:
        for reach in _REACHES:
            pairs = _cheapest(costs, sorted(set(_near_pairs(costs, reach))))
            if 2 * len(pairs) == costs.size:
                return pairs
    return best_of_all_pairs(costs)


def best_of_all_pairs(costs: PairingCosts) -> Pairs:
    """The exact optimum, from the complete graph. Its time grows with the cube of the field."""
    return _cheapest(costs, list(combinations(range(costs.size), 2)))


def _near_pairs(costs: PairingCosts, reach: int) -> Iterator[Pair]:
    """Each place with the next `reach` in order that it hasn't met, and every first bye."""
    for position, place in enumerate(costs.order):
        met = costs.repeats[place]
        following = costs.order[position + 1 : position + 1 + reach + len(met)]
        for other in islice((other for other in following if other not in met), reach):
            yield _pair(place, other)
        if costs.bye is not None and place != costs.bye and costs.bye not in met:
            yield place, costs.bye


def _cheapest(costs: PairingCosts, allowed: Pairs) -> Pairs:
    """As many of the allowed pairs as can be played at once, at the least cost."""
    import rustworkx  # slow to import, with NumPy, and needed only where pairing runs

    prices = [costs.of_pair(*pair) for pair in allowed]
    ceiling = max(prices, default=0) + 1
    graph: rustworkx.PyGraph[int, int] = rustworkx.PyGraph()
    graph.add_nodes_from(range(costs.size))
    graph.add_edges_from(
        [(high, low, ceiling - price) for (high, low), price in zip(allowed, prices, strict=True)]
    )
    matching = rustworkx.max_weight_matching(graph, max_cardinality=True, weight_fn=int)
    return sorted(_pair(a, b) for a, b in matching)


def _pair(a: int, b: int) -> Pair:
    return (a, b) if a < b else (b, a)
