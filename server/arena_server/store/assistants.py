"""Assistants and the hashes of their tokens."""

from sqlmodel import Session, select

from arena.errors import AlreadyExistsError, NotFoundError
from arena.values import Assistant
from arena_core.base.names import checked_name, did_you_mean, name_key, quoted
from arena_core.base.phrases import command
from arena_server.store import arena_acts
from arena_server.store.models import AssistantRow, utc_now
from arena_server.store.teams import new_token, token_hash


def add(session: Session, text: str, longest: int) -> Assistant:
    """A new assistant, or a revoked one with a new token."""
    name, token = checked_name(text, "assistant", longest), new_token()
    row = _lookup(session, name)
    if row is None:
        row = AssistantRow(name=name, key=name_key(name))
    elif row.revoked_at is None:
        raise AlreadyExistsError(
            f'there is already an assistant "{row.name}". To replace the token, first run: '
            f"{command('assistant', 'revoke', row.name)}"
        )
    row.token_hash, row.added_at, row.revoked_at = token_hash(token), utc_now(), None
    session.add(row)
    arena_acts.record(session, "add-assistant", row.name)
    return describe(row, token)


def revoke(session: Session, name: str) -> Assistant:
    if (row := _lookup(session, name)) is None:
        hint = did_you_mean(name, session.exec(select(AssistantRow.name)))
        raise NotFoundError(
            f"there is no assistant {quoted(name)}.{hint or ' See: arena assistant list.'}"
        )
    if row.revoked_at is None:
        row.token_hash, row.revoked_at = None, utc_now()
        arena_acts.record(session, "revoke-assistant", row.name)
    return describe(row)


def rows(session: Session) -> list[AssistantRow]:
    return sorted(session.exec(select(AssistantRow)), key=lambda row: row.key)


def describe(row: AssistantRow, token: str | None = None) -> Assistant:
    return Assistant(name=row.name, token=token, added_at=row.added_at, revoked_at=row.revoked_at)


def _lookup(session: Session, name: str) -> AssistantRow | None:
    return session.exec(select(AssistantRow).where(AssistantRow.key == name_key(name))).first()
