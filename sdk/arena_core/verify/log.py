"""Checks a whole log, with no server."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from arena.errors import InvalidError
from arena.log_lines import LogError
from arena_core.formats.interface import PairingRuleError
from arena_core.match_log.replay import replayed
from arena_core.match_log.signing import SignatureCheck
from arena_core.match_log.validation import (
    InconsistentLogError,
    validated_local,
    validated_plan,
)
from arena_core.referee.record import MatchRecord
from arena_core.verify.audit import TournamentAudit
from arena_core.verify.times import check_times


@dataclass
class VerifyReport:
    """What a log that has passed was, and was not, checked for."""

    matches: int = 0
    plays: int = 0
    checked: list[str] = field(default_factory=list)
    unchecked: list[str] = field(default_factory=list)
    signed_by: str | None = None


def verify_log(path: Path, *commitments: str, key: str | None = None) -> VerifyReport:
    """Raises LogError for the first line that is wrong."""
    published = [each.strip().lower() for each in commitments]
    if not all(re.fullmatch("[0-9a-f]{64}", each) for each in published):
        raise InvalidError("a commitment is 64 hex digits. Copy it from: arena tournament show.")
    report = VerifyReport(
        checked=["every deal follows from its seed, and every move and score is right"]
    )
    audit, audit_line, loose, timed = None, 0, False, False

    def conclude() -> None:
        if audit is not None:
            with _at_line(path, audit_line):
                audit.conclude()
            report.checked += audit.checked
            report.unchecked += audit.unchecked

    signature = SignatureCheck(path, key)
    for number, data in signature.lines():
        with _at_line(path, number):
            if data["type"] == "tournament":
                conclude()
                audit, audit_line = TournamentAudit(data, published), number
                continue
            if audit is None and published:
                raise InconsistentLogError(
                    "no tournament line comes first, so there is no commitment"
                )
            loose |= audit is None
            record = audit.match(data) if audit else _loose_match(data)
        timed |= any(deal.wall_ms for deal in record.outcome.deals) and bool(
            audit or data.get("timing")
        )
        report.matches += 1
        report.plays += sum(len(deal.plays) for deal in record.outcome.deals)
    conclude()

    if audit is None and not loose:
        raise InvalidError(f"{path} holds no tournament and no match.")
    if timed:
        report.checked.append("every play with a wall_ms fits the clock, and so does every timeout")
    if loose:
        report.unchecked.append("the seeds and standings of matches with no tournament line")
    report.signed_by = signature.signed_by
    report.checked = list(dict.fromkeys(report.checked))
    report.unchecked = list(dict.fromkeys(report.unchecked))
    return report


def _loose_match(data: dict[str, Any]) -> MatchRecord:
    record, local = replayed(validated_plan(data), data), validated_local(data)
    if local.timing:  # A house bot and a person have no hash, and no deadline.
        check_times(record.outcome, local.timing, [n for n in range(4) if local.sha256[n]])
    return record


@contextmanager
def _at_line(path: Path, line: int) -> Iterator[None]:
    try:
        yield
    except (InconsistentLogError, PairingRuleError) as wrong:
        raise LogError(path, line, str(wrong)) from None
