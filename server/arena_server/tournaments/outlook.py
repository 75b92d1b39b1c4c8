"""What a team would have in a tournament if entries closed now, and what it may still enter.

The answers come from dry runs of `entries`, so they can't differ from what will happen.
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass

from sqlmodel import Session, select

from arena.errors import LimitError, RefusedError
from arena.values import Caller, EntrantStatus, Role, TournamentState
from arena_core.base.limits import Limits
from arena_core.formats.registry import is_continuous
from arena_server.store import bots, teams, tournaments
from arena_server.store.models import BotRow, EntrantRow
from arena_server.tournaments import entrant_versions, entries


@dataclass(frozen=True)
class ExpectedEntry:
    bot: str
    name: str
    """As in the results: with its version, if it is hosted."""
    automatic: bool
    """It is not entered yet, and `auto_enter` would take it."""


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
    query = select(BotRow.id, BotRow.name).where(BotRow.team_id == teams.find(session, team).id)
    own_bots = dict(session.exec(query).all())

    def own(entrant: EntrantRow) -> bool:
        return entrant.bot_id in own_bots

    with _dry_run(session):
        row = tournaments.find(session, name)
        entered = list(filter(own, tournaments.entrants(session, row)))
        if row.state == TournamentState.OPEN:
            entries.close(session, row, online, limits)
        added = [each for each in session.new if isinstance(each, EntrantRow) and own(each)]
        for entrant in added:  # `close` can't find these, as they are not stored
            entrant_versions.pin_current(session, entrant, row.closes_at)
        return [
            ExpectedEntry(own_bots[each.bot_id], each.name, automatic=each.id is None)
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
