"""Each team's outcome in a grading, from the totals of its pairings."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from sqlmodel import Session, col, func, select

from arena.errors import RefusedError
from arena.grades import Grade, GradeStatus, RosterCell, WinRate
from arena.values import EntrantStatus, Format, Tournament, TournamentState
from arena_core.base.phrases import command
from arena_core.ratings.sprt import SampleSums
from arena_core.ratings.win_rate import win_rate_of
from arena_core.referee.seat import FaultKind
from arena_core.referee.totals import PairingResult, PairingTotals
from arena_server.results import overview
from arena_server.store import results, teams, tournaments
from arena_server.store.models import BotRow, EntrantRow, SummaryRow, TournamentRow, VersionRow

_STATUS = {
    EntrantStatus.ACTIVE: GradeStatus.GRADED,
    EntrantStatus.WITHDRAWN: GradeStatus.WITHDRAWN,
    EntrantStatus.DISQUALIFIED: GradeStatus.DISQUALIFIED,
}


def progress(session: Session, name: str) -> Tournament:
    return overview.describe(session, _find(session, name))


def listed(session: Session, name: str) -> list[Grade]:
    row = _find(session, name)
    if row.state == TournamentState.CANCELLED:
        raise RefusedError(f'"{row.name}" was cancelled, so it has no grades.')
    if row.state != TournamentState.FINISHED:
        wait = command("grade", flags=[f"--resume={row.name}"])
        raise RefusedError(f'"{row.name}" has not finished. Wait for it with: {wait}')
    field = {each.name for each in tournaments.active(session, row)}
    if row.round == 0 and not field.issuperset(row.settings.against):
        raise RefusedError(f'"{row.name}" has no grades, as a baseline was deleted. Grade again.')
    played: defaultdict[str, list[PairingResult]] = defaultdict(list)
    for result in results.finished(session, row):
        played[result.first].append(result)
    query = select(BotRow.team_id, EntrantRow).join(BotRow)
    entrants = dict(session.exec(query.where(EntrantRow.tournament_id == row.id)).all())

    grades = []
    for team in teams.ordinary(session):
        grade = Grade(
            team=team.name,
            status=GradeStatus.WITHDRAWN if team.disabled else GradeStatus.NO_BOT,
            roster=tuple(RosterCell(*cell) for cell in team.roster_json or ()),
        )
        if (entrant := entrants.get(team.id)) and played[entrant.name]:
            grade = _with_results(session, grade, entrant, played[entrant.name])
        grades.append(grade)
    return grades


def _find(session: Session, name: str) -> TournamentRow:
    row = tournaments.find(session, name)
    if row.settings.format is not Format.GRADING:
        raise RefusedError(f'"{row.name}" is not a grading. See: {command("standings", row.name)}')
    return row


def _with_results(
    session: Session, grade: Grade, entrant: EntrantRow, played: Sequence[PairingResult]
) -> Grade:
    number = int(entrant.name.rpartition("@")[2])
    upload = select(VersionRow.received_at).filter_by(bot_id=entrant.bot_id, number=number)
    sums = select(*(func.sum(getattr(SummaryRow, kind)) for kind in FaultKind))
    faults = session.exec(sums.where(col(SummaryRow.entrant_id) == entrant.id)).one()
    return replace(
        grade,
        status=_STATUS[EntrantStatus(entrant.status)],
        version=entrant.name,
        uploaded_at=session.exec(upload).first(),
        overall=_win_rate(None, sum((each.totals for each in played), PairingTotals())),
        baselines=tuple(_win_rate(each.second, each.totals) for each in played),
        **dict(zip(FaultKind, faults, strict=True)),
    )


def _win_rate(baseline: str | None, totals: PairingTotals) -> WinRate:
    """Each board is one sample, of 0, ½ or 1: its two matches share their cards."""
    won, sweeps = totals.first_wins, totals.first_sweeps
    rate = win_rate_of(SampleSums(totals.matches // 2, won / 2, sweeps + (won - 2 * sweeps) / 4))
    low, high = rate.low or 0.0, rate.high or 1.0
    return WinRate(
        baseline=baseline, matches=totals.matches, won=won, rate=rate.value, low=low, high=high
    )
