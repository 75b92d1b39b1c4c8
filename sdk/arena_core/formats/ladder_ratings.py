"""A ladder's ratings, on a scale where the anchor is 1500. See docs/organiser/ladder.md."""

import math
from collections.abc import Collection, Sequence

from arena_core.ratings.results import ELO_PER_LOG_ODDS, MEAN_ELO, Z_95, BoardResults
from arena_core.ratings.running import RunningScore, Strength

ANCHOR = "house/greedy"
SETTLED_MARGIN_ELO = 50.0
# A bot that wins or loses everything has no opponent near it, and its margin may never get there.
MOST_MATCHES = 400
UNPLAYED = RunningScore(MEAN_ELO, 400.0**2)
SCALE_NOTE = (
    f"Elo is measured from {ANCHOR} at {MEAN_ELO:.0f}, with its 95% margin. A version is "
    f"provisional, and ranks lower, until that is ±{SETTLED_MARGIN_ELO:.0f}."
)

_BISECTIONS = 24


def margin(variance: float) -> float:
    """Half of the 95% interval."""
    return Z_95 * math.sqrt(variance)


def is_settled(bot: str, score: RunningScore) -> bool:
    precise = margin(score.variance) <= SETTLED_MARGIN_ELO
    return bot == ANCHOR or precise or score.matches >= MOST_MATCHES


def known(bot: str, score: RunningScore) -> Strength:
    """The anchor's rating is exact. Its stored variance is that of the field's level against it."""
    return Strength(MEAN_ELO, 0.0) if bot == ANCHOR else score.strength


def information(lead_elo: float, matches: int, opponent_variance: float) -> float:
    """What some matches against one opponent add to a rating's precision."""
    chance = _chance(lead_elo)
    exact = matches * chance * (1 - chance) / ELO_PER_LOG_ODDS**2
    return exact / (1 + exact * opponent_variance)


def updated(own: Strength, other: Strength, wins: int, losses: int) -> Strength:
    """One step of assumed-density filtering, at the mode of the posterior of the lead."""
    matches, expected, spread = wins + losses, own.elo - other.elo, own.variance + other.variance
    low, high = (expected + spread * n / ELO_PER_LOG_ODDS for n in (-losses, wins))
    for _ in range(_BISECTIONS):
        lead = (low + high) / 2
        rising = (wins - matches * _chance(lead)) / ELO_PER_LOG_ODDS > (lead - expected) / spread
        low, high = (lead, high) if rising else (low, lead)
    precision = 1 / own.variance + information(lead, matches, other.variance)
    return Strength(own.elo + (lead - expected) * own.variance / spread, 1 / precision)


def fit(boards: Sequence[BoardResults], current: Collection[str]) -> dict[str, Strength]:
    """One Bradley–Terry fit of every version, for the `current` ones that link to the anchor."""
    import numpy as np

    from arena_core.ratings.arrays import ResultArrays
    from arena_core.ratings.bradley_terry import strengths, surprise_and_variance
    from arena_core.ratings.laplacian import Laplacian

    results = ResultArrays.of(boards)
    if ANCHOR not in results.bots:
        return {}
    size, anchor, groups = len(results.bots), results.bots.index(ANCHOR), results.groups()
    wanted = np.array([bot in current and bot != ANCHOR for bot in results.bots])
    if not (wanted := wanted & (groups == groups[anchor])).any():
        return {}
    prior = ELO_PER_LOG_ODDS**2 / UNPLAYED.variance
    strength = strengths(results, prior)
    weights = results.count * surprise_and_variance(results, strength)[1]
    precision = results.per_bot(weights) + prior

    # The current versions' level is their weighted mean less the anchor. They share its error.
    level = wanted * precision / precision[wanted].sum()
    level[anchor] = -1
    with_level = Laplacian(results, weights, prior).solve(level)
    with_level -= with_level[anchor]
    level_variance = level @ with_level

    # An exact inverse would cost the cube of the versions. This adds up a version's own luck,
    # the luck of its opponents, and the part of the level's error that reaches it through them.
    pairs, pair_of = np.unique(results.first * size + results.second, return_inverse=True)
    a, b = np.divmod(pairs, size)
    own, other = np.concatenate([a, b]), np.concatenate([b, a])
    share = (other != anchor) * np.tile(np.bincount(pair_of, weights), 2) / precision[own]
    inherited = np.bincount(own, share**2 / precision[other], size)
    shared = np.bincount(own, share * with_level[other], size) ** 2 / level_variance
    variance = 1 / precision + inherited + shared
    variance[anchor], wanted[anchor] = level_variance, True

    elo = MEAN_ELO + ELO_PER_LOG_ODDS * (strength - strength[anchor])
    variance = np.minimum(ELO_PER_LOG_ODDS**2 * variance, UNPLAYED.variance)
    return {
        results.bots[n]: Strength(float(elo[n]), float(variance[n])) for n in np.flatnonzero(wanted)
    }


def _chance(lead_elo: float) -> float:
    return (1 + math.tanh(lead_elo / ELO_PER_LOG_ODDS / 2)) / 2
