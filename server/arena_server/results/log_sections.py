"""What goes into a log. Only here do stored hands and seeds leave the database."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from sqlalchemy import ColumnElement, literal, tuple_
from sqlmodel import Session, col, func, select

from arena.errors import InvalidError, NotFoundError, RefusedError
from arena.values import PairingState
from arena_core.base.names import name_key, quoted
from arena_core.formats.registry import is_continuous
from arena_core.match_log.lines import LogSelection
from arena_core.referee.plan import MatchPlan
from arena_server.results import log_headers
from arena_server.results.packed import HeaderDraft, match_lines
from arena_server.results.reader import rows_describing, tournament_rows
from arena_server.store import bots, privacy, results, tournaments
from arena_server.store.models import EntrantRow, MatchRow, PairingRow, TournamentRow

_MATCH_ID = re.compile("-".join(["([0-9]{1,9})"] * 6))

PackedMatch = tuple[MatchPlan, bytes]
Place = tuple[int, int, int]
"""A pairing's id, a board and a half."""


@dataclass(frozen=True)
class LogSections:
    """Some tournaments' part of a log: the pairings whose matches follow their lines."""

    tournament_ids: Sequence[int]
    rewrites: int
    pairings: Mapping[int, int]
    """How many matches each has, by id, in the log's order."""


def contents(
    session: Session, tournament: str | None, selection: LogSelection
) -> tuple[dict[int, int], int]:
    """The tournaments that a log covers, with the rows that describe each; and its matches."""
    named = None if tournament is None else tournaments.find(session, tournament).id
    if selection.round is not None:
        if named is None:
            raise InvalidError("say which tournament the round is of.")
        results.check_round(tournaments.get(session, named), selection.round)
    selected = _selected(session, selection)
    if selection.match_id is not None:
        row, pairing, _ = _find_match(session, selection.match_id)
        found = select(PairingRow.id).where(PairingRow.id == pairing.id, selected)
        if named not in (None, row.id) or session.exec(found).first() is None:
            raise NotFoundError(f"match {selection.match_id} is not of that tournament and bot.")
        return {row.id: tournament_rows(session, row.id)}, 1
    if named is None and selection.bot is None:
        raise InvalidError("say which log: name a tournament, a bot or a match.")
    covered = col(TournamentRow.id).in_(select(PairingRow.tournament_id).where(selected))
    if named is not None:
        covered = col(TournamentRow.id).in_([named])
        selected &= col(PairingRow.tournament_id) == named
    sizes = select(TournamentRow.id, rows_describing(col(TournamentRow.id))).where(covered)
    total = session.exec(select(func.sum(PairingRow.matches)).where(selected)).one()
    return dict(sorted(session.exec(sizes).all())), total or 0


def sections(
    session: Session, ids: Sequence[int], selection: LogSelection
) -> tuple[list[HeaderDraft], LogSections]:
    """Each tournament's header, and what follows them. `ids` are in ascending order."""
    rewrites, among = _rewrites(session, ids), col(TournamentRow.id).in_(ids)
    rows = session.exec(select(TournamentRow).where(among).order_by(col(TournamentRow.id))).all()
    # A continuous tournament has no bound, so its narrowed log lists only what is selected.
    excerpts = {
        row.id: _selected_rows(session, row, selection)
        for row in rows
        if selection != LogSelection() and is_continuous(row.settings)
    }
    order = (col(PairingRow.tournament_id), col(PairingRow.round), col(PairingRow.number))
    query = select(PairingRow.id, PairingRow.matches).where(_selected(session, selection, ids))
    pairings = dict(session.exec(query.where(order[0].in_(ids)).order_by(*order)).all())
    drafts = log_headers.drafts(session, rows, selection, excerpts)
    return drafts, LogSections(ids, rewrites, pairings)


def _selected_rows(
    session: Session, row: TournamentRow, selection: LogSelection
) -> Sequence[PairingRow]:
    if selection.match_id is not None:
        return [_find_match(session, selection.match_id)[1]]
    if selection.bot is None:
        return results.pairing_rows(session, row, selection.round)
    own = (PairingRow.tournament_id == row.id, _selected(session, selection, [row.id]))
    query = select(PairingRow).where(*own).order_by(col(PairingRow.round), col(PairingRow.number))
    return session.exec(query).all()


