"""What goes into a log. Only here do stored hands and seeds leave the database."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from sqlalchemy import ColumnElement, literal, tuple_
from sqlmodel import Session, col, func, select

from arena.errors import InvalidError, NotFoundError, RefusedError
from arena.values import PairingState
from arena_core.base.names import name_key, quoted
from arena_core.formats.registry import is_continuous
from arena_core.match_log.lines import (
    Bye,
    DiscardedAttempt,
    LogHeader,
    LogSelection,
    reseeding_among,
)
from arena_core.referee.plan import MatchPlan, PairingPlan
from arena_core.referee.totals import PairingResult
from arena_server.results import overview
from arena_server.results.packed import match_lines
from arena_server.store import bots, privacy, results, secrets, tournaments
from arena_server.store.models import (
    DiscardRow,
    EntrantRow,
    JobRow,
    MatchRow,
    PairingRow,
    TournamentRow,
)

_MATCH_ID = re.compile("-".join(["([0-9]{1,9})"] * 6))

PackedMatch = tuple[MatchPlan, bytes]
Place = tuple[int, int, int]
"""A pairing's id, a board and a half."""


@dataclass(frozen=True)
class LogSection:
    """One tournament's part of a log: the pairings whose matches follow its line."""

    tournament_id: int
    rewrites: int
    pairing_ids: tuple[int, ...]


def contents(
    session: Session, tournament: str | None, selection: LogSelection
) -> tuple[list[int], int]:
    """The tournaments that a log covers, and how many matches it will hold."""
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
        return [row.id], 1
    if named is None and selection.bot is None:
        raise InvalidError("say which log: name a tournament, a bot or a match.")
    query = select(PairingRow.tournament_id, func.sum(PairingRow.matches)).where(selected)
    if named is not None:
        query = query.where(PairingRow.tournament_id == named)
    counts = dict(session.exec(query.group_by(col(PairingRow.tournament_id))).all())
    return sorted(counts) if named is None else [named], sum(counts.values())


def section(
    session: Session, tournament_id: int, selection: LogSelection
) -> tuple[LogHeader, Sequence[PairingResult], LogSection]:
    """A tournament's header, the results from which its doubt is stated, and what follows it.

    A narrowed log states no doubt: it could not be checked, and would cost a fit a tournament.
    """
    row = tournaments.get(session, tournament_id)
    query = select(PairingRow.id).where(
        PairingRow.tournament_id == row.id, _selected(session, selection, row.id)
    )
    selected = session.exec(query.order_by(col(PairingRow.round), col(PairingRow.number))).all()
    evidence = results.finished(session, row) if selection == LogSelection() else ()
    following = LogSection(row.id, _rewrites(session, row), tuple(selected))
    return header(session, row, selection), evidence, following


def header(session: Session, row: TournamentRow, selection: LogSelection) -> LogHeader:
    """A continuous tournament has no bound, so its narrowed log lists only what is selected."""
    details, narrowed = overview.details(session, row), selection != LogSelection()
    tournament, entrants = details.tournament, tournaments.entrants(session, row, replaced=True)
    standings, rounds = tuple(overview.standings(session, row)), None
    if narrowed and is_continuous(tournament.settings):
        rows = _selected_rows(session, row, selection)
        seated = {each for pairing in rows for each in (pairing.first_id, pairing.second_id)}
        entrants = [each for each in entrants if each.id in seated]
        standings, rounds = (), {each.round for each in rows} | {selection.round or row.round}
    else:
        rows = results.pairing_rows(session, row)
    names = {each.id: each.name for each in entrants}
    pairings = [results.describe(each, names) for each in rows]
    committed = secrets.published(session, row, rounds)
    return LogHeader(
        id=row.id,
        name=row.name,
        state=tournament.state,
        settings=tournament.settings,
        commitment=tournament.commitment,
        secret=tournament.secret,
        secrets=committed,
        reseeding=reseeding_among(committed, tournament.rounds),
        selection=None if selection == LogSelection() else selection,
        rounds=tournament.rounds,
        entrants=tuple(map(overview.describe_entrant, entrants)),
        pairings=tuple(each for each in pairings if len(each.entrants) == 2),
        byes=tuple(Bye(p.round, p.entrants[0]) for p in pairings if len(p.entrants) == 1),
        discarded=_discarded(session, row, {(each.round, each.number) for each in rows}),
        acts=details.acts,
        standings=standings,
    )


