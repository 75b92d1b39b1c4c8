"""A compiled engine for search, on Numba: install the `fast` extra.

These functions take and give the plain engine's values. `scopone.fast.kernels` has the compiled
functions behind them, for use in your own `@njit` code.
"""

from importlib.util import find_spec

from scopone._distribution import extra_command

if find_spec("numba") is None:
    raise ModuleNotFoundError(
        "scopone.fast, house/search and house/master need Numba, which comes with the `fast` "
        f"extra. Run: {extra_command('fast')}",
        name="numba",
    )

from scopone.fast.analysis import endgame, playouts, sample_deals, solve, warm_up
from scopone.fast.hidden import possible_cards
from scopone.fast.ismcts import Estimate, Search, search

__all__ = [
    "Estimate",
    "Search",
    "endgame",
    "playouts",
    "possible_cards",
    "sample_deals",
    "search",
    "solve",
    "warm_up",
]
