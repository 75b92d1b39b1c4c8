"""A job at each step: waiting, claimed, and played."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from arena.values import ClockKind
from arena_core.referee.plan import Job
from arena_core.referee.record import MatchRecord
from arena_server.execution.table_pool import Priority

_ATTEMPTS_FOR_TRIALS = 2


@dataclass(frozen=True)
class WaitingJob:
    """A job that is waiting to be played: enough to find it a table, and no secret."""

    job_id: int
    tournament_id: int
    pairing_id: int
    bots: tuple[str, ...]
    priority: Priority
    fixed_pace: bool
    clock: ClockKind
    teams: tuple[int, int]
    attempts: int

    def gives_way(self, trial_team: int | None) -> bool:
        """A ladder's job is rated, so uploading must neither deal it anew at will nor starve it."""
        if trial_team is None or self.priority is not Priority.LADDER:
            return True
        return trial_team not in self.teams and self.attempts < _ATTEMPTS_FOR_TRIALS


@dataclass(frozen=True)
class JobClaim:
    """The right to play one attempt of a job."""

    job_id: int
    attempt: int
    job: Job
    disqualified: frozenset[str]
    bundles: Mapping[str, str]
    """The hash of each hosted entrant that is to play."""
    start_failures: Mapping[str, str] = field(default_factory=dict)
    """By bot, why it failed to start earlier in the pairing. It forfeits without a new try."""
    embargoed: bool = False
    """Its matches are neither shown live nor counted in the metrics. Only the server knows."""


@dataclass(frozen=True)
class CapturedOutput:
    """One seat's output in one half of a job."""

    half: int
    seat: int
    text: str


@dataclass(frozen=True)
class JobResult:
    """What an attempt produced, and under what conditions."""

    records: Sequence[MatchRecord]
    outputs: Sequence[CapturedOutput] = ()
    on_honour: bool = False
    shared_cpus: bool = False
    start_failures: Mapping[str, str] = field(default_factory=dict)
