"""What is to be played: who sits where, on which cards, and against which clock."""

import hashlib
import hmac
from dataclasses import dataclass, fields, replace

from arena.values import ClockKind, Settings
from arena_core.base.limits import Limits
from arena_core.referee.secrets import CommittedSecret, secret_of
from scopone import Rules


@dataclass(frozen=True)
class Timing:
    """The settings of the same names."""

    move_ms: int
    bank_ms: int
    fixed_pace: bool = False
    margin_ms: int = Settings.margin_ms
    clock: ClockKind = Settings.clock
    startup_ms: int | None = None

    @staticmethod
    def of(settings: Settings) -> "Timing":
        return Timing(**{each.name: getattr(settings, each.name) for each in fields(Timing)})

    def __str__(self) -> str:
        parts = [
            f"{self.move_ms:,} ms{' of CPU' * (self.clock is ClockKind.CPU)} a move",
            "fixed pace" if self.fixed_pace else f"a bank of {self.bank_ms:,} ms",
            f"a margin of {self.margin_ms:,} ms",
            f"{self.startup_ms / 1000:g} s to start" if self.startup_ms else "",
        ]
        return ", ".join(filter(None, parts))

    @property
    def shortest_deadline_ms(self) -> int:
        """In real time, for a seat whose bank is empty."""
        return int(wall_limit_ms(self.move_ms)) if self.clock is ClockKind.CPU else self.move_ms

    def applied_to(self, limits: Limits) -> Limits:
        """The limits for a seat's process, with this start-up allowance if there is one."""
        if self.startup_ms is None:
            return limits
        return replace(limits, startup_s=self.startup_ms / 1000)


def wall_limit_ms(allowed_ms: float) -> float:
    """The real time that a turn may take under the CPU clock, waits for a CPU aside."""
    return 2 * allowed_ms + 1000


@dataclass(frozen=True, kw_only=True)
class MatchPlan:
    """One match before it is played. `entrants` are by side, and `seats` by seat."""

    id: str
    tournament: str
    round: int
    pairing: int
    board: int
    half: int
    attempt: int
    duplicate: bool
    entrants: tuple[str, str]
    seats: tuple[str, ...]
    rules: Rules
    seed: bytes


@dataclass(frozen=True)
class Job:
    """A few boards of one pairing: the unit that is played, retried and stored."""

    matches: tuple[MatchPlan, ...]
    timing: Timing


@dataclass(frozen=True, kw_only=True)
class PairingPlan:
    """What all the matches of a pairing have in common."""

    tournament_id: int
    tournament: str
    round: int
    pairing: int
    entrants: tuple[str, str]
    partner: str | None
    duplicate: bool
    rules: Rules
    secret: bytes
    later_secrets: tuple[CommittedSecret, ...] = ()
    """Each deals its boards in place of `secret`."""
    dealt_as: int | None = None
    """Every attempt gets the deals of that pairing's first. Only frozen bots may play so."""

    def match(self, board: int, half: int, attempt: int) -> MatchPlan:
        sides = (self.entrants[half], self.entrants[1 - half])
        place = (self.round, self.pairing, board)
        deals = (self.pairing, attempt) if self.dealt_as is None else (self.dealt_as, 1)
        dealt = (self.round, deals[0], board, 0 if self.duplicate else half, deals[1])
        return MatchPlan(
            id="-".join(map(str, (self.tournament_id, *place, half, attempt))),
            tournament=self.tournament,
            round=self.round,
            pairing=self.pairing,
            board=board,
            half=half,
            attempt=attempt,
            duplicate=self.duplicate,
            entrants=sides,
            seats=sides + ((self.partner,) * 2 if self.partner else sides),
            rules=self.rules,
            seed=match_seed(self._secret(board), *dealt),
        )

    def job(self, boards: range, attempt: int, timing: Timing) -> Job:
        matches = (self.match(board, half, attempt) for half in (0, 1) for board in boards)
        return Job(tuple(matches), timing)

    def _secret(self, board: int) -> bytes:
        later = secret_of(self.later_secrets, self.round, self.pairing, board)
        return bytes.fromhex(later.secret or "") if later else self.secret


def dealt_as(settings: Settings, pairing: int) -> int | None:
    """In a grading, the first pairing against the same baseline: each has its own deals."""
    return pairing % len(settings.against) if settings.against else None


def match_seed(
    secret: bytes, round: int, pairing: int, board: int, half: int, attempt: int
) -> bytes:
    return hmac.digest(secret, f"{round}:{pairing}:{board}:{half}:{attempt}".encode(), "sha256")


def commitment_to(secret: bytes) -> str:
    return hashlib.sha256(secret).hexdigest()
