"""The bots that the arena knows."""

from collections.abc import Iterable, Mapping

from sqlmodel import Session, col, func, select

from arena.errors import InvalidError, LimitError, NotAllowedError, NotFoundError, RefusedError
from arena.values import Bot, BotKind, Caller, Role
from arena_core.base.limits import Limits
from arena_core.base.names import (
    HOUSE_TEAM,
    NEEDS_NUMBA,
    SEARCHERS,
    checked_name,
    did_you_mean,
    name_key,
    quoted,
)
from arena_server.store import teams
from arena_server.store.models import BotRow, TeamRow

_IN_USE = ~col(BotRow.retired)


def ensure_house(session: Session, names: Iterable[str]) -> None:
    team = teams.find(session, HOUSE_TEAM)
    for name in (f"{HOUSE_TEAM}/{name}" for name in names):
        if lookup(session, name) is None:
            session.add(BotRow(team_id=team.id, name=name, key=name, kind=BotKind.HOUSE))


def lookup(session: Session, name: str) -> BotRow | None:
    return session.exec(select(BotRow).where(BotRow.key == name_key(name))).first()


def find(session: Session, name: str, caller: Caller | None = None) -> BotRow:
    """The bot called "team/name", or just "name" within the caller's team."""
    if bot := lookup(session, in_full(name, caller)):
        return bot
    if name_key(name) in SEARCHERS:
        raise NotFoundError(f"{NEEDS_NUMBA.format(bot=name_key(name))}.")
    known = list(session.exec(select(BotRow.name)))
    if caller and caller.role is Role.TEAM and "/" not in name:
        # Many teams choose the same names, and another's bot is not what this one meant.
        known = [each for each in known if each.partition("/")[0] in (caller.team, HOUSE_TEAM)]
    namesakes = [each for each in known if name_key(each.partition("/")[2]) == name_key(name)]
    hint = f' Did you mean "{namesakes[0]}"?' if namesakes else did_you_mean(name, known)
    raise NotFoundError(
        f"there is no bot {quoted(in_full(name, caller))}.{hint} "
        "A bot exists once it has connected or been submitted; see: arena bot list."
    )


def find_partner(session: Session, name: str) -> str:
    """The full name of the house bot that `name` means."""
    bot = find(session, name if "/" in name else f"{HOUSE_TEAM}/{name}")
    if bot.kind != BotKind.HOUSE:
        raise InvalidError(f"a partner is a house bot, such as house/greedy, not {bot.name}.")
    return bot.name


def check_owner(caller: Caller, bot_name: str) -> None:
    team = bot_name.partition("/")[0]
    if not caller.role.is_staff and name_key(team) != name_key(caller.team or ""):
        raise NotAllowedError(
            f"{quoted(bot_name)} is not a bot of {caller.team}, and a team acts only for its own."
        )


def find_own(session: Session, name: str, caller: Caller) -> BotRow:
    check_owner(caller, in_full(name, caller))
    return find(session, name, caller)


def checked_own(session: Session, name: str, caller: Caller, limits: Limits) -> tuple[TeamRow, str]:
    """The team and the full name of a bot that the caller has, or may make."""
    full = in_full(name, caller)
    check_owner(caller, full)
    team_name, _, own = full.partition("/")
    team = teams.find(session, team_name)
    if team.name == HOUSE_TEAM:
        raise NotAllowedError("house bots are built in. Choose a name of your own.")
    full = f"{team.name}/{checked_name(own, 'bot', limits.name_length)}"
    if team.token_hash is None and team.disabled:
        raise RefusedError(f'"{team.name}" is retired.')
    if (bot := lookup(session, full)) and bot.retired:
        raise RefusedError(f"{bot.name} is retired, and keeps its name. Choose another.")
    count = session.exec(select(func.count()).where(BotRow.team_id == team.id, _IN_USE)).one()
    if count >= limits.bots_per_team and bot is None:
        raise LimitError(
            f"{team.name} has {count} bots, the limit bots_per_team. Use one of their names."
        )
    return team, full


def find_or_add(
    session: Session, name: str, caller: Caller, limits: Limits, kind: BotKind
) -> BotRow:
    """One of the caller's own bots, which is connecting or being uploaded."""
    team, full = checked_own(session, name, caller, limits)
    bot = lookup(session, full) or BotRow(team_id=team.id, name=full, key=name_key(full), kind=kind)
    if kind is BotKind.REMOTE:
        bot.has_connected = True
        if bot.version is None:
            bot.kind = kind
    session.add(bot)
    session.flush()
    return bot


def listed(session: Session, team: str | None, online: Mapping[str, int]) -> list[Bot]:
    query = select(BotRow).where(_IN_USE)
    if team is not None:
        query = query.where(BotRow.team_id == teams.find(session, team).id)
    rows = sorted(session.exec(query), key=lambda bot: bot.key)
    return [
        Bot(
            r.name,
            BotKind(r.kind),
            can_play(r, online),
            online.get(r.name),
            r.created_at,
            r.version,
        )
        for r in rows
    ]


def current_names(session: Session) -> set[str]:
    """Every bot's name as it would be in a tournament that started now."""
    query = select(BotRow.name, BotRow.version).where(_IN_USE)
    return {versioned(*each) for each in session.exec(query)}


def versioned(name: str, number: int | None) -> str:
    return name if number is None else f"{name}@{number}"


def can_play(bot: BotRow, online: Mapping[str, int]) -> bool:
    return bot.kind == BotKind.HOUSE or bot.version is not None or bot.name in online


def in_full(name: str, caller: Caller | None) -> str:
    name = name.strip()
    return f"{caller.team}/{name}" if caller and caller.team and "/" not in name else name
