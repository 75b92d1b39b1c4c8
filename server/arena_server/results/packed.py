"""Work on results that is done in another process, which then needn't import the store."""

from collections.abc import Sequence

from arena.values import Rating
from arena_core.match_log.lines import match_data, match_line
from arena_core.match_log.replay import replayed
from arena_core.ratings.results import BoardResults
from arena_core.referee.plan import MatchPlan
from arena_core.referee.record import MatchRecord
from arena_server.store.packing import unpack


def match_lines(page: Sequence[tuple[MatchPlan, bytes]]) -> bytes:
    return b"".join(match_line(MatchRecord(plan, unpack(packed))) for plan, packed in page)


def fit(boards: Sequence[BoardResults]) -> tuple[Rating, ...]:
    from arena_core.ratings import elo  # NumPy stays out of the referee's process

    return tuple(elo.fit(boards)) if boards else ()


def checked(plans: Sequence[MatchPlan], outcomes: Sequence[bytes]) -> list[MatchRecord]:
    """Plays each match again from its seed. Raises ValueError if one can't be so."""
    if len(outcomes) != len(plans):
        raise ValueError(f"the job has {len(plans)} matches, not {len(outcomes)}")
    records = [MatchRecord(plan, unpack(each)) for plan, each in zip(plans, outcomes, strict=True)]
    for record in records:
        replayed(record.plan, match_data(record))
    return records
