"""The house bots."""

from collections.abc import Callable, Mapping
from random import Random
from types import MappingProxyType
from typing import Final

from scopone.bots import greedy, master, random, search
from scopone.view import Player

HOUSE: Final[Mapping[str, Callable[[Random], Player]]] = MappingProxyType(
    {
        "random": random.player,
        "greedy": greedy.player,
        "search": search.player,
        "master": master.player,
    }
)
"""By name, what makes a player for one seat. Any chance it uses comes from the given generator."""

__all__ = ["HOUSE", "greedy", "master", "random", "search"]
