"""Keeps a continuous tournament's field at every bot's current version.

Each version is an entrant of its own. The one before it stays, as `replaced`, with its results.
"""

from collections import defaultdict
from collections.abc import Mapping

from sqlmodel import Session, col, select

from arena.values import EntrantStatus, PairingState
from arena_core.base.limits import Limits
from arena_server.store import bots, results, versions
from arena_server.store.models import BotRow, EntrantRow, PairingRow, TournamentRow
from arena_server.tournaments import auto_entry, entries
from arena_server.tournaments.admission import EntrantList


def follow(session: Session, row: TournamentRow, online: Mapping[str, int], limits: Limits) -> None:
    if row.settings.auto_enter:
        _auto_enter(session, row, online, limits)
    hosted = select(EntrantRow, BotRow).join(BotRow).where(col(BotRow.version).is_not(None))
    active = (EntrantRow.tournament_id == row.id, EntrantRow.status == EntrantStatus.ACTIVE)
    for entrant, bot in session.exec(hosted.where(*active)).all():
        if entrant.name != bots.versioned(bot.name, bot.version):
            _replace(session, entrant, bot)


def _auto_enter(
    session: Session, row: TournamentRow, online: Mapping[str, int], limits: Limits
) -> None:
    """In a team with no room, a later upload takes the place of a bot that nobody asked for."""
    field, per_team = EntrantList(session, row, limits), row.settings.per_team
    candidates = auto_entry.in_order(session, online)
    by_team: defaultdict[int, list[tuple[BotRow, EntrantRow]]] = defaultdict(list)
    # A remote entrant holds its place while it is away.
    for bot in auto_entry.in_order(session, {each.name for each in field.entrants.values()}):
        if (entrant := field.entrants.get(bot.id)) and entrant.status == EntrantStatus.ACTIVE:
            by_team[bot.team_id].append((bot, entrant))
    chosen = versions.chosen_times(session)
    for bot in candidates:
        if bot.id in field.entrants or not entries.is_open_to(session, row, bot):
            continue
        if len(own := by_team[bot.team_id]) >= per_team:
            earlier = [
                (other, entrant)
                for other, entrant in own
                if bot.id in chosen
                and not entrant.standing_entry
                and (other.id not in chosen or chosen[other.id] < chosen[bot.id])
            ]
            if not earlier:
                continue
            own.remove(earlier[-1])
            _set_status(session, earlier[-1][1], EntrantStatus.REPLACED)
            field = EntrantList(session, row, limits)
        field.admit_eligible([bot])
        if entrant := field.entrants.get(bot.id):
            _set_status(session, entrant, EntrantStatus.ACTIVE)
            own.append((bot, entrant))


def _replace(session: Session, old: EntrantRow, bot: BotRow) -> None:
    """A version that is gone back to has the rating that it had."""
    version = versions.current(session, bot)
    assert version is not None
    name = bots.versioned(bot.name, version.number)
    earlier = select(EntrantRow).filter_by(tournament_id=old.tournament_id, name=name)
    new = session.exec(earlier).first() or EntrantRow(
        tournament_id=old.tournament_id,
        name=name,
        bot_id=bot.id,
        sha256=version.sha256,
        status=EntrantStatus.ACTIVE,
    )
    new.chosen_at, new.standing_entry = version.chosen_at, old.standing_entry
    session.add(new)
    _set_status(session, old, EntrantStatus.REPLACED)
    _set_status(session, new, EntrantStatus.ACTIVE)


def _set_status(session: Session, entrant: EntrantRow, status: EntrantStatus) -> None:
    """Only pairings of current versions count in the arena's ratings, which keeps those quick."""
    entrant.status = status
    session.flush()
    own = (col(PairingRow.first_id) == entrant.id) | (col(PairingRow.second_id) == entrant.id)
    for pairing in session.exec(select(PairingRow).where(own)).all():
        sides = (
            session.get_one(EntrantRow, each) for each in (pairing.first_id, pairing.second_id)
        )
        pairing.rated = (
            status is not EntrantStatus.REPLACED
            and pairing.state == PairingState.FINISHED
            and results.totals_of(pairing).rated
            and all(each.status != EntrantStatus.REPLACED for each in sides)
        )
