"""Adds up the boards of `arena match` into a report. Every difference is the first bot's lead."""

from dataclasses import dataclass, field
from typing import Any, Final

from arena.match_reports import (
    BotReport,
    FirstFault,
    LostBoard,
    MatchReport,
    MeanWithInterval,
    SprtReport,
)
from arena.plain import to_plain
from arena_cli.local.seat import FaultReport
from arena_cli.match.bot_stats import BotStats
from arena_cli.match.head_to_head import HeadToHead, LocalMatchResult
from arena_core.ratings.sprt import SampleSums, Sprt, SprtVerdict
from arena_core.ratings.win_rate import elo_of, win_rate_of
from arena_core.referee.seat import FaultKind
from scopone import Tally

_WORST: Final = 3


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
class StoppingRule:
    """A sequential test on points a board; or, with `elo`, on matches won."""

    test: Sprt
    elo: float | None = None

    def llr(self, totals: BoardSamples) -> float:
        return self.test.llr(self._sample(totals))

    def verdict(self, totals: BoardSamples) -> SprtVerdict:
        return self.test.verdict(self._sample(totals))

    def _sample(self, totals: BoardSamples) -> SampleSums:
        return totals.margins if self.elo is None else totals.shares


def report_of(
    head_to_head: HeadToHead,
    totals: BoardSamples,
    rule: StoppingRule | None,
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
        sprt=_sprt_report(rule, totals, head_to_head.boards) if rule else None,
        bots=tuple(map(_bot_report, head_to_head.names, totals.stats)),
        worst=totals.worst,
        partner=head_to_head.partner.name if head_to_head.partner else None,
    )


def report_json(report: MatchReport) -> dict[str, Any]:
    """The keys for --partner and --elo appear only with those options."""
    data: dict[str, Any] = to_plain(report)
    if report.partner is None:
        del data["partner"]
    if report.sprt and report.sprt.elo is None:
        del data["sprt"]["elo"]
    return data


def _lead(played: LocalMatchResult) -> int:
    return played.score[0] - played.score[1]


def _sprt_report(rule: StoppingRule, totals: BoardSamples, cap: int) -> SprtReport:
    test = rule.test
    return SprtReport(
        rule.verdict(totals), test.margin, rule.llr(totals), test.bound, cap, rule.elo
    )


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
