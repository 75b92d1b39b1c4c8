"""Two bots' duplicate boards: what is to be played, and what comes back from each match."""

from collections.abc import Sequence
from dataclasses import dataclass
from string import ascii_uppercase
from typing import Final

from arena_cli.local.prepared_bot import PreparedBot
from arena_cli.local.seeds import board_seed
from arena_cli.match.bot_stats import BotStats
from arena_core.referee.plan import MatchPlan, Timing
from scopone import Rules

LETTERS: Final = ascii_uppercase
"""What the bots are called for short, in the order that they were given."""


def distinct_names(bots: Sequence[PreparedBot]) -> list[str]:
    """A bot that was given twice is told apart by its letter."""
    names = [bot.name for bot in bots]
    return [
        name if names.count(name) == 1 else f"{name} ({letter})"
        for letter, name in zip(LETTERS, names, strict=False)
    ]


@dataclass(frozen=True, kw_only=True)
class HeadToHead:
    """The first bot is side 0 in half 0 of each board, and side 1 in half 1."""

    bots: tuple[PreparedBot, PreparedBot]
    names: tuple[str, str]
    letters: str = LETTERS[:2]
    pairing: int | None = None
    """Its number, if it is one of several."""
    partner: PreparedBot | None = None
    """It holds seats 2 and 3, and leaves each bot one seat."""
    rules: Rules
    timing: Timing
    seed: str
    boards: int
    keep_log: bool = False
    hashes: tuple[str | None, str | None] = (None, None)
    keep_output: bool = False

    @property
    def swing(self) -> int:
        """The margin of a board whose two matches are both won to nil."""
        return 2 * (self.rules.target + 4)

    def seated(self, half: int) -> tuple[PreparedBot, ...]:
        """By seat."""
        sides = (self.bots[half], self.bots[1 - half])
        return sides + ((self.partner,) * 2 if self.partner else sides)

    def seats_of(self, side: int) -> tuple[int, ...]:
        """Those that the side's own bot holds."""
        return (side,) if self.partner else (side, side + 2)

    def plan(self, board: int, half: int) -> MatchPlan:
        sides = (self.names[half], self.names[1 - half])
        return MatchPlan(
            id=f"{board}-{half}" if self.pairing is None else f"{self.pairing}-{board}-{half}",
            tournament="match",
            round=1,
            pairing=self.pairing or 0,
            board=board,
            half=half,
            attempt=1,
            duplicate=True,
            entrants=sides,
            seats=sides + ((self.partner.name,) * 2 if self.partner else sides),
            rules=self.rules,
            seed=board_seed(self.seed, board),
        )


@dataclass(frozen=True, kw_only=True)
class LocalMatchResult:
    """One match. Pairs are by bot, whichever side it was on."""

    board: int
    half: int
    match_id: str
    score: tuple[int, int]
    stats: tuple[BotStats, BotStats]
    log_line: bytes
    """Empty unless the head-to-head has `keep_log`."""
    output: tuple[str, str]
    """Empty unless the head-to-head has `keep_output`."""