def matches(
    session: Session, of: LogSections, after: Place, most: int
) -> tuple[dict[int, bytes], Place | None]:
    """The lines of the next matches by tournament id, and where to go on from if more follow."""
    if _rewrites(session, of.tournament_ids) != of.rewrites:
        # Some pairings that had ended are running again, so their cards are secret again.
        raise RefusedError(
            "part of the log was replayed just now, or a team was renamed. Download it again."
        )
    place = (col(MatchRow.pairing_id), col(MatchRow.board), col(MatchRow.half))
    query = (
        select(MatchRow)
        .where(place[0].in_(of.pairings), tuple_(*place) > tuple_(*map(literal, after)))
        .order_by(*place)
        .limit(most + 1)
    )
    plans, found = results.plans_of(session, list(of.pairings)), session.exec(query).all()
    pages = defaultdict[int, list[PackedMatch]](list)
    for match in found[:most]:
        plan, after = plans[match.pairing_id], (match.pairing_id, match.board, match.half)
        pages[plan.tournament_id].append(
            (plan.match(match.board, match.half, match.attempt), match.packed)
        )
    lines = {tournament_id: match_lines(page) for tournament_id, page in pages.items()}
    return lines, after if len(found) > most else None


def one_match(session: Session, match_id: str) -> PackedMatch:
    _, pairing, match = _find_match(session, match_id)
    plan = results.plans_of(session, [pairing.id])[pairing.id]
    return plan.match(match.board, match.half, match.attempt), match.packed


def one_match_line(session: Session, match_id: str) -> bytes:
    return match_lines([one_match(session, match_id)])


def _rewrites(session: Session, ids: Sequence[int]) -> int:
    """Raises if one of the tournaments has been deleted."""
    among = col(TournamentRow.id).in_(ids)
    if session.exec(select(func.count()).where(among)).one() < len(ids):
        raise tournaments.TournamentDeletedError("a tournament of the log has just been deleted.")
    return tournaments.rewrites(session, among)


def _find_match(session: Session, match_id: str) -> tuple[TournamentRow, PairingRow, MatchRow]:
    if parts := _MATCH_ID.fullmatch(match_id.strip()):
        tournament_id, round, number, board, half, attempt = map(int, parts.groups())
        query = select(PairingRow).where(PairingRow.tournament_id == tournament_id)
        query = query.where(PairingRow.round == round, PairingRow.number == number)
        pairing = session.exec(query.where(privacy.visible_pairings(session))).first()
        if pairing and not PairingState(pairing.state).ended:
            raise RefusedError(f"match {match_id} stays secret until its pairing has ended.")
        match = pairing and session.get(MatchRow, (pairing.id, board, half))
        if pairing and match and match.attempt == attempt:
            return tournaments.get(session, tournament_id), pairing, match
    raise NotFoundError(f"there is no match {quoted(match_id)}. An id looks like 1-2-0-3-0-1.")


def _selected(
    session: Session, selection: LogSelection, tournament_ids: Sequence[int] = ()
) -> ColumnElement[bool]:
    """The pairings that have ended, of the selected bot if there is one."""
    states = [state for state in PairingState if state.ended]
    ended = col(PairingRow.state).in_(states) & (col(PairingRow.matches) > 0)
    ended &= privacy.visible_pairings(session)
    if selection.round is not None:
        ended &= col(PairingRow.round) == selection.round
    if selection.bot is None:
        return ended
    bot_name, at, version = selection.bot.partition("@")
    bot = bots.find(session, bot_name)
    entries = [col(EntrantRow.bot_id) == bot.id]
    if tournament_ids:  # or each batch would read every entry that the bot has made
        entries.append(col(EntrantRow.tournament_id).in_(tournament_ids))
    own = select(EntrantRow.id).where(*entries)
    if at:
        names = session.exec(select(EntrantRow.name).where(*entries).distinct())
        wanted = name_key(f"{bot.name}@{version}")
        own = own.where(col(EntrantRow.name).in_([n for n in names if name_key(n) == wanted]))
    return ended & (col(PairingRow.first_id).in_(own) | col(PairingRow.second_id).in_(own))
