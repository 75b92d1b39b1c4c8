"""What the arena's calls take and return.

Each class mirrors the proto message of the same name, where every field is described.
"""

from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum

from scopone import Rules


class Role(StrEnum):
    SPECTATOR = "spectator"
    TEAM = "team"
    WORKER = "worker"
    ORGANISER = "organiser"
    ASSISTANT = "assistant"

    @property
    def is_staff(self) -> bool:
        return self in (Role.ORGANISER, Role.ASSISTANT)


@dataclass(frozen=True)
class Caller:
    """The holder of a token."""

    role: Role
    team: str | None = None
    assistant: str | None = None


@dataclass(frozen=True, kw_only=True)
class Assistant:
    """Somebody who shares the organiser's work. `token` is known only at the moment it is made."""

    name: str
    token: str | None
    added_at: datetime
    revoked_at: datetime | None


@dataclass(frozen=True)
class Team:
    """People who share a token. `token` is known only at the moment it is made."""

    name: str
    token: str | None = None
    disabled: bool = False


@dataclass(frozen=True)
class SessionCredential:
    """Stands for a token until it expires: give `credential` to a `Client` as its token."""

    credential: str = field(repr=False)
    expires_at: datetime


class BotKind(StrEnum):
    REMOTE = "remote"
    HOSTED = "hosted"
    HOUSE = "house"


@dataclass(frozen=True)
class Bot:
    """A program that plays for a team."""

    bot: str
    kind: BotKind
    online: bool
    capacity: int | None
    created_at: datetime
    version: int | None = None


class VersionState(StrEnum):
    QUEUED = "queued"
    BUILDING = "building"
    TRYING = "trying"
    PASSED = "passed"
    FAILED = "failed"

    @property
    def settled(self) -> bool:
        return self in (VersionState.PASSED, VersionState.FAILED)


@dataclass(frozen=True, kw_only=True)
class Version:
    """One upload of a hosted bot. `str(version)` is its name, such as "rossi/mine@3"."""

    bot: str
    number: int
    state: VersionState
    detail: str
    current: bool
    runtime: str
    sha256: str
    size: int
    received_at: datetime

    def __str__(self) -> str:
        return f"{self.bot}@{self.number}"


@dataclass(frozen=True)
class OutputMark:
    """Where in a seat's output a turn began."""

    offset: int
    match_id: str
    deal: int
    move: int


@dataclass(frozen=True)
class VersionChoice:
    """A version became current, as it was uploaded or gone back to."""

    version: str
    at: datetime
    by: str | None


