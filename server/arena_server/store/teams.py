"""Teams and the hashes of their tokens."""

import hashlib
import secrets
from collections.abc import Iterable

from sqlmodel import Session, col, select

from arena.errors import AlreadyExistsError, NotFoundError, RefusedError
from arena.grades import RosterEntry
from arena.values import Team
from arena_core.base.names import (
    HOUSE_TEAM,
    ORGANISER_TEAM,
    checked_name,
    did_you_mean,
    is_reserved,
    name_key,
    quoted,
)
from arena_server.store import arena_acts
from arena_server.store.models import TeamRow

BUILT_IN = (HOUSE_TEAM, ORGANISER_TEAM)


def new_token() -> str:
    # The prefix keeps a shell from reading a token as a flag, or a spreadsheet as a formula.
    return f"arena_{secrets.token_hex(24)}"


def token_hash(token: str) -> str:
    """A token is 192 random bits, so a plain hash is as good as a slow one."""
    return hashlib.sha256(token.encode()).hexdigest()


def ensure_built_in(session: Session) -> None:
    for name in BUILT_IN:
        if lookup(session, name) is None:
            session.add(TeamRow(name=name, key=name))


def find(session: Session, name: str) -> TeamRow:
    if team := lookup(session, name):
        return team
    hint = did_you_mean(name, session.exec(select(TeamRow.name))) or " See: arena team list."
    raise NotFoundError(f"there is no team {quoted(name)}.{hint}")


def find_ordinary(session: Session, name: str, *, or_retired: bool = False) -> TeamRow:
    team = find(session, name)
    if team.name in BUILT_IN:
        raise RefusedError(f'"{team.name}" is built in, and can\'t be changed.')
    if team.token_hash is None and not or_retired:
        raise RefusedError(f'"{team.name}" is retired.')
    return team


def add(session: Session, name: str, longest: int) -> Team:
    [team] = add_missing(session, [name], longest)
    if find(session, team.name).token_hash is None:
        raise AlreadyExistsError(
            f'a retired team has results as "{team.name}". To free the name: arena team rename.'
        )
    if team.token is None:
        raise AlreadyExistsError(
            f'there is already a team "{team.name}". To give it a new token: arena team rotate.'
        )
    return team


def add_missing(session: Session, names: Iterable[str], longest: int) -> list[Team]:
    """Each named team once; only those that are new have a token."""
    teams = []
    for name, row in looked_up(session, names, longest):
        if row:
            teams.append(describe(row))
        else:
            teams.append(Team(name, token := new_token()))
            session.add(TeamRow(name=name, key=name_key(name), token_hash=token_hash(token)))
            arena_acts.record(session, "add-team", name)
    return teams


def looked_up(
    session: Session, names: Iterable[str], longest: int
) -> list[tuple[str, TeamRow | None]]:
    """Each name once, with its team if there is one. Raises for a name that can't be a team's."""
    found: dict[str, tuple[str, TeamRow | None]] = {}
    for text in names:
        row = lookup(session, name := checked_new(session, text, longest))
        found.setdefault(name_key(name), (row.name if row else name, row))
    return list(found.values())


def import_roster(
    session: Session, names: Iterable[str], entries: Iterable[RosterEntry], longest: int
) -> list[Team]:
    """A team's other columns replace those that it had."""
    imported = add_missing(session, names, longest)
    for entry in entries:
        team = find_ordinary(session, entry.team, or_retired=True)
        if team.token_hash is not None:
            team.roster_json = [[cell.heading, cell.text] for cell in entry.cells]
    return imported


def checked_new(session: Session, text: str, longest: int) -> str:
    """`text` as a name to give a team, which another may have."""
    name = checked_name(text, "team", longest)
    if name_key(name) in BUILT_IN or (is_reserved(name) and lookup(session, name) is None):
        raise AlreadyExistsError(f'the name "{name}" belongs to the arena. Choose another.')
    return name


def describe(row: TeamRow) -> Team:
    return Team(row.name, None, row.disabled)


def ordinary(session: Session) -> list[TeamRow]:
    """The teams that the organiser has added, by name."""
    query = select(TeamRow).where(col(TeamRow.token_hash).is_not(None))
    return sorted(session.exec(query), key=lambda team: team.key)


def lookup(session: Session, name: str) -> TeamRow | None:
    return session.exec(select(TeamRow).where(TeamRow.key == name_key(name))).first()
