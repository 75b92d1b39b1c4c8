"""The Bradley–Terry model: the log-odds of winning a match is the difference in strength.

Strengths have a normal prior around 0, whose `precision` is one over its variance.
"""

import numpy as np

from arena_core.ratings.arrays import Floats, Indexes, ResultArrays
from arena_core.ratings.laplacian import Laplacian

_TOLERANCE = 1e-8
# How far the model's own variance is trusted, in units of information: four even matches' worth.
_MODEL_INFORMATION = 1.0


def strengths(results: ResultArrays, precision: float) -> Floats:
    """The posterior mode, by Newton's method. The prior makes it finite and unique."""
    strength = np.zeros(len(results.bots))
    while True:
        surprise, variance = surprise_and_variance(results, strength)
        slope = results.per_bot(results.count * surprise, sign_for_second=-1) - precision * strength
        step = Laplacian(results, results.count * variance, precision).solve(slope)
        # Far from the mode a whole step can overshoot. Each step that is taken lowers the loss.
        loss = _loss(results, precision, strength)
        shorter = step
        while _loss(results, precision, strength + shorter) >= loss:
            shorter = shorter / 2
            if np.abs(shorter).max() < _TOLERANCE:
                # The loss is too flat here to show a gain, but the slope still points the way.
                return strength + step
        strength = strength + shorter


def standard_errors(
    results: ResultArrays,
    precision: float,
    strength: Floats,
    groups: Indexes,
    anchor: int | None = None,
) -> Floats:
    """The error of each strength against its group's mean: a sandwich, clustered by board.

    In the group of bot number `anchor`, it is the error against that bot.
    """
    surprise, variance = surprise_and_variance(results, strength)
    bread = Laplacian(results, results.count * variance, precision).inverse()
    a, b = results.first, results.second

    # A board pulls the fit towards itself, and so looks less surprising than it was.
    leverage = variance * (bread[a, a] + bread[b, b] - 2 * bread[a, b])
    observed = surprise**2 / (1 - leverage)
    # A few boards, or all wins, or all splits, may show no spread by luck alone.
    information = results.per_bot(results.count * variance)
    doubt = _MODEL_INFORMATION / (_MODEL_INFORMATION + np.minimum(information[a], information[b]))
    meat = Laplacian(
        results, results.count * ((1 - doubt) * observed + doubt * variance), precision
    )

    # No result bears on the level of a whole group. That share of the prior's variance would
    # never shrink, and cancels from every comparison within the group, so it is taken out.
    level_variance = 1 / (precision * np.bincount(groups)[groups])
    np.subtract(bread, level_variance, out=bread, where=groups[:, None] == groups)
    own = meat.quadratic_forms(bread)

    # Pairing by score seats the lucky with the lucky. Their errors then add up instead of
    # cancelling, and stretch the whole scale. The covariances show by how much: this is how far
    # the others would drag a bot back, under a prior only as wide as its group really is.
    spread = (np.bincount(groups, strength**2 + own) / np.bincount(groups))[groups]
    stretch = (bread @ (meat @ (bread @ strength)) - own * strength) / spread
    if anchor is not None:
        linked = groups == groups[anchor]
        covariance = bread @ (meat @ bread[anchor])
        own = np.maximum(own + linked * (own[anchor] - 2 * covariance), 0)
        own[anchor] = 0
        stretch = stretch - linked * stretch[anchor]
    errors: Floats = np.sqrt(own + stretch**2)
    return errors


def surprise_and_variance(results: ResultArrays, strength: Floats) -> tuple[Floats, Floats]:
    """For one board of each row: wins above expectation, and their variance if unrelated."""
    lead = strength[results.first] - strength[results.second]
    expected = results.matches * _logistic(lead)
    return results.wins - expected, expected * _logistic(-lead)


def _logistic(log_odds: Floats) -> Floats:
    chance: Floats = np.exp(-np.logaddexp(0, -log_odds))
    return chance


def _loss(results: ResultArrays, precision: float, strength: Floats) -> float:
    """The negative log posterior, up to a constant."""
    lead = strength[results.first] - strength[results.second]
    per_board = results.matches * np.logaddexp(0, lead) - results.wins * lead
    return float(np.sum(results.count * per_board) + precision * np.sum(strength**2) / 2)
