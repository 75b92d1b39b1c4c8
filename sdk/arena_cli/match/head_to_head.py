"""Two bots' duplicate boards: what is to be played, and what comes back from each match."""

from dataclasses import dataclass

from arena_cli.local.prepared_bot import PreparedBot
from arena_cli.local.seeds import board_seed
from arena_cli.match.bot_stats import BotStats
from arena_core.referee.plan import MatchPlan, Timing
from scopone import Rules


@dataclass(frozen=True, kw_only=True)
class HeadToHead:
    """The first bot is side 0 in half 0 of each board, and side 1 in half 1."""

    bots: tuple[PreparedBot, PreparedBot]
    rules: Rules
    timing: Timing
    seed: str
    boards: int
    keep_log: bool = False
    hashes: tuple[str | None, str | None] = (None, None)
    keep_output: bool = False

    @property
    def names(self) -> tuple[str, str]:
        first, second = (bot.name for bot in self.bots)
        return (first, second) if first != second else (f"{first} (A)", f"{second} (B)")

    @property
    def swing(self) -> int:
        """The margin of a board whose two matches are both won to nil."""
        return 2 * (self.rules.target + 4)

    def plan(self, board: int, half: int) -> MatchPlan:
        sides = (self.names[half], self.names[1 - half])
        return MatchPlan(
            id=f"{board}-{half}",
            tournament="match",
            round=1,
            pairing=0,
            board=board,
            half=half,
            attempt=1,
            duplicate=True,
            entrants=sides,
            seats=sides * 2,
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
