"""What goes into a log. Only here do stored hands and seeds leave the database."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import literal, tuple_
from sqlmodel import Session, col, select

from arena.errors import InvalidError, NotFoundError, RefusedError
from arena.values import PairingState, TournamentState
from arena_core.base.names import name_key, quoted
from arena_core.match_log.lines import Bye, DiscardedAttempt, LogHeader, LogSelection, Reseeding
from arena_core.referee.plan import MatchPlan, commitment_to
from arena_server.results import overview
from arena_server.store import bots, results, tournaments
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


@dataclass(frozen=True)
class LogSection:
    """One tournament's part of a log: its line, and the pairings whose matches follow."""

    header: LogHeader
    replays: int
    pairing_ids: tuple[int, ...]


def contents(
    session: Session, tournament: str | None, selection: LogSelection
) -> tuple[list[int], int]:
    """The tournaments that a log covers, and how many matches it will hold."""
    ids: list[int] | None = None
    if tournament is not None:
        ids = [tournaments.find(session, tournament).id]
    if selection.match_id is not None:
        row, pairing, _ = _find_match(session, selection.match_id)
        if ids not in (None, [row.id]) or pairing not in _selected(session, row, selection):
            raise NotFoundError(f"match {selection.match_id} is not of that tournament and bot.")
        return [row.id], 1
    if ids is None:
        if selection.bot is None:
            raise InvalidError("say which log: name a tournament, a bot or a match.")
        bot = bots.find(session, selection.bot.partition("@")[0])
        query = select(EntrantRow.tournament_id).where(EntrantRow.bot_id == bot.id)
        ids = sorted(session.exec(query))
    counts = {
        each: sum(p.matches for p in _selected(session, tournaments.get(session, each), selection))
        for each in ids
    }
    covered = [each for each in ids if counts[each] or tournament is not None]
    return covered, sum(counts.values())


def section(session: Session, tournament_id: int, selection: LogSelection) -> LogSection:
    row = tournaments.get(session, tournament_id)
    selected = tuple(pairing.id for pairing in _selected(session, row, selection))
    return LogSection(header(session, row, selection), row.replays, selected)


def header(session: Session, row: TournamentRow, selection: LogSelection) -> LogHeader:
    details, names = overview.details(session, row), results.entrant_names(session, row)
    tournament = details.tournament
    pairings = [results.describe(each, names) for each in results.pairing_rows(session, row)]
    reseeding = None
    if (secret := row.replay_secret) is not None:
        revealed = secret.hex() if TournamentState(row.state).over else None
        reseeding = Reseeding(row.round, commitment_to(secret), revealed)
    return LogHeader(
        id=row.id,
        name=row.name,
        state=tournament.state,
        settings=tournament.settings,
        commitment=tournament.commitment,
        secret=tournament.secret,
        reseeding=reseeding,
        selection=None if selection == LogSelection() else selection,
        rounds=tournament.rounds,
        entrants=details.entrants,
        pairings=tuple(each for each in pairings if len(each.entrants) == 2),
        byes=tuple(Bye(p.round, p.entrants[0]) for p in pairings if len(p.entrants) == 1),
        discarded=_discarded(session, row),
        acts=details.acts,
        standings=tuple(overview.standings(session, row)),
    )


def matches(
    session: Session,
    of: LogSection,
    pairing_ids: Sequence[int],
    after: tuple[int, int, int],
    most: int,
) -> tuple[list[PackedMatch], tuple[int, int, int]]:
    """The next matches of these pairings, and the place to go on from."""
    row = tournaments.get(session, of.header.id)
    if row.replays != of.replays:
        # Some pairings that had ended are running again, so their cards are secret again.
        raise RefusedError(
            f'a round of "{row.name}" was replayed just now. Download the log again.'
        )
    place = (col(MatchRow.pairing_id), col(MatchRow.board), col(MatchRow.half))
    query = (
        select(MatchRow, PairingRow)
        .join(PairingRow)
        .where(place[0].in_([each for each in pairing_ids if each >= after[0]]))
        .where(tuple_(*place) > tuple_(*map(literal, after)))
        .order_by(*place)
        .limit(most)
    )
    sides = {(p.round, p.pairing): p.entrants for p in of.header.pairings}
    plans, page = {}, []
    for match, pairing in session.exec(query):
        if pairing.id not in plans:
            first, second = sides[pairing.round, pairing.number]
            plans[pairing.id] = results.plan_of(row, pairing, (first, second))
        page.append((plans[pairing.id].match(match.board, match.half, match.attempt), match.packed))
        after = (pairing.id, match.board, match.half)
    return page, after


def one_match(session: Session, match_id: str) -> PackedMatch:
    row, pairing, match = _find_match(session, match_id)
    ids = (pairing.first_id, pairing.second_id)
    first, second = (session.get_one(EntrantRow, each).name for each in ids)
    plan = results.plan_of(row, pairing, (first, second))
    return plan.match(match.board, match.half, match.attempt), match.packed


def _find_match(session: Session, match_id: str) -> tuple[TournamentRow, PairingRow, MatchRow]:
    if parts := _MATCH_ID.fullmatch(match_id.strip()):
        tournament_id, round, number, board, half, attempt = map(int, parts.groups())
        query = select(PairingRow).where(PairingRow.tournament_id == tournament_id)
        query = query.where(PairingRow.round == round, PairingRow.number == number)
        pairing = session.exec(query).first()
        if pairing and not PairingState(pairing.state).ended:
            raise RefusedError(f"match {match_id} stays secret until its pairing has ended.")
        match = pairing and session.get(MatchRow, (pairing.id, board, half))
        if pairing and match and match.attempt == attempt:
            return tournaments.get(session, tournament_id), pairing, match
    raise NotFoundError(f"there is no match {quoted(match_id)}. An id looks like 1-2-0-3-0-1.")


def _selected(session: Session, row: TournamentRow, selection: LogSelection) -> list[PairingRow]:
    """The pairings that have ended, of the selected bot if there is one."""
    ended = [
        p for p in results.pairing_rows(session, row) if PairingState(p.state).ended and p.matches
    ]
    if selection.bot is None:
        return ended
    bot_name, at, version = selection.bot.partition("@")
    bot = bots.find(session, bot_name)
    own = {
        entrant.id
        for entrant in tournaments.entrants(session, row)
        if entrant.bot_id == bot.id
        and (not at or name_key(entrant.name) == name_key(f"{bot.name}@{version}"))
    }
    return [p for p in ended if p.first_id in own or p.second_id in own]


def _discarded(session: Session, row: TournamentRow) -> tuple[DiscardedAttempt, ...]:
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
    )
