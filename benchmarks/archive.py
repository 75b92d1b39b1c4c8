"""Fill a data folder with stored matches, through the store's own transactions.

Run from the repository's root: python benchmarks/archive.py DIR [--matches N] [--entrants N]

A few hundred matches are really played. Their outcomes are then stored again and again under new
ids, so the rows are of true size, but a log of them would not pass `arena verify`.
"""

import argparse
import asyncio
import itertools
import math
from collections.abc import Sequence
from dataclasses import astuple
from pathlib import Path
from random import Random

from sqlmodel import Session, col, select, update

from arena.values import BotKind, Caller, Rating, Role, Settings
from arena_core.base.limits import Limits
from arena_core.formats.round_robin import pair_round_robin
from arena_core.formats.swiss import swiss_rounds
from arena_core.ratings.elo import fit
from arena_core.referee.clock import RefereeClock
from arena_core.referee.job import play_job
from arena_core.referee.plan import PairingPlan, Timing
from arena_core.referee.record import MatchRecord, Outcome
from arena_core.seats.house import HouseSeat
from arena_server.execution.claim import JobResult
from arena_server.jobs import queries
from arena_server.store import bots, ratings, results, teams, tournaments
from arena_server.store.engines import database_url, open_engine
from arena_server.store.models import JobRow, PairingRow, TournamentRow
from arena_server.store.schema import migrate
from arena_server.tournaments import entries, lifecycle, rounds
from scopone import Rules
from scopone.bots import HOUSE

_ORGANISER = Caller(Role.ORGANISER, "organiser")
_LIMITS = Limits()
_BOARDS_PLAYED = 100
_TIMING = Timing(1000, 5000)


def fill(data: Path, matches: int, entrants: int = 64, boards: int = 5) -> list[str]:
    """Adds finished tournaments until they hold at least `matches`, and returns their names.

    The bots are team0/bot, team1/bot and so on, the strongest first.
    """
    data.mkdir(parents=True, exist_ok=True)
    engine = open_engine(database_url(data, None))
    migrate(engine)
    field = [f"team{number}/bot" for number in range(entrants)]
    script, names = _Script(field), list[str]()
    rounds_left = math.ceil(matches / (entrants // 2 * 2 * boards))
    with Session(engine, expire_on_commit=False) as session:
        _add_bots(session, field)
        while rounds_left:
            settings = Settings(rounds=min(rounds_left, swiss_rounds(entrants)), boards=boards)
            names.append(lifecycle.free_name(session, "archive"))
            rounds_left -= _play(session, names[-1], settings, field, script)
    engine.dispose()
    return names


class _Script:
    """Chooses each match's outcome from some that house bots have played."""

    def __init__(self, field: Sequence[str]) -> None:
        self._random = Random(0)
        self._elo = {bot: -400 * place / len(field) for place, bot in enumerate(field)}
        played = asyncio.run(_house_matches())
        self._won_by = [[each for each in played if each.winner == side] for side in (0, 1)]

    def outcome(self, entrants: tuple[str, str]) -> Outcome:
        lead = self._elo[entrants[0]] - self._elo[entrants[1]]
        winner = self._random.random() > 1 / (1 + 10 ** (-lead / 400))
        return self._random.choice(self._won_by[winner])


async def _house_matches() -> list[Outcome]:
    plan = PairingPlan(
        tournament_id=0,
        tournament="",
        round=1,
        pairing=0,
        entrants=("greedy", "random"),
        partner=None,
        duplicate=False,
        rules=Rules(),
        secret=bytes(32),
    )
    job, clock = plan.job(range(_BOARDS_PLAYED), 1, _TIMING), RefereeClock()
    records = await play_job(job, lambda bot, _: HouseSeat(HOUSE[bot], clock), clock)
    return [record.outcome for record in records]


def _add_bots(session: Session, field: Sequence[str]) -> None:
    teams.ensure_built_in(session)
    teams.add_missing(session, [bot.partition("/")[0] for bot in field], _LIMITS.name_length)
    for bot in field:
        bots.find_or_add(session, bot, _ORGANISER, _LIMITS, BotKind.REMOTE)


def _play(
    session: Session, name: str, settings: Settings, field: Sequence[str], script: _Script
) -> int:
    """Plays a tournament out, and returns its rounds."""
    row = tournaments.get(session, lifecycle.create(session, name, settings, (), _LIMITS))
    entries.enter(session, name, field, _ORGANISER, _LIMITS)
    lifecycle.start(session, name, {}, _LIMITS)
    rounds.seed(session, row.id, ())
    for number in itertools.count(1):
        before = rounds.next_input(session, row.id)
        # Pairing at random is much quicker than the Swiss pairer, and stores the same rows.
        order = Random(f"{name}:{number}").sample(before.active_ids, len(before.active))
        rounds.open_round(session, row.id, before, pair_round_robin(order, order, 1), (), _LIMITS)
        _store_round(session, row, script)
        estimates = fit(ratings.boards(session, row.pool or ""))
        rounds.close_round(session, row.id, [Rating(*astuple(e)) for e in estimates], _LIMITS)
        session.commit()
        if row.ended_at:
            break
    return row.round


def _store_round(session: Session, row: TournamentRow, script: _Script) -> None:
    """For speed, each pairing's first job stores the matches of all its jobs."""
    names, boards = results.entrant_names(session, row), range(row.settings.boards)
    waiting = ~col(JobRow.stored)
    session.exec(update(JobRow).where(waiting).values(attempt=1, claimed=True))
    firsts = select(JobRow.id, PairingRow).join(PairingRow).where(waiting, JobRow.first_board == 0)
    for job_id, pairing in session.exec(firsts).all():
        first, second = results.describe(pairing, names).entrants
        plans = (
            results.plan_of(session, row, pairing, (first, second)).job(boards, 1, _TIMING).matches
        )
        records = [MatchRecord(plan, script.outcome(plan.entrants)) for plan in plans]
        queries.store(session, job_id, 1, JobResult(records))
    session.exec(update(JobRow).where(waiting).values(claimed=False, stored=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--matches", type=int, default=100_000)
    parser.add_argument("--entrants", type=int, default=64)
    parser.add_argument("--boards", type=int, default=5)
    options = parser.parse_args()
    names = fill(options.data, options.matches, options.entrants, options.boards)
    print(f"Stored {len(names)} tournaments in {options.data}")


if __name__ == "__main__":
    main()
