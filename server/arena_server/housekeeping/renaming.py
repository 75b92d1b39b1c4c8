"""Renaming a team, in one transaction.

The name changes in every result too. So the team's ratings stay joined, and nothing is left under
the old name for another team to take over. No seed and no stored match depends on a name.
"""

from sqlmodel import Session, col, func, or_, select

from arena.errors import AlreadyExistsError, RefusedError
from arena.values import Team
from arena_core.base.limits import Limits
from arena_core.base.names import ORGANISER_TEAM, actor_name, name_key
from arena_core.base.phrases import command
from arena_server.store import arena_acts, teams, tournaments
from arena_server.store.models import (
    ActRow,
    BotRow,
    ChoiceRow,
    EntrantRow,
    JobRow,
    PairingRow,
    TableTimeRow,
    TeamRow,
    TournamentRow,
)

_ACTS_ON_A_BOT = ("late-entry", "withdraw", "disqualify")
_ACTS_ON_A_TEAM = ("invite", "rotate-token", "disable-team", "enable-team")


def rename_team(
    session: Session, name: str, new_name: str, reason: str, limits: Limits
) -> tuple[str, Team]:
    """Returns the name that it had, and the team."""
    team = teams.find_ordinary(session, name, or_retired=True)
    old, new = team.name, teams.checked_new(session, new_name, limits.name_length)
    if (other := teams.lookup(session, new)) and other.id != team.id:
        raise AlreadyExistsError(f'there is already a team "{other.name}". Choose another name.')
    if new == old:
        return old, teams.describe(team)
    _check_no_remote_bot_is_seated(session, team)

    def renamed(bot: str) -> str:
        return f"{new}/{bot.partition('/')[2]}"

    team.name, team.key = new, name_key(new)
    for bot in session.exec(select(BotRow).where(BotRow.team_id == team.id)).all():
        bot.name, bot.key = renamed(bot.name), name_key(renamed(bot.name))
    entrants = session.exec(select(EntrantRow).join(BotRow).where(BotRow.team_id == team.id)).all()
    for entrant in entrants:
        entrant.name = renamed(entrant.name)
    for used in session.exec(select(TableTimeRow).where(TableTimeRow.team == old)).all():
        used.team = new
    # Not LIKE, which in SQLite ignores case.
    on_a_bot = func.substr(ActRow.subject, 1, len(old) + 1) == f"{old}/"
    for act in session.exec(
        select(ActRow).where(on_a_bot, col(ActRow.kind).in_(_ACTS_ON_A_BOT))
    ).all():
        act.subject = renamed(act.subject)
    on_the_team = (ActRow.subject == old, col(ActRow.kind).in_(_ACTS_ON_A_TEAM))
    for act in session.exec(select(ActRow).join(TournamentRow).where(*on_the_team)).all():
        act.subject = new
    for act in session.exec(select(ActRow).where(ActRow.by == actor_name(old))).all():
        act.by = actor_name(new)
    for choice in session.exec(select(ChoiceRow).where(ChoiceRow.by == actor_name(old))).all():
        choice.by = actor_name(new)
    arena_acts.record(session, "rename-team", subject := f'"{old}" to "{new}"', reason)
    for tournament_id in sorted({entrant.tournament_id for entrant in entrants}):
        row = tournaments.get(session, tournament_id)
        tournaments.record_act(session, row, ORGANISER_TEAM, "rename-team", subject, reason)
    return old, teams.describe(team)


def _check_no_remote_bot_is_seated(session: Session, team: TeamRow) -> None:
    """A job in play finds a remote bot's connection by name, and would count it as absent."""
    seated = or_(PairingRow.first_id == EntrantRow.id, PairingRow.second_id == EntrantRow.id)
    query = select(EntrantRow.name, TournamentRow.name).join(BotRow).join(TournamentRow)
    query = query.join(PairingRow, seated).join(JobRow).where(JobRow.claimed)
    remote = (BotRow.team_id == team.id, col(EntrantRow.sha256).is_(None))
    if found := session.exec(query.where(*remote)).first():
        bot, tournament = found
        raise RefusedError(
            f'{bot} is playing in "{tournament}" just now. Try again between its matches; '
            f"to start no more of them, run: {command('tournament', 'pause', tournament)}"
        )
