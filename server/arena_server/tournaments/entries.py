"""Who may enter, and who is in. Each public function runs in one transaction."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import datetime

from sqlmodel import Session, select

from arena.errors import LimitError, NotAllowedError, RefusedError
from arena.values import BotKind, Caller, EntrantStatus, TournamentState, VersionState
from arena_core.base.limits import Limits
from arena_core.base.names import ARENA, ORGANISER_TEAM, actor_name, actor_of, name_key
from arena_core.base.phrases import command, local_time
from arena_core.formats.registry import FORMATS, is_continuous
from arena_server.results import overview
from arena_server.store import bots, teams, tournaments, versions
from arena_server.store.models import (
    BotRow,
    EntrantRow,
    InvitationRow,
    TeamRow,
    TournamentRow,
    utc_now,
)
from arena_server.tournaments import auto_entry, entrant_versions
from arena_server.tournaments.admission import EntrantList


def enter(session: Session, name: str, names: Sequence[str], caller: Caller, limits: Limits) -> int:
    row = tournaments.find(session, name, coming=True)
    _check_not_grading(row)
    field, by = EntrantList(session, row, limits), actor_of(caller)
    if not caller.role.is_staff and len(names) > limits.bots_per_team:
        raise LimitError(f"that is over {limits.bots_per_team} bots, the limit bots_per_team.")
    for bot, number in [_find_entry(session, each, caller) for each in names]:
        refusal = f'{bot.name} can\'t enter "{row.name}"'
        if TournamentState(row.state).over:
            raise RefusedError(f"{refusal}: it is {row.state}.")
        if number and is_continuous(row.settings):
            fix = command("bot", "use", bots.versioned(bot.name, number))
            raise RefusedError(
                f"{refusal} by number: the current version plays. Change that with: {fix}"
            )
        entrant = field.entrants.get(bot.id)
        # An entry by qualifying is for one run, and is removed if the qualifier's result changes.
        lasting = caller.role.is_staff or is_open_to(session, row, bot)
        has_played = entrant is not None and row.round > 0
        if entrant and has_played and number and entrant.name != bots.versioned(bot.name, number):
            raise RefusedError(f"{refusal} as version {number}: it has played as {entrant.name}.")
        if entrant and entrant.status == EntrantStatus.ACTIVE:
            entrant.standing_entry |= lasting
            if number and not has_played:
                pinned = entrant.name
                _name_version(session, row, entrant, number)
                if _closed(row) and entrant.name != pinned:
                    tournaments.record_act(session, row, by, "late-entry", entrant.name)
            continue
        ineligibility = field.ineligibility(bot)
        if not caller.role.is_staff and (barred := _team_refusal(session, row, bot)):
            fix = command("tournament", "enter", row.name, bot.name)
            ask = "" if ineligibility else f"\nAsk the organiser to run: {fix}"
            raise RefusedError(f"{refusal}: {barred}{ask}")
        if ineligibility:
            raise RefusedError(f"{refusal}: {ineligibility}")
        entrant = field.admit(bot, asked_for=lasting)
        if caller.role.is_staff and not has_played:
            _name_version(session, row, entrant, number)
        if _closed(row) or has_played:
            tournaments.record_act(session, row, by, "late-entry", entrant.name)
    return row.id


def already_in(session: Session, name: str, names: Sequence[str], caller: Caller) -> list[str]:
    """For each bot, the entrant that entering it would leave as it is; or else ""."""
    row = tournaments.find(session, name, coming=True)
    active = {name_key(e.name.partition("@")[0]): e.name for e in tournaments.active(session, row)}
    found = []
    for bot, _, number in (bots.in_full(each, caller).partition("@") for each in names):
        entrant = active.get(name_key(bot), "")
        found.append(entrant if number in ("", entrant.partition("@")[2]) else "")
    return found


def _find_entry(session: Session, name: str, caller: Caller) -> tuple[BotRow, int | None]:
    """The bot, and the number of the version if the name holds one."""
    bot_name, at, _ = name.partition("@")
    bot = bots.find(session, bot_name, caller)
    bots.check_owner(caller, bot.name)
    if not at:
        return bot, None
    _, version = versions.find(session, name, caller)
    full = bots.versioned(bot.name, version.number)
    if version.state != VersionState.PASSED:
        raise RefusedError(f"{full} has not passed its trial, so it can't play.")
    if not caller.role.is_staff:
        raise NotAllowedError(
            f"only the organiser enters a version by its number. Enter {bot.name}, and make that "
            f"version current with: {command('bot', 'use', full)}"
        )
    return bot, version.number


def _name_version(
    session: Session, row: TournamentRow, entrant: EntrantRow, number: int | None
) -> None:
    entrant.named_version = number
    entrant_versions.pin_anew(session, row, entrant)


def _team_refusal(session: Session, row: TournamentRow, bot: BotRow) -> str | None:
    """Why the bot's own team can't enter it now, if that is so."""
    settings = row.settings
    if _closed(row):
        when = local_time(row.closes_at or row.starts_at or utc_now(), settings.timezone)
        return f"entries closed at {when}."
    if is_open_to(session, row, bot):
        return None
    if settings.qualify_from is None:
        return "it is by invitation."
    if _has_qualified(row, bot, _qualifiers(session, row)):
        return None
    kept = ", in the versions that played there" if settings.keep_versions else ""
    return f'it is for the top {settings.qualify_top} of "{settings.qualify_from}"{kept}.'


def withdraw(session: Session, name: str, bot_name: str, reason: str, caller: Caller) -> int:
    row = tournaments.find(session, name, coming=True)
    entrant = tournaments.find_entrant(session, row, bot_name, caller)
    bots.check_owner(caller, entrant.name)
    if TournamentState(row.state).over:
        raise RefusedError(f'"{row.name}" is {row.state}, so nobody can withdraw.')
    _check_not_grading(row)
    check_not_anchor(row, entrant)
    withdraw_entrant(session, row, entrant, actor_of(caller), reason)
    return row.id


def _check_not_grading(row: TournamentRow) -> None:
    if row.settings.against:
        raise RefusedError(f'"{row.name}" is a grading, so no bot enters or leaves it.')


def check_not_anchor(row: TournamentRow, entrant: EntrantRow) -> None:
    if entrant.name in row.settings.against:
        raise RefusedError(f'{entrant.name} stays in "{row.name}": it is a baseline.')
    if (play := FORMATS[row.settings.format].continuous) and entrant.name == play.anchor:
        raise RefusedError(
            f'{entrant.name} stays in "{row.name}": every rating is measured from it.'
        )


def withdraw_entrant(
    session: Session, row: TournamentRow, entrant: EntrantRow, by: str, why: str
) -> None:
    if entrant.status == EntrantStatus.ACTIVE:
        # The row stays, so that neither qualifying nor auto_enter brings the bot back.
        entrant.status = EntrantStatus.WITHDRAWN
        if _closed(row) or row.round or by != actor_name(entrant.name.partition("/")[0]):
            tournaments.record_act(session, row, by, "withdraw", entrant.name, why)


def invite(session: Session, name: str, team_names: Iterable[str], by: str = ORGANISER_TEAM) -> int:
    row = tournaments.find(session, name, coming=True)
    if not (row.settings.invite_only or row.settings.qualify_from):
        raise RefusedError(f'"{row.name}" is open to every team, so it needs no invitations.')
    if TournamentState(row.state).over:
        raise RefusedError(f'"{row.name}" is {row.state}.')
    for team in [teams.find(session, each) for each in team_names]:
        if session.get(InvitationRow, (row.id, team.id)) is None:
            session.add(InvitationRow(tournament_id=row.id, team_id=team.id))
            tournaments.record_act(session, row, by, "invite", team.name)
    return row.id


def awaited_qualifier(session: Session, row: TournamentRow) -> TournamentRow | None:
    """The tournament that this one takes its entrants from, while that is not over."""
    if (name := row.settings.qualify_from) is None:
        return None
    source = tournaments.find(session, name)
    return None if TournamentState(source.state).over else source


def admit_qualifiers(session: Session, row: TournamentRow, limits: Limits) -> None:
    """Brings an open tournament's field into line with its qualifier's current standings."""
    qualifiers = _qualifiers(session, row)
    for entrant in tournaments.active(session, row):
        bot = session.get_one(BotRow, entrant.bot_id)
        invited = entrant.standing_entry or is_open_to(session, row, bot)
        if not (invited or _has_qualified(row, bot, qualifiers)):
            session.delete(entrant)
        else:
            entrant_versions.pin_fixed(session, entrant)
    field = EntrantList(session, row, limits)
    earlier = set(field.entrants)
    field.admit_eligible(qualifiers)
    for bot_id in field.entrants.keys() - earlier:
        # The qualifier may have ended after this one's entries closed.
        entrant_versions.pin_anew(session, row, field.entrants[bot_id], row.closes_at)


def in_qualifying_order(
    session: Session, row: TournamentRow, field: Sequence[EntrantRow]
) -> list[EntrantRow]:
    """A bot that stands in for its team's takes that one's place. The rest follow, as they were."""
    qualifiers = _qualifiers(session, row)

    def place(entrant: EntrantRow) -> int:
        bot = session.get_one(BotRow, entrant.bot_id)
        own = (n for n, each in enumerate(qualifiers) if each.id == bot.id)
        of_team = (n for n, each in enumerate(qualifiers) if _has_qualified(row, bot, [each]))
        return next(own, next(of_team, len(qualifiers)))

    return sorted(field, key=place)


def readmit_absentees(
    session: Session,
    row: TournamentRow,
    limits: Limits,
    among: Collection[int | None] | None = None,
) -> None:
    """Undoes the latest round's withdrawals for absence: all, or those `among` these ids."""
    acts = overview.details(session, row).acts
    withdrawals = {act.subject: act for act in acts if act.kind == "withdraw"}
    field = EntrantList(session, row, limits)
    for entrant in field.entrants.values():
        act = withdrawals.get(entrant.name)
        is_meant = among is None or entrant.id in among
        if is_meant and act and (act.by, act.round) == (ARENA, row.round):
            bot = session.get_one(BotRow, entrant.bot_id)
            if entrant.status == EntrantStatus.WITHDRAWN and field.ineligibility(bot) is None:
                field.admit(bot, asked_for=entrant.standing_entry)
                why = "the round that it missed is replayed"
                tournaments.record_act(session, row, ARENA, "late-entry", entrant.name, why)


