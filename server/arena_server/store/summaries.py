"""Each entrant's points, move times and faults in a pairing, so that no match need be unpacked."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable

from sqlalchemy import delete
from sqlmodel import Session, col

from arena_core.referee.record import MatchRecord
from arena_core.referee.seat import FaultKind
from arena_server.store.models import PairingRow, SummaryRow, set_all
from scopone.scoring import Tally

PACES = ("under_1_ms", "under_10_ms", "under_100_ms", "under_1000_ms", "slower")
_PACE_BOUNDS_MS = (1, 10, 100, 1000)
_COUNTS = ("deals", *Tally._fields, *PACES, *(kind.value for kind in FaultKind))


def add(session: Session, pairing: PairingRow, records: Iterable[MatchRecord]) -> None:
    counts: tuple[Counter[str], Counter[str]] = (Counter(), Counter())
    times_ms: tuple[list[float], list[float]] = ([], [])
    for record in records:
        # The entrants change sides for the second half of a board.
        half = record.plan.half
        _count_match(record, (counts[half], counts[1 - half]), (times_ms[half], times_ms[1 - half]))
    entrant_ids = (pairing.first_id, pairing.second_id)
    for entrant_id, count, times in zip(entrant_ids, counts, times_ms, strict=True):
        key = {"pairing_id": pairing.id, "entrant_id": entrant_id}
        row = session.get(SummaryRow, key) or SummaryRow.model_validate(key)
        count.update(PACES[bisect_right(_PACE_BOUNDS_MS, ms)] for ms in times)
        set_all(row, {column: getattr(row, column) + count[column] for column in _COUNTS})
        row.thinking_ms += sum(times)
        row.longest_ms = max([row.longest_ms, *times])
        session.add(row)


def clear(session: Session, pairing: PairingRow) -> None:
    session.exec(delete(SummaryRow).where(col(SummaryRow.pairing_id) == pairing.id))


def _count_match(
    record: MatchRecord, counts: tuple[Counter[str], ...], times_ms: tuple[list[float], ...]
) -> None:
    """Adds to each side's counts and times. A house partner's moves are not its entrant's."""
    plan = record.plan
    own = [seat for seat, bot in enumerate(plan.seats) if bot == plan.entrants[seat % 2]]
    for count, absent in zip(counts, record.outcome.absent, strict=True):
        count["absent"] += absent  # counted by the match, as it need not fall on any play
    for by_side in record.tallies:
        for count, points in zip(counts, by_side, strict=True):
            count.update(points._asdict(), deals=1)
    for deal in record.outcome.deals:
        for seat in own:
            times_ms[seat % 2].extend(deal.ms[(seat - deal.dealer - 1) % 4 :: 4])
        for index, fault in deal.faults.items():
            if fault is not FaultKind.ABSENT and (seat := deal.plays[index].seat) in own:
                counts[seat % 2][fault] += 1
