"""What the calls about grading take and return. Each mirrors the proto message of its name."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from arena.values import Version


@dataclass(frozen=True)
class RosterCell:
    """One of a team's other columns in the roster, such as its email. Only staff see it."""

    heading: str
    text: str


@dataclass(frozen=True)
class RosterEntry:
    """A team's other columns."""

    team: str
    cells: tuple[RosterCell, ...]


class GradeStatus(StrEnum):
    GRADED = "graded"
    NO_BOT = "no-bot"
    WITHDRAWN = "withdrawn"
    DISQUALIFIED = "disqualified"


@dataclass(frozen=True, kw_only=True)
class WinRate:
    """With its 95% interval. With no `baseline`, it is against them all."""

    baseline: str | None
    matches: int
    won: int
    rate: float
    low: float
    high: float


@dataclass(frozen=True, kw_only=True)
class Grade:
    """One team's outcome in a grading. Its faults are counted by kind."""

    team: str
    status: GradeStatus
    version: str | None = None
    uploaded_at: datetime | None = None
    overall: WinRate | None = None
    baselines: tuple[WinRate, ...] = ()
    timeout: int = 0
    illegal: int = 0
    crash: int = 0
    absent: int = 0
    roster: tuple[RosterCell, ...] = ()

    @property
    def faults(self) -> int:
        return self.timeout + self.illegal + self.crash + self.absent


@dataclass(frozen=True)
class Submission:
    """The version that a grading would take from a team, if there is one."""

    team: str
    version: Version | None