def close(session: Session, row: TournamentRow, online: Mapping[str, int], limits: Limits) -> None:
    """Makes the entries that the tournament makes by itself, and pins every version."""
    if row.entries_closed:
        return
    row.closes_at = min(filter(None, (row.closes_at, row.starts_at, utc_now())))
    if row.settings.auto_enter:
        candidates = auto_entry.in_order(session, online, row.closes_at)
        EntrantList(session, row, limits).admit_eligible(
            bot for bot in candidates if is_open_to(session, row, bot)
        )
    row.entries_closed = True
    for entrant in tournaments.entrants(session, row):
        entrant_versions.pin_current(session, entrant, row.closes_at)


def auto_enter_after_closing(
    session: Session, row: TournamentRow, bot: BotRow, sent: datetime, limits: Limits
) -> None:
    """Makes the entry that `close` would have made, had the bot's upload passed by then."""
    if not (row.settings.auto_enter and is_open_to(session, row, bot)):
        return
    query = select(EntrantRow).join(BotRow).where(EntrantRow.tournament_id == row.id)
    of_team = session.exec(query.where(BotRow.team_id == bot.team_id)).all()
    if any(each.bot_id == bot.id for each in of_team):
        return
    active = [each for each in of_team if each.status == EntrantStatus.ACTIVE]
    unasked = [each for each in active if not each.standing_entry]
    older = [each for each in unasked if each.chosen_at is None or each.chosen_at <= sent]
    enabled = not session.get_one(TeamRow, bot.team_id).disabled
    if older and enabled and len(active) >= row.settings.per_team:
        session.delete(
            min(older, key=lambda each: (each.sha256 is not None, each.chosen_at or sent))
        )
    field = EntrantList(session, row, limits)
    field.admit_eligible([bot])
    if entrant := field.entrants.get(bot.id):
        entrant.chosen_at = None  # `admit` pinned the latest version, which may have come too late


