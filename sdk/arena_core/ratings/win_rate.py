"""A win rate over boards, and the Elo difference that it stands for, with their intervals."""

import math
from typing import Final

from arena.match_reports import MeanWithInterval
from arena_core.ratings.sprt import SampleSums

_ELO_PER_LOG_ODDS: Final = 400 / math.log(10)


def win_rate_of(shares: SampleSums) -> MeanWithInterval:
    """From the share of each board's matches that was won."""
    elo = elo_of(shares)
    return MeanWithInterval(shares.mean, _chance(elo.low, 0.0), _chance(elo.high, 1.0))


def elo_of(shares: SampleSums) -> MeanWithInterval:
    """A normal interval for the log-odds, from the spread between boards.

    Half a board won twice and half a board lost twice are added, so that a few boards, or boards
    that all ended alike, don't look certain. The estimate gets half a match each way, to be finite.
    """
    padded = SampleSums(shares.count + 1, shares.total + 0.5, shares.squares + 0.5)
    won, lost = 2 * shares.total, 2 * (shares.count - shares.total)
    value = _ELO_PER_LOG_ODDS * math.log((won + 0.5) / (lost + 0.5))
    middle = _ELO_PER_LOG_ODDS * math.log(padded.mean / (1 - padded.mean))
    error = _ELO_PER_LOG_ODDS * padded.error_95() / (padded.mean * (1 - padded.mean))
    return MeanWithInterval(
        value, middle - error if won else None, middle + error if lost else None
    )


def _chance(elo: float | None, unlimited: float) -> float:
    return unlimited if elo is None else 1 / (1 + 10 ** (-elo / 400))
