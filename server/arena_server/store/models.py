"""The tables. A change here needs a migration: see docs/contributor/contributing.md."""

from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import JSON, BigInteger, Column, Index, MetaData, UniqueConstraint, false
from sqlalchemy.orm.attributes import flag_modified
from sqlmodel import Field, SQLModel

from arena.plain import from_plain
from arena.settings import stored_settings
from arena.values import Settings


def utc_now() -> datetime:
    return datetime.now(UTC)


class Model(SQLModel):
    # SQLite's batch migrations can only alter constraints that have names.
    metadata = MetaData(
        naming_convention={
            "pk": "pk_%(table_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
            "uq": "uq_%(table_name)s_%(column_0_N_name)s",
            "ix": "ix_%(table_name)s_%(column_0_N_name)s",
            "ck": "ck_%(table_name)s_%(constraint_name)s",
        }
    )


def set_all(row: Model, values: Mapping[str, float]) -> None:
    """Writes the unchanged ones too, or each mix of columns would be compiled and cached apart."""
    for column, value in values.items():
        setattr(row, column, value)
        flag_modified(row, column)


class Row(Model):
    id: int = Field(default=None, primary_key=True)


class TeamRow(Row, table=True):
    __tablename__ = "team"

    name: str
    key: str = Field(unique=True)
    token_hash: str | None = None
    """None for the house, for the organiser, whose token is a file, and for a retired team."""
    disabled: bool = False
    roster_json: list[Any] | None = Field(default=None, sa_column=Column(JSON(none_as_null=True)))
    """Its other columns in the roster, each a heading and a text. For staff only."""
    created_at: datetime = Field(default_factory=utc_now)


class AssistantRow(Row, table=True):
    __tablename__ = "assistant"

    name: str
    key: str = Field(unique=True)
    token_hash: str | None = None
    """None once it is revoked."""
    added_at: datetime = Field(default_factory=utc_now)
    revoked_at: datetime | None = None


class BotRow(Row, table=True):
    __tablename__ = "bot"

    team_id: int = Field(foreign_key="team.id", index=True)
    name: str
    """In full: "team/name"."""
    key: str = Field(unique=True)
    kind: str
    version: int | None = None
    """The current version's number, once one has passed."""
    has_connected: bool = False
    retired: bool = Field(default=False, sa_column_kwargs={"server_default": false()})
    """It was deleted, and stays only for its results."""
    created_at: datetime = Field(default_factory=utc_now)


class VersionRow(Row, table=True):
    __tablename__ = "version"
    __table_args__ = (UniqueConstraint("bot_id", "number"),)

    bot_id: int = Field(foreign_key="bot.id")
    number: int
    state: str = Field(index=True)
    detail: str = ""
    runtime: str
    sha256: str
    """Empty once its files have been deleted. It then counts as failed."""
    size: int = Field(sa_type=BigInteger)
    built_size: int | None = Field(default=None, sa_type=BigInteger)
    """The bytes of disk that its build takes, once it has passed."""
    trial_json: dict[str, Any] | None = Field(None, sa_column=Column(JSON(none_as_null=True)))
    """The rules and clock of its trial, if any were asked for."""
    received_at: datetime
    chosen_at: datetime
    """When it was last uploaded or gone back to. The latest that has passed is current."""


class ChoiceRow(Row, table=True):
    """A version was uploaded, sent again or gone back to."""

    __tablename__ = "choice"

    version_id: int = Field(foreign_key="version.id", ondelete="CASCADE", index=True)
    at: datetime
    by: str | None = None
    """None for a choice from before 0.2.0."""