def carry_over(session: Session, old: TournamentRow, new: TournamentRow, limits: Limits) -> None:
    """Gives an event's next run the invitations and the asked-for entries of the one before."""
    invited = select(InvitationRow.team_id).where(InvitationRow.tournament_id == old.id)
    for team_id in session.exec(invited).all():
        session.add(InvitationRow(tournament_id=new.id, team_id=team_id))
    staying = [each for each in tournaments.active(session, old) if each.standing_entry]
    field = EntrantList(session, new, limits)
    field.admit_eligible((session.get_one(BotRow, each.bot_id) for each in staying), asked_for=True)
    for each in staying:
        if each.named_version and (entrant := field.entrants.get(each.bot_id)):
            _name_version(session, new, entrant, each.named_version)


def _closed(row: TournamentRow) -> bool:
    if is_continuous(row.settings):
        return False
    closes_at = row.closes_at or row.starts_at
    return row.entries_closed or (closes_at is not None and closes_at <= utc_now())


def is_open_to(session: Session, row: TournamentRow, bot: BotRow) -> bool:
    settings = row.settings
    is_open = not settings.invite_only and settings.qualify_from is None
    return is_open or session.get(InvitationRow, (row.id, bot.team_id)) is not None


def _has_qualified(row: TournamentRow, bot: BotRow, qualifiers: Sequence[BotRow]) -> bool:
    """A team may enter another bot, unless versions are kept. A house bot qualifies only itself."""
    if bot.kind == BotKind.HOUSE or row.settings.keep_versions:
        return any(each.id == bot.id for each in qualifiers)
    return any(each.team_id == bot.team_id for each in qualifiers)


def _qualifiers(session: Session, row: TournamentRow) -> list[BotRow]:
    settings = row.settings
    if settings.qualify_from is None or settings.qualify_top is None:
        return []
    source = tournaments.find(session, settings.qualify_from)
    if source.state != TournamentState.FINISHED:
        return []
    return [
        bots.find(session, line.bot.partition("@")[0])
        for line in overview.standings(session, source)
        if line.rank <= settings.qualify_top and line.status is not EntrantStatus.DISQUALIFIED
    ]
