"""Finding tournaments and their parts, and describing them."""

from sqlmodel import Session, col, func, select

from arena.errors import InvalidError, NotFoundError
from arena.values import (
    Act,
    Caller,
    Entrant,
    EntrantStatus,
    Tournament,
    TournamentDetails,
    TournamentState,
)
from arena_core.base.names import did_you_mean, name_key, one_line, quoted
from arena_core.formats.length import rounds_for, worst_round_s
from arena_core.referee.plan import commitment_to
from arena_server.store import bots
from arena_server.store.models import ActRow, EntrantRow, PairingRow, TournamentRow

LIVE = [state for state in TournamentState if not state.over]
_PAGE_SIZE, _LARGEST_PAGE = 100, 500


def find(session: Session, name: str, *, coming: bool = False) -> TournamentRow:
    """A tournament by name. An event's name means its coming run, or else its latest."""
    key = name_key(name)
    if row := session.exec(select(TournamentRow).where(TournamentRow.key == key)).first():
        return row
    runs = select(TournamentRow).where(TournamentRow.event_key == key)
    runs = runs.order_by(col(TournamentRow.id).desc()).limit(1)
    started = runs.where(col(TournamentRow.started_at).is_not(None))
    for query in (runs,) if coming else (started, runs):
        if row := session.exec(query).first():
            return row
    known = session.exec(
        select(func.coalesce(TournamentRow.event, TournamentRow.name))
        .where(col(TournamentRow.challenger_id).is_(None))
        .distinct()
    )
    hint = did_you_mean(name, map(str, known)) or " See: arena tournament list."
    raise NotFoundError(f"there is no tournament {quoted(name)}.{hint}")


def get(session: Session, tournament_id: int) -> TournamentRow:
    return session.get_one(TournamentRow, tournament_id)


def is_taken(session: Session, name: str) -> bool:
    key = name_key(name)
    named = (col(TournamentRow.key) == key) | (col(TournamentRow.event_key) == key)
    return session.exec(select(TournamentRow.id).where(named)).first() is not None


def live_ids(session: Session) -> list[int]:
    return list(session.exec(select(TournamentRow.id).where(col(TournamentRow.state).in_(LIVE))))


def entrants(session: Session, row: TournamentRow) -> list[EntrantRow]:
    """By seed, then in order of entry."""
    query = select(EntrantRow).where(EntrantRow.tournament_id == row.id)
    return sorted(session.exec(query), key=lambda e: (e.seed is None, e.seed, e.id))


def active(session: Session, row: TournamentRow) -> list[EntrantRow]:
    return [each for each in entrants(session, row) if each.status == EntrantStatus.ACTIVE]


def find_entrant(session: Session, row: TournamentRow, name: str, caller: Caller) -> EntrantRow:
    bot = bots.find(session, name.partition("@")[0], caller)
    query = select(EntrantRow).where(EntrantRow.tournament_id == row.id)
    if entrant := session.exec(query.where(EntrantRow.bot_id == bot.id)).first():
        return entrant
    raise NotFoundError(f'{bot.name} has not entered "{row.name}".')


def record_act(
    session: Session, row: TournamentRow, by: str, kind: str, subject: str = "", reason: str = ""
) -> None:
    why = one_line(reason)
    session.add(
        ActRow(tournament_id=row.id, round=row.round, by=by, kind=kind, subject=subject, reason=why)
    )


def describe(session: Session, row: TournamentRow) -> Tournament:
    settings, state = row.settings, TournamentState(row.state)
    field = session.exec(
        select(func.count()).where(
            EntrantRow.tournament_id == row.id, EntrantRow.status == EntrantStatus.ACTIVE
        )
    ).one()
    paired, played = session.exec(
        select(
            func.count(col(PairingRow.second_id)), func.coalesce(func.sum(PairingRow.matches), 0)
        ).where(PairingRow.tournament_id == row.id)
    ).one()
    rounds = row.rounds if row.round else rounds_for(settings, field)
    to_pair = 0 if state.over else (rounds - row.round) * (field // 2)
    return Tournament(
        name=row.name,
        state=state,
        reason=row.reason,
        settings=settings,
        event=row.event,
        practice=row.challenger_id is not None,
        commitment=commitment_to(row.secret),
        secret=row.secret.hex() if state.over else None,
        round=row.round,
        rounds=rounds,
        entrants=field,
        matches_played=played,
        matches_planned=min((paired + to_pair) * 2 * settings.boards, 2**32 - 1),
        worst_round_s=worst_round_s(settings),
        created_at=row.created_at,
        closes_at=row.closes_at or row.starts_at,
        starts_at=row.started_at or row.starts_at,
        next_round_at=None if state.over else row.next_round_at,
        ended_at=row.ended_at,
    )


def describe_by_id(session: Session, tournament_id: int) -> Tournament:
    return describe(session, get(session, tournament_id))


def details(session: Session, row: TournamentRow) -> TournamentDetails:
    acts = session.exec(
        select(ActRow).where(ActRow.tournament_id == row.id).order_by(col(ActRow.id))
    )
    return TournamentDetails(
        describe(session, row),
        tuple(
            Entrant(e.name, EntrantStatus(e.status), e.seed, e.sha256)
            for e in entrants(session, row)
        ),
        tuple(map(describe_act, acts)),
    )


def describe_act(act: ActRow) -> Act:
    return Act(act.at, act.by, act.kind, act.subject, act.reason, act.round)


def page(
    session: Session, practice: bool, size: int | None, token: str
) -> tuple[list[Tournament], str]:
    """Tournaments, newest first, and the token of the next page if there is one."""
    size = min(size or _PAGE_SIZE, _LARGEST_PAGE)
    challenger = col(TournamentRow.challenger_id)
    query = select(TournamentRow).where(
        challenger.is_not(None) if practice else challenger.is_(None)
    )
    if token:
        if not (token.isascii() and token.isdigit() and len(token) < 10):
            raise InvalidError(f"{quoted(token)} is not a page token that the arena gave out.")
        query = query.where(TournamentRow.id <= int(token))
    rows = session.exec(query.order_by(col(TournamentRow.id).desc()).limit(size + 1)).all()
    return [describe(session, row) for row in rows[:size]], "".join(str(r.id) for r in rows[size:])