class TournamentRow(Row, table=True):
    __tablename__ = "tournament"

    name: str
    key: str = Field(unique=True)
    event: str | None = None
    event_key: str | None = Field(default=None, index=True)
    challenger_id: int | None = Field(default=None, foreign_key="team.id", index=True)
    """The team that asked for it, if it is practice."""
    private: bool = Field(default=False, sa_column_kwargs={"server_default": false()})
    """See privacy.py."""
    settings_json: dict[str, Any] = Field(sa_type=JSON)
    pool: str | None = Field(default=None, index=True)
    """The pool that it is rated in, as JSON; None for practice."""
    state: str = Field(index=True)
    reason: str = ""
    secret: bytes
    """Deals every board that no `SecretRow` has taken over."""
    replays: int = 0
    entries_closed: bool = False
    round: int = 0
    rounds: int = 0
    round_closed: bool = True
    """Absentees and ratings have been dealt with for the latest round. Or, in a continuous format,
    it takes no more pairings."""
    plan: list[Any] = Field(default_factory=list, sa_type=JSON)
    """The format's plan for the remaining rounds: see `TournamentFormat.pair`."""
    created_at: datetime = Field(default_factory=utc_now)
    closes_at: datetime | None = None
    starts_at: datetime | None = None
    started_at: datetime | None = None
    round_opened_at: datetime | None = None
    """In a continuous format, when the latest round began to take pairings."""
    next_round_at: datetime | None = None
    ended_at: datetime | None = None

    @property
    def settings(self) -> Settings:
        return from_plain(Settings, stored_settings(self.settings_json))


class DeletedTournamentRow(Model, table=True):
    """A tournament's id is in its matches' ids, so no later one may have it."""

    __tablename__ = "deleted_tournament"

    id: int = Field(primary_key=True, sa_column_kwargs={"autoincrement": False})
    name: str
    practice: bool
    at: datetime = Field(default_factory=utc_now)


class SecretRow(Row, table=True):
    """A secret that was drawn after the tournament's own: see `CommittedSecret`."""

    __tablename__ = "secret"
    __table_args__ = (Index(None, "tournament_id", "revealed"),)

    tournament_id: int = Field(foreign_key="tournament.id", index=True)
    secret: bytes
    cause: str
    from_round: int | None
    boards_json: list[Any] = Field(sa_type=JSON)
    revealed: bool = False
    """Published before the tournament is over. It must then deal nothing more."""


class EmbargoRow(Model, table=True):
    """How much of a tournament under embargo is public: see public_views.py."""

    __tablename__ = "embargo"

    tournament_id: int = Field(foreign_key="tournament.id", primary_key=True)
    rounds: int
    """As planned at the start. An early finish shortens the tournament's own number."""
    round: int = 1
    """The round that is being revealed."""
    revealed: int = 0
    """How many of its pairings have been."""


class InvitationRow(Model, table=True):
    __tablename__ = "invitation"

    tournament_id: int = Field(foreign_key="tournament.id", primary_key=True)
    team_id: int = Field(foreign_key="team.id", primary_key=True)


class EntrantRow(Row, table=True):
    __tablename__ = "entrant"
    __table_args__ = (
        UniqueConstraint("tournament_id", "name"),
        Index(None, "tournament_id", "status"),
    )

    tournament_id: int = Field(foreign_key="tournament.id")
    bot_id: int = Field(foreign_key="bot.id", index=True)
    name: str
    """The bot's name in this tournament's results."""
    sha256: str | None = None
    """The pinned version's bundle."""
    chosen_at: datetime | None = None
    """That version's `chosen_at` when it was pinned."""
    named_version: int | None = None
    """The version that the organiser entered by its number, which no upload replaces."""
    status: str
    seed: int | None = None
    standing_entry: bool = True
    """Entered on request rather than by qualifying, so it carries over to an event's next run."""


class PairingRow(Row, table=True):
    """The columns from `matches` on are the `PairingTotals` of its stored matches."""

    __tablename__ = "pairing"
    __table_args__ = (
        UniqueConstraint("tournament_id", "round", "number"),
        Index(None, "tournament_id", "state"),
        Index(None, "tournament_id", "rated"),
    )

    tournament_id: int = Field(foreign_key="tournament.id")
    round: int
    number: int
    first_id: int = Field(foreign_key="entrant.id", index=True)
    second_id: int | None = Field(foreign_key="entrant.id", index=True)
    """None for a bye."""
    state: str
    duplicate: bool = False
    on_honour: bool = False
    shared_cpus: bool = False
    rated: bool = False
    extra_boards: int = Field(default=0, sa_column_kwargs={"server_default": "0"})
    """Those that it has gone on to, as it was level."""
    matches: int = 0
    difference: int = 0
    split: int = 0
    first_wins: int = 0
    second_wins: int = 0
    first_sweeps: int = 0
    second_sweeps: int = 0
    first_faults: int = 0
    second_faults: int = 0
    first_absent: int = 0
    second_absent: int = 0
    first_sent: int = 0
    second_sent: int = 0


