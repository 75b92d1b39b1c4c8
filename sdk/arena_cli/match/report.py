"""Adds up the boards of `arena match` into a report. Every difference is the first bot's lead."""

from dataclasses import dataclass, field
from typing import Final

from arena_cli.local.seat import FaultReport
from arena_cli.match.bot_stats import BotStats
from arena_cli.match.head_to_head import HeadToHead, LocalMatchResult
from arena_core.ratings.sprt import SampleSums, Sprt, SprtVerdict
from arena_core.ratings.win_rate import MeanWithInterval, elo_of, win_rate_of
from arena_core.referee.seat import FaultKind
from scopone import Rules, Tally

_WORST: Final = 3


@dataclass(frozen=True, order=True)
class LostBoard:
    """A board that the first bot lost on points, by the worse of its two matches."""

    board_margin: int
    match_id: str
    score: tuple[int, int]


@dataclass(frozen=True)
class BoardSamples:
    """A board is one value in each sample: its two matches share cards, and so their luck."""

    margins: SampleSums = field(default_factory=SampleSums)
    shares: SampleSums = field(default_factory=SampleSums)
    """The share of each board's matches that the first bot won."""
    stats: tuple[BotStats, BotStats] = (BotStats(), BotStats())
    worst: tuple[LostBoard, ...] = ()

    def plus(self, board: tuple[LocalMatchResult, LocalMatchResult]) -> "BoardSamples":
        first, second = (board[0].stats[bot] + board[1].stats[bot] for bot in (0, 1))
        margin, worse = sum(map(_lead, board)), min(board, key=_lead)
        lost = [LostBoard(margin, worse.match_id, worse.score)] if margin < 0 else []
        return BoardSamples(
            self.margins.plus(margin),
            self.shares.plus(0.5 + (first.wins - second.wins) / 4),
            (self.stats[0] + first, self.stats[1] + second),
            tuple(sorted([*self.worst, *lost])[:_WORST]),
        )


@dataclass(frozen=True)
class FirstFault:
    kind: FaultKind
    match_id: str
    seat: int
    detail: str
    output: str


@dataclass(frozen=True, kw_only=True)
class BotReport:
    bot: str
    wins: int
    forfeits: int
    points_a_deal: dict[str, float]
    thinking_ms: dict[str, float]
    faults: dict[str, int]
    first_fault: FirstFault | None
    printed_lines: int


@dataclass(frozen=True)
class SprtReport:
    verdict: SprtVerdict
    margin: float
    llr: float
    bound: float
    cap: int


@dataclass(frozen=True, kw_only=True)
class MatchReport:
    seed: str
    rules: Rules
    move_ms: int
    bank_ms: int
    boards: int
    matches: int
    deals: int
    seconds: float
    interrupted: bool
    win_rate: MeanWithInterval
    elo: MeanWithInterval
    margin: MeanWithInterval
    """In points a board."""
    sprt: SprtReport | None
    bots: tuple[BotReport, ...]
    worst: tuple[LostBoard, ...]


def report_of(
    head_to_head: HeadToHead,
    totals: BoardSamples,
    test: Sprt | None,
    *,
    seconds: float,
    interrupted: bool,
) -> MatchReport:
    margins, elo = totals.margins, elo_of(totals.shares)
    error = margins.error_95(head_to_head.swing**2)
    return MatchReport(
        seed=head_to_head.seed,
        rules=head_to_head.rules,
        move_ms=head_to_head.timing.move_ms,
        bank_ms=head_to_head.timing.bank_ms,
        boards=margins.count,
        matches=2 * margins.count,
        deals=totals.stats[0].deals,
        seconds=round(seconds, 2),
        interrupted=interrupted,
        win_rate=win_rate_of(totals.shares),
        elo=elo,
        margin=MeanWithInterval(margins.mean, margins.mean - error, margins.mean + error),
        sprt=_sprt_report(test, margins, head_to_head.boards) if test else None,
        bots=tuple(map(_bot_report, head_to_head.names, totals.stats)),
        worst=totals.worst,
    )


def _lead(played: LocalMatchResult) -> int:
    return played.score[0] - played.score[1]


def _sprt_report(test: Sprt, margins: SampleSums, cap: int) -> SprtReport:
    return SprtReport(test.verdict(margins), test.margin, test.llr(margins), test.bound, cap)


def _first_fault(fault: FaultReport) -> FirstFault:
    return FirstFault(fault.kind, fault.match_id, fault.seat, fault.detail, fault.output)


def _bot_report(name: str, stats: BotStats) -> BotReport:
    deals, moves, fault = stats.deals or 1, stats.times_ms.total() or 1, stats.first_fault
    points = {kind: stats.points[kind] / deals for kind in Tally._fields}
    return BotReport(
        bot=name,
        wins=stats.wins,
        forfeits=stats.forfeits,
        points_a_deal=points | {"total": stats.points.total() / deals},
        thinking_ms={
            "mean": sum(ms * count for ms, count in stats.times_ms.items()) / moves,
            "p99": stats.time_ms(0.99),
            "max": stats.time_ms(1),
        },
        faults={kind.value: stats.faults[kind] for kind in FaultKind},
        first_fault=_first_fault(fault) if fault else None,
        printed_lines=stats.printed_lines,
    )
