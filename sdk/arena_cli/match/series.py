"""Plays head-to-heads one after another, until they are over or something cuts them short."""

import time
from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import dataclass

from arena.errors import ArenaError
from arena.match_reports import MatchReport
from arena_cli.match.display import watching
from arena_cli.match.head_to_head import HeadToHead
from arena_cli.match.match_pool import play_boards
from arena_cli.match.report import BoardSamples, StoppingRule, report_of
from arena_core.ratings.sprt import SprtVerdict


@dataclass(frozen=True)
class SeriesResult:
    """One head-to-head."""

    report: MatchReport
    wins: list[tuple[int, int]]
    """The matches that each bot won, board by board."""


def play_series(
    head_to_heads: Iterable[HeadToHead],
    rule: StoppingRule | None,
    jobs: int,
    write_log: Callable[[bytes], object],
) -> tuple[list[SeriesResult], KeyboardInterrupt | ArenaError | None]:
    """Those that finished a board, and what cut them short, if anything did.

    Each has processes of its own, so none sees the same cards twice.
    """
    played: list[SeriesResult] = []
    ending: KeyboardInterrupt | ArenaError | None = None
    for head_to_head in head_to_heads:
        totals, wins, started_s = BoardSamples(), [], time.monotonic()
        try:
            with (
                closing(play_boards(head_to_head, jobs)) as boards,
                watching(head_to_head, rule) as show,
            ):
                for board in boards:
                    totals = totals.plus(board)
                    first, second = (sum(half.stats[n].wins for half in board) for n in (0, 1))
                    wins.append((first, second))
                    write_log(board[0].log_line + board[1].log_line)
                    show(board, totals)
                    if rule and rule.verdict(totals) is not SprtVerdict.UNDECIDED:
                        break
        except (KeyboardInterrupt, ArenaError) as error:
            ending = error
        if totals.margins.count:
            seconds, cut = time.monotonic() - started_s, ending is not None
            report = report_of(head_to_head, totals, rule, seconds=seconds, interrupted=cut)
            played.append(SeriesResult(report, wins))
        if ending:
            break
    return played, ending