class SummaryRow(Model, table=True):
    """One entrant's part in the stored matches of a pairing: see summaries.py."""

    __tablename__ = "summary"

    pairing_id: int = Field(foreign_key="pairing.id", primary_key=True)
    entrant_id: int = Field(foreign_key="entrant.id", primary_key=True)
    deals: int = 0
    """Those that were played out. The next five columns are its side's points in them."""
    carte: int = 0
    denari: int = 0
    settebello: int = 0
    primiera: int = 0
    scope: int = 0
    thinking_ms: float = 0
    longest_ms: float = 0
    under_1_ms: int = 0
    """Each move counts in one of the five columns from here."""
    under_10_ms: int = 0
    under_100_ms: int = 0
    under_1000_ms: int = 0
    slower: int = 0
    timeout: int = 0
    illegal: int = 0
    crash: int = 0
    absent: int = 0


class ScoreRow(Model, table=True):
    """An entrant's `RunningScore`, in a continuous format."""

    __tablename__ = "score"

    entrant_id: int = Field(foreign_key="entrant.id", primary_key=True)
    elo: float
    variance: float
    matches: int = 0
    matches_won: int = 0
    difference: int = 0
    won: int = 0
    drawn: int = 0
    lost: int = 0
    faults: int = 0
    thinking_s: float = 0


class TableTimeRow(Model, table=True):
    """A team's use of a continuous tournament's tables, as it stood `at`. It fades from then."""

    __tablename__ = "table_time"

    tournament_id: int = Field(foreign_key="tournament.id", primary_key=True)
    team: str = Field(primary_key=True)
    seconds: float
    at: datetime


class JobRow(Row, table=True):
    __tablename__ = "job"
    __table_args__ = (UniqueConstraint("pairing_id", "first_board"),)

    pairing_id: int = Field(foreign_key="pairing.id")
    first_board: int
    boards: int
    extra: bool = Field(default=False, sa_column_kwargs={"server_default": false()})
    """It is played only if its pairing goes on to extra boards."""
    attempt: int = 0
    claimed: bool = False
    """The latest attempt may still store its matches."""
    stored: bool = False
    failures: int = 0

    @property
    def board_numbers(self) -> range:
        return range(self.first_board, self.first_board + self.boards)


class DiscardRow(Model, table=True):
    """An attempt whose matches don't count."""

    __tablename__ = "discard"

    job_id: int = Field(foreign_key="job.id", primary_key=True)
    attempt: int = Field(primary_key=True)
    cause: str
    at: datetime = Field(default_factory=utc_now)


class MatchRow(Model, table=True):
    __tablename__ = "match"

    pairing_id: int = Field(foreign_key="pairing.id", primary_key=True)
    board: int = Field(primary_key=True)
    half: int = Field(primary_key=True)
    attempt: int
    score_0: int
    score_1: int
    winner: int | None
    forfeit: bool
    packed: bytes
    """The whole outcome: see packing.py. Its seed follows from the tournament's secret."""


class OutputRow(Model, table=True):
    __tablename__ = "output"

    job_id: int = Field(foreign_key="job.id", primary_key=True)
    half: int = Field(primary_key=True)
    seat: int = Field(primary_key=True)
    entrant_id: int = Field(foreign_key="entrant.id", index=True)
    packed: bytes
    """UTF-8 in zlib."""


class ActRow(Row, table=True):
    __tablename__ = "act"

    tournament_id: int | None = Field(default=None, foreign_key="tournament.id", index=True)
    """None for one of the arena's own: see arena_acts.py."""
    at: datetime = Field(default_factory=utc_now)
    by: str
    kind: str
    subject: str
    reason: str
    round: int


class PostRow(Row, table=True):
    __tablename__ = "post"

    kind: str
    text: str
    by: str
    at: datetime = Field(default_factory=utc_now)
    retracted_by: str | None = None
    retracted_at: datetime | None = None


class RatingPointRow(Model, table=True):
    __tablename__ = "rating_point"

    entrant_id: int = Field(foreign_key="entrant.id", primary_key=True)
    round: int = Field(primary_key=True)
    at: datetime
    elo: float
    low: float
    high: float
    matches: int
    group: int


class ServerLockRow(Model, table=True):
    """The process that last held the lock on a PostgreSQL database: see server_lock.py."""

    __tablename__ = "tenure"

    holder: str = Field(primary_key=True)
