"""What a check reports."""

from dataclasses import dataclass
from enum import StrEnum


class Severity(StrEnum):
    OK = "ok"
    WARNING = "warning"
    BROKEN = "broken"


@dataclass(frozen=True)
class Diagnosis:
    check: str
    status: Severity
    detail: str
    fix: str = ""
    """What to do; empty only if all is well."""


def broken_by(check: str, error: Exception | str, more: str = "") -> Diagnosis:
    """The arena's errors give their cause in the first sentence, and their fix after it."""
    cause, _, fix = str(error).partition(". ")
    detail = f"{cause[:1].upper()}{cause[1:].rstrip('.')}."
    return Diagnosis(check, Severity.BROKEN, detail, f"{fix} {more}".strip())
