"""Challenges: unrated tournaments of one pairing, within a team's quota."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import timedelta

from sqlmodel import Session, col, func, select

from arena.errors import InvalidError, LimitError, RefusedError
from arena.values import BotKind, Caller, ClockKind, EntrantStatus, Role, Settings, TournamentState
from arena_core.base.limits import Limits
from arena_server.store import bots, teams, tournaments, versions
from arena_server.store.models import (
    BotRow,
    DeletedTournamentRow,
    EntrantRow,
    TeamRow,
    TournamentRow,
    utc_now,
)
from arena_server.tournaments import lifecycle
from arena_server.tournaments.admission import REMOTE_UNDER_CPU_CLOCK
from arena_server.tournaments.settings import checked
from arena_server.tournaments.team_clocks import HIGHEST_TARGET, check_times, open_settings


def challenge(
    session: Session,
    names: tuple[str, str],
    settings: Settings,
    caller: Caller,
    online: Mapping[str, int],
    limits: Limits,
    *,
    private: bool = False,
) -> int:
    settings = checked(replace(settings, rounds=1, per_team=2), utc_now())
    if settings.rules.target > HIGHEST_TARGET:
        raise InvalidError(f"practice is played to a target of at most {HIGHEST_TARGET}.")
    check_times(settings, [Settings(), *open_settings(session)], caller, limits)
    (own, own_number), (opponent, their_number) = (_find(session, name, caller) for name in names)
    bots.check_owner(caller, own.name)
    if own.id == opponent.id and (own_number or own.version) == (their_number or own.version):
        other = f", or another version, as in {own.name}@1" * ((own.version or 0) > 1)
        raise InvalidError(f"{own.name} can't challenge itself. Name another bot{other}.")
    for bot in (own, opponent):
        if bot.retired:
            raise RefusedError(f"{bot.name} can't practise: it is retired.")
        if session.get_one(TeamRow, bot.team_id).disabled:
            raise RefusedError(f"{bot.name} can't practise: its team is disabled.")
        if bot.kind == BotKind.REMOTE and settings.clock is ClockKind.CPU:
            raise RefusedError(f"{bot.name} can't practise: {REMOTE_UNDER_CPU_CLOCK}")
        if not bots.can_play(bot, online):
            raise RefusedError(f"{bot.name} can't practise: it is not connected.")
    team = teams.find(session, caller.team or "")
    if caller.role is not Role.ORGANISER:
        _check_quota(session, team, 2 * settings.boards, limits)

    number = session.exec(select(func.count(col(TournamentRow.challenger_id)))).one() + 1
    number += session.exec(select(func.count()).where(DeletedTournamentRow.practice)).one()
    row = lifecycle.add(session, lifecycle.free_name(session, f"practice-{number}"), settings, None)
    row.challenger_id, row.pool, row.private = team.id, None, private
    for bot, version in ((own, own_number), (opponent, their_number)):
        # Not through `EntrantList`, which holds a bot once.
        entrant = EntrantRow(
            tournament_id=row.id,
            bot_id=bot.id,
            name=bots.versioned(bot.name, version),
            named_version=version,
            status=EntrantStatus.ACTIVE,
        )
        session.add(entrant)
    return lifecycle.start(session, row.name, online, limits)


def _find(session: Session, name: str, caller: Caller) -> tuple[BotRow, int | None]:
    """Any bot; or one of the caller's own, with the number of the version that was named."""
    if "@" not in name:
        return bots.find(session, name, caller), None
    bot, version = versions.find_passed(session, name, caller)
    return bot, version.number


def _check_quota(session: Session, team: TeamRow, matches: int, limits: Limits) -> None:
    own = select(TournamentRow).where(TournamentRow.challenger_id == team.id)
    running = session.exec(own.where(col(TournamentRow.state).in_(tournaments.LIVE))).all()
    if len(running) >= limits.practice_at_once:
        raise LimitError(
            f"{team.name} has {len(running)} challenges running, the limit practice_at_once. "
            f'Wait for "{running[0].name}" to end.'
        )
    recent = session.exec(own.where(TournamentRow.created_at > utc_now() - timedelta(days=1)))
    used = sum(2 * row.settings.boards for row in recent if row.state != TournamentState.CANCELLED)
    if used + matches > limits.practice_matches:
        raise LimitError(
            f"{team.name} has asked for {used} practice matches in 24 hours, and {matches} more "
            f"would pass {limits.practice_matches}, the limit practice_matches."
        )
