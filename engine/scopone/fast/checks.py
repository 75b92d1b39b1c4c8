"""Kernels check nothing, so their callers' arguments are checked here."""

import math
from numbers import Integral, Real
from typing import Final

from scopone.view import View

MAX_COUNT: Final = 10_000_000


def check_turn(view: View) -> None:
    if not isinstance(view, View):
        raise TypeError(f"this takes a View, not a {type(view).__name__}; try deal.view(deal.turn)")
    if not view.legal:
        raise ValueError(f"seat {view.seat} has no move to weigh: use the view of the seat to move")


def checked_count(name: str, number: int, most: int = MAX_COUNT) -> int:
    if not isinstance(number, Integral) or not 1 <= int(number) <= most:
        raise ValueError(f"{name} must be a whole number from 1 to {most:,}, not {number!r}")
    return int(number)


def checked_real(name: str, number: float, most: float = math.inf) -> float:
    if not isinstance(number, Real) or not 0 <= float(number) <= most:
        span = "0 or more" if most == math.inf else f"from 0 to {most}"
        raise ValueError(f"{name} must be a number, {span}, not {number!r}")
    return float(number)
