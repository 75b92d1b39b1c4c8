"""What a team would have in a tournament if entries closed now, and what it may still enter.

The answers come from dry runs of `entries`, so they can't differ from what will happen.
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass

from sqlmodel import Session

from arena.errors import LimitError, RefusedError
from arena.values import Caller, EntrantStatus, Role, TournamentState
from arena_core.base.limits import Limits
from arena_core.formats.registry import is_continuous
from arena_server.store import bots, tournaments
from arena_server.store.models import EntrantRow
from arena_server.tournaments import entrant_versions, entries


@dataclass(frozen=True)
class ExpectedEntry:
    name: str
    """With its version, if it is hosted."""
    automatic: bool
    """It is not entered yet, and `auto_enter` would take it."""

    @property
    def bot(self) -> str:
        return self.name.partition("@")[0]


@dataclass(frozen=True)
class TeamOutlook:
    closed: bool
    entries: list[ExpectedEntry]
    may_enter: list[str]
    refusal: str | None
    """Why one of its other bots can't enter."""


def of_team(
    session: Session, name: str, team: str, online: Mapping[str, int], limits: Limits
) -> TeamOutlook:
    row = tournaments.find(session, name)
    closed = row.entries_closed and not is_continuous(row.settings)
    expected = _expected(session, name, team, online, limits)
    entered = {entry.bot for entry in expected if not entry.automatic}
    may_enter, refusal = [], None
    for bot in (each.bot for each in bots.listed(session, team, online)):
        if closed or bot in entered:
            continue
        try:
            with _dry_run(session):
                entries.enter(session, name, [bot], Caller(Role.TEAM, team), limits)
            may_enter.append(bot)
        except (RefusedError, LimitError) as error:
            refusal = str(error).splitlines()[0]
    return TeamOutlook(closed, expected, may_enter, refusal)


def _expected(
    session: Session, name: str, team: str, online: Mapping[str, int], limits: Limits
) -> list[ExpectedEntry]:
    def own(entrant: EntrantRow) -> bool:
        return entrant.name.partition("/")[0] == team

    with _dry_run(session):
        row = tournaments.find(session, name)
        entered = list(filter(own, tournaments.entrants(session, row)))
        if row.state == TournamentState.OPEN:
            entries.close(session, row, online, limits)
        added = [each for each in session.new if isinstance(each, EntrantRow) and own(each)]
        for entrant in added:  # `close` can't find these, as they are not stored
            entrant_versions.pin_current(session, entrant, row.closes_at)
        return [
            ExpectedEntry(each.name, automatic=each.id is None)
            for each in (*entered, *added)
            if each.status == EntrantStatus.ACTIVE
        ]


@contextmanager
def _dry_run(session: Session) -> Iterator[None]:
    """Changes stay in memory, and are then forgotten, so a read-only session will do."""
    try:
        with session.no_autoflush:
            yield
    finally:
        session.expunge_all()