@dataclass(frozen=True)
class SeatOutput:
    """What one seat of a hosted bot printed in half a job."""

    round: int
    boards: tuple[int, ...]
    half: int
    seat: int
    text: str
    marks: tuple[OutputMark, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Runtime:
    """What a hosted bot can be built and run in."""

    name: str
    architecture: str
    versions: tuple[str, ...]
    packages: tuple[str, ...]
    memory_mb: int | None
    processes: int | None
    scratch_mb: int | None


@dataclass(frozen=True)
class Hosting:
    """What an upload may be, and what it can run in."""

    runtimes: tuple[Runtime, ...]
    refusal: str | None
    upload_mb: int
    unpacked_mb: int
    files: int


@dataclass(frozen=True, kw_only=True)
class RefereeLoad:
    """How well a process keeps up with the clocks that it holds."""

    lag_ms: float
    turns_in_flight: int
    turns_held: int
    tables_held: int
    excused_s: float
    doubtful_replies: int


@dataclass(frozen=True, kw_only=True)
class Worker:
    """A process with tables for hosted bots: an `arena worker`, or the server itself."""

    name: str
    machine: str
    cpus: int
    tables: int
    busy: int
    trouble: str | None
    runtimes: tuple[Runtime, ...] = ()
    load: RefereeLoad | None = None
    cpu_clock_refusal: str | None = None


@dataclass(frozen=True, kw_only=True)
class Status:
    """How the arena is doing."""

    version: str
    uptime_s: float
    workers: tuple[Worker, ...]
    jobs_waiting: int
    jobs_running: int
    trials: int
    bots: tuple[Bot, ...]
    troubles: tuple[str, ...]


class PostKind(StrEnum):
    TITLE = "title"
    INTRODUCTION = "introduction"
    ANNOUNCEMENT = "announcement"


@dataclass(frozen=True, kw_only=True)
class Post:
    """A text that was put on the site, and by whom."""

    number: int
    kind: PostKind
    text: str
    by: str
    at: datetime
    retracted_by: str | None
    retracted_at: datetime | None


@dataclass(frozen=True)
class SiteText:
    """What the site says now. The newest announcement is first."""

    title: str
    introduction: str
    announcements: tuple[Post, ...]


class Format(StrEnum):
    SWISS = "swiss"
    ROUND_ROBIN = "round-robin"
    ADAPTIVE = "adaptive"
    LADDER = "ladder"
    KNOCKOUT = "knockout"
    GRADING = "grading"


CONTEST_FORMATS = tuple(each for each in Format if each is not Format.GRADING)
"""Those that `Client.create_tournament` takes."""


class ClockKind(StrEnum):
    WALL = "wall"
    CPU = "cpu"


@dataclass(frozen=True, kw_only=True)
class Settings:
    """What the organiser chooses for a tournament."""

    format: Format = Format.SWISS
    rounds: int | None = None
    boards: int = 5
    rules: Rules = field(default_factory=Rules)
    move_ms: int = 1000
    bank_ms: int = 5000
    margin_ms: int = 20
    clock: ClockKind = ClockKind.WALL
    startup_ms: int | None = None
    partner: str | None = None
    per_team: int = 1
    hosted_only: bool = False
    fixed_pace: bool = False
    invite_only: bool = False
    qualify_from: str | None = None
    qualify_top: int | None = None
    keep_versions: bool = False
    starts_at: datetime | None = None
    cron: str | None = None
    timezone: str = "UTC"
    closes_at: datetime | None = None
    close_before_s: int | None = None
    pause_s: int = 0
    auto_enter: bool = False
    matches: int | None = None
    places: int | None = None
    confidence: float | None = None
    min_matches: int | None = None
    ends_at: datetime | None = None
    third_place: bool = False
    more_boards: int = 0
    extra_boards: int | None = None
    embargo: bool = False
    against: tuple[str, ...] = ()
    as_of: datetime | None = None


@dataclass(frozen=True, kw_only=True)
class ClockChoice:
    """The clock settings of a trial or a challenge. `None` leaves one as it is."""

    move_ms: int | None = None
    bank_ms: int | None = None
    margin_ms: int | None = None
    clock: ClockKind | None = None
    startup_ms: int | None = None
    fixed_pace: bool | None = None


class TournamentState(StrEnum):
    OPEN = "open"
    RUNNING = "running"
    PAUSED = "paused"
    FINISHED = "finished"
    CANCELLED = "cancelled"

    @property
    def over(self) -> bool:
        return self in (TournamentState.FINISHED, TournamentState.CANCELLED)


@dataclass(frozen=True, kw_only=True)
class Tournament:
    """A tournament and its progress."""

    name: str
    state: TournamentState
    reason: str
    settings: Settings
    event: str | None
    practice: bool
    commitment: str
    secret: str | None
    round: int
    rounds: int
    entrants: int
    matches_played: int
    matches_planned: int
    worst_round_s: float
    created_at: datetime
    closes_at: datetime | None
    starts_at: datetime | None
    next_round_at: datetime | None
    ended_at: datetime | None
    private: bool = False


class EntrantStatus(StrEnum):
    ACTIVE = "active"
    WITHDRAWN = "withdrawn"
    DISQUALIFIED = "disqualified"
    REPLACED = "replaced"


@dataclass(frozen=True)
class Entrant:
    """A bot in a tournament."""

    bot: str
    status: EntrantStatus
    seed: int | None = None
    sha256: str | None = None


@dataclass(frozen=True)
class Act:
    """An intervention in a tournament, such as a pause, which is shown with its results."""

    at: datetime
    by: str
    kind: str
    subject: str
    reason: str
    round: int


@dataclass(frozen=True)
class TournamentDetails:
    """A tournament with its entrants and the organiser's acts."""

    tournament: Tournament
    entrants: tuple[Entrant, ...]
    acts: tuple[Act, ...]


@dataclass(frozen=True, kw_only=True)
class Removal:
    """What a deletion or a prune removed, or would remove. Two can be added."""

    deleted: tuple[str, ...] = ()
    retired: tuple[str, ...] = ()
    withdrawn_from: tuple[str, ...] = ()
    matches: int = 0
    outputs: int = 0
    bundles: int = 0
    builds: int = 0
    size: int = 0

    def __add__(self, other: "Removal") -> "Removal":
        return Removal(**{name: own + getattr(other, name) for name, own in vars(self).items()})


@dataclass(frozen=True, kw_only=True)
class Standing:
    """An entrant's row in the standings."""

    rank: int
    bot: str
    points: float
    buchholz: float
    matches_won: int
    difference: int
    matches: int
    won: int
    drawn: int
    lost: int
    byes: int
    faults: int
    status: EntrantStatus
    chance_best: float | None = None
    rank_low: int | None = None
    rank_high: int | None = None
    elo: float | None = None
    elo_margin: float | None = None
    provisional: bool = False


class PairingState(StrEnum):
    RUNNING = "running"
    HELD = "held"
    FINISHED = "finished"
    ABANDONED = "abandoned"

    @property
    def ended(self) -> bool:
        """Its hands and seeds are no longer secret."""
        return self in (PairingState.FINISHED, PairingState.ABANDONED)


@dataclass(frozen=True)
class Pairing:
    """Two entrants' boards in a round, or one entrant's bye."""

    round: int
    pairing: int
    entrants: tuple[str, ...]
    state: PairingState
    wins: tuple[int, ...]
    duplicate: bool
    on_honour: bool
    shared_cpus: bool = False


@dataclass(frozen=True)
class TieSide:
    """An entrant in a tie, and the matches that it has won there."""

    bot: str
    seed: int
    wins: int


@dataclass(frozen=True, kw_only=True)
class Tie:
    """A place in a knockout's bracket. With a winner and no pairing, it is a bye or a walkover."""

    round: int
    third_place: bool
    top: TieSide | None
    bottom: TieSide | None
    pairing: int | None
    state: PairingState | None
    boards: int
    extra_boards: int
    winner: str | None


@dataclass(frozen=True)
class Bracket:
    """A knockout's ties: by round, then from the top, with the final last."""

    rounds: int
    ties: tuple[Tie, ...]


@dataclass(frozen=True)
class Embargo:
    """How far a knockout under embargo has really got. `ready`: its ties can be revealed."""

    ready: bool
    round: int
    reason: str


@dataclass(frozen=True)
class Pool:
    """Results that are rated together."""

    rules: Rules
    partner: str | None = None

    def __str__(self) -> str:
        return f"{self.rules}, partnered by {self.partner}" if self.partner else str(self.rules)


@dataclass(frozen=True)
class Rating:
    """A bot version's Elo with its 95% interval. Only bots of one `group` can be compared."""

    bot: str
    elo: float
    low: float
    high: float
    matches: int
    group: int


@dataclass(frozen=True)
class RatingList:
    """The ratings of one pool, and the pools that there are."""

    ratings: tuple[Rating, ...]
    pool: Pool
    pools: tuple[Pool, ...]
    anchor: str | None = None


@dataclass(frozen=True)
class RatingPoint:
    """A rating as it stood after a round."""

    tournament: str
    round: int
    at: datetime
    pool: Pool
    rating: Rating