def _selected_rows(
    session: Session, row: TournamentRow, selection: LogSelection
) -> Sequence[PairingRow]:
    if selection.match_id is not None:
        return [_find_match(session, selection.match_id)[1]]
    if selection.bot is None:
        return results.pairing_rows(session, row, selection.round)
    own = (PairingRow.tournament_id == row.id, _selected(session, selection, row.id))
    query = select(PairingRow).where(*own).order_by(col(PairingRow.round), col(PairingRow.number))
    return session.exec(query).all()


def matches(
    session: Session, of: LogSection, after: Place, most: int
) -> tuple[bytes, Place | None]:
    """The lines of the next matches, and the place to go on from if there may be more."""
    row = tournaments.get(session, of.tournament_id)
    if _rewrites(session, row) != of.rewrites:
        # Some pairings that had ended are running again, so their cards are secret again.
        raise RefusedError(
            f'part of "{row.name}" was replayed just now, or a team was renamed. '
            "Download the log again."
        )
    place = (col(MatchRow.pairing_id), col(MatchRow.board), col(MatchRow.half))
    query = (
        select(MatchRow, PairingRow)
        .join(PairingRow)
        .where(place[0].in_([each for each in of.pairing_ids if each >= after[0]]))
        .where(tuple_(*place) > tuple_(*map(literal, after)))
        .order_by(*place)
        .limit(most)
    )
    plans, page = {}, []
    for match, pairing in session.exec(query):
        if pairing.id not in plans:
            plans[pairing.id] = _plan(session, row, pairing)
        page.append((plans[pairing.id].match(match.board, match.half, match.attempt), match.packed))
        after = (pairing.id, match.board, match.half)
    return match_lines(page), after if len(page) == most else None


def one_match(session: Session, match_id: str) -> PackedMatch:
    row, pairing, match = _find_match(session, match_id)
    return _plan(session, row, pairing).match(match.board, match.half, match.attempt), match.packed


def one_match_line(session: Session, match_id: str) -> bytes:
    return match_lines([one_match(session, match_id)])


def _rewrites(session: Session, row: TournamentRow) -> int:
    return tournaments.rewrites(session, col(TournamentRow.id) == row.id)


def _plan(session: Session, row: TournamentRow, pairing: PairingRow) -> PairingPlan:
    names = results.names_in(session, [pairing])
    first, second = results.describe(pairing, names).entrants
    return results.plan_of(session, row, pairing, (first, second))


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
    session: Session, selection: LogSelection, tournament_id: int | None = None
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
    entries = [EntrantRow.bot_id == bot.id]
    if tournament_id is not None:  # or each section would read every entry that the bot has made
        entries.append(EntrantRow.tournament_id == tournament_id)
    own = select(EntrantRow.id).where(*entries)
    if at:
        names = session.exec(select(EntrantRow.name).where(*entries).distinct())
        wanted = name_key(f"{bot.name}@{version}")
        own = own.where(col(EntrantRow.name).in_([n for n in names if name_key(n) == wanted]))
    return ended & (col(PairingRow.first_id).in_(own) | col(PairingRow.second_id).in_(own))


def _discarded(
    session: Session, row: TournamentRow, places: Collection[tuple[int, int]]
) -> tuple[DiscardedAttempt, ...]:
    query = (
        select(DiscardRow, JobRow, PairingRow.round, PairingRow.number)
        .select_from(DiscardRow)
        .join(JobRow)
        .join(PairingRow)
        .where(PairingRow.tournament_id == row.id)
        .order_by(col(JobRow.id), col(DiscardRow.attempt))
    )
    return tuple(
        DiscardedAttempt(round, number, tuple(job.board_numbers), gone.attempt, gone.cause, gone.at)
        for gone, job, round, number in session.exec(query)
        if (round, number) in places
    )
