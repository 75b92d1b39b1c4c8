"""Work on results that is done in another process, which then needn't import the store."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple, TypeVar

from arena.messages import to_message
from arena.v1 import results_pb2
from arena.values import Rating, Standing
from arena_core.formats.registry import FORMATS
from arena_core.match_log.lines import LogHeader, header_line, match_data, match_line
from arena_core.match_log.replay import replayed
from arena_core.ratings.results import BoardResults
from arena_core.referee.plan import MatchPlan
from arena_core.referee.record import MatchRecord
from arena_core.referee.totals import PairingResult
from arena_server.store.packing import unpack

T = TypeVar("T")


class RankedResults(NamedTuple):
    """Standings with no doubt stated yet, and the results that they are from."""

    lines: Sequence[Standing]
    results: Sequence[PairingResult]


class HeaderDraft(NamedTuple):
    """A header with no doubt stated yet, and the results to state it from."""

    header: LogHeader
    results: Sequence[PairingResult]


def standings(ranked: RankedResults) -> list[Standing]:
    from arena_core.formats.doubt import with_doubt  # NumPy stays out of the referee's process

    return with_doubt(*ranked)


def standings_response(ranked: RankedResults) -> bytes:
    response = to_message(results_pb2.GetStandingsResponse, standings=standings(ranked))
    return response.SerializeToString()


def tournament_lines(read: tuple[Sequence[HeaderDraft], T]) -> tuple[list[bytes], T]:
    """The second part is passed on."""
    drafts, rest = read
    return [_tournament_line(*draft) for draft in drafts], rest


def _tournament_line(header: LogHeader, results: Sequence[PairingResult]) -> bytes:
    lines, format = header.standings, FORMATS[header.settings.format]
    if format.continuous and results:  # its running ratings may have moved since their last fit
        lines = tuple(format.rank({each.bot: each.status for each in header.entrants}, results))
    lines = tuple(standings(RankedResults(lines, results)))
    return header_line(replace(header, standings=lines))


def match_lines(page: Sequence[tuple[MatchPlan, bytes]]) -> bytes:
    return b"".join(match_line(MatchRecord(plan, unpack(packed))) for plan, packed in page)


def fit(boards: Sequence[BoardResults], anchor: str | None = None) -> tuple[Rating, ...]:
    from arena_core.ratings import elo  # NumPy stays out of the referee's process

    return tuple(elo.fit(boards, anchor)) if boards else ()


def checked(plans: Sequence[MatchPlan], outcomes: Sequence[bytes]) -> list[MatchRecord]:
    """Plays each match again from its seed. Raises ValueError if one can't be so."""
    if len(outcomes) != len(plans):
        raise ValueError(f"the job has {len(plans)} matches, not {len(outcomes)}")
    records = [MatchRecord(plan, unpack(each)) for plan, each in zip(plans, outcomes, strict=True)]
    for record in records:
        replayed(record.plan, match_data(record))
    return records
