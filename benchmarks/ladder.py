"""What a ladder's pages and pairing cost with a million stored matches, against its first day.

Run from the repository's root: python -m benchmarks.ladder [--teams N] [--matches N] [--cpu]

The history is inserted in bulk, with true totals and empty match bodies, so its logs and replays
can't be opened. The first day is one version a team, with as much left to pair.
"""

import argparse
import statistics
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from random import Random
from typing import Any
from urllib.request import urlopen

from sqlalchemy import insert, text
from sqlmodel import Session

from arena.values import Caller, EntrantStatus, Format, Role, Settings
from arena_core.base.limits import Limits
from arena_core.formats.ladder_ratings import ANCHOR, UNPLAYED
from arena_core.referee.totals import PairingTotals
from arena_server.jobs import queries
from arena_server.store import bots, scores, teams, tournaments
from arena_server.store.engines import database_url, open_engine
from arena_server.store.models import (
    BotRow,
    EntrantRow,
    PairingRow,
    SecretRow,
    SummaryRow,
    TournamentRow,
)
from arena_server.store.schema import migrate
from arena_server.tournaments import lifecycle, open_rounds, refits, repairs
from benchmarks.harness import measured_server

_NAME, _LIMITS, _ORGANISER = "course", Limits(), Caller(Role.ORGANISER, "organiser")
_PAIRINGS_A_VERSION = 12
_TABLES = 16
_TIMES = 9
_PAGES = (f"/tournaments/{_NAME}", "/", "/ratings", "/bots/team0/bot", f"/bots/{ANCHOR}")

# Through the models, SQLite would need a Python object for each of a million rows.
_BULK = (
    "INSERT INTO job (pairing_id, first_board, boards, attempt, claimed, stored, failures) "
    "SELECT id, 0, 5, 1, 0, 1, 0 FROM pairing",
    'INSERT INTO "match" (pairing_id, board, half, attempt, score_0, score_1, winner, forfeit, '
    "packed) WITH RECURSIVE m(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM m WHERE n < 9) "
    "SELECT id, n / 2, n % 2, 1, 0, 0, 0, 0, x'' FROM pairing CROSS JOIN m",
)
# Enough of a change to outdate the cached standings and ratings.
_A_RESULT = (
    "UPDATE score SET faults = faults + 1 WHERE entrant_id = 1",
    "UPDATE pairing SET rated = 0 WHERE id = (SELECT max(id) FROM pairing WHERE rated)",
)


def fill(session: Session, team_count: int, matches: int) -> TournamentRow:
    teams.ensure_built_in(session)
    bots.ensure_house(session, ["greedy"])
    teams.add_missing(session, [f"team{n}" for n in range(team_count)], _LIMITS.name_length)
    field = [
        BotRow(team_id=team.id, name=f"{team.name}/bot", key=f"{team.name}/bot", kind="hosted")
        for team in (teams.find(session, f"team{n}") for n in range(team_count))
    ]
    session.add_all(field)
    lifecycle.create(session, _NAME, Settings(format=Format.LADDER), (), _LIMITS)
    row = tournaments.get(session, lifecycle.start(session, _NAME, {}, _LIMITS))
    versions = -(-matches // (10 * _PAIRINGS_A_VERSION * team_count))
    entrants = [
        {"tournament_id": row.id, "bot_id": bot.id, "name": f"{bot.name}@{number}"}
        | {"status": EntrantStatus.ACTIVE if number == versions else EntrantStatus.REPLACED}
        for number in range(1, versions + 1)
        for bot in field
    ]
    session.connection().execute(insert(EntrantRow), entrants)
    _add_history(session, row, team_count, matches // 10)
    return row


def _add_history(session: Session, row: TournamentRow, team_count: int, count: int) -> None:
    """The versions of each generation meet one another and the anchor."""
    anchor, *ids = (each.id for each in tournaments.entrants(session, row, replaced=True))
    random, pairings = Random(0), list[dict[str, Any]]()
    elo = {each: random.gauss(1600, 100) for each in ids} | {anchor: 1500}
    running = dict.fromkeys(elo, UNPLAYED)
    for number in range(count):
        place = number * len(ids) // count
        start = place - place % team_count
        other = start + (place + random.randrange(1, team_count)) % team_count
        first, second = ids[place], anchor if number % 8 == 0 else ids[other]
        chance = 1 / (1 + 10 ** ((elo[second] - elo[first]) / 400))
        won = [(random.random() < chance) + (random.random() < chance) for _ in range(5)]
        totals = {"matches": 10, "first_wins": sum(won), "second_wins": 10 - sum(won)}
        totals |= {"first_sweeps": won.count(2), "split": won.count(1)}
        totals |= {"second_sweeps": won.count(0)}
        for side, each in enumerate((first, second)):
            running[each] = running[each].plus(PairingTotals(**totals), side)
        round, within = divmod(number, open_rounds.ROUND_PAIRINGS)
        pairings.append(
            {"tournament_id": row.id, "round": round + 1, "number": within, "state": "finished"}
            | {"first_id": first, "second_id": second, "rated": start == len(ids) - team_count}
            | totals
        )
    row.round = row.rounds = pairings[-1]["round"]
    secret = {"tournament_id": row.id, "secret": bytes(32), "cause": "round", "revealed": True}
    link = session.connection()
    link.execute(insert(PairingRow), pairings)
    link.execute(
        insert(SecretRow),
        [secret | {"from_round": n + 1, "boards_json": []} for n in range(row.round)],
    )
    columns = [column.name for column in SummaryRow.metadata.tables["summary"].columns][2:]
    summaries = (
        f"INSERT INTO summary (pairing_id, entrant_id, {', '.join(columns)}) "
        f"SELECT id, {side}_id{', 1' * len(columns)} FROM pairing"
        for side in ("first", "second")
    )
    for statement in (*_BULK, *summaries):
        link.execute(text(statement))
    for each, score in running.items():
        scores.put(session, each, score)


def _pair(session: Session, row: TournamentRow) -> None:
    """What the director does when tables are free. It is undone, so each time is alike."""
    pairs = open_rounds.choose(session, row.id, {}, _TABLES, seed=0)
    open_rounds.advance(session, row.id, pairs)
    assert len(queries.waiting(session, row, _TABLES)) == _TABLES
    session.rollback()


def _median_ms(work: Callable[[], object], clock: Callable[[], float]) -> float:
    def once() -> float:
        began_s = clock()
        work()
        return 1000 * (clock() - began_s)

    return statistics.median(once() for _ in range(_TIMES))


def measure(data: Path, team_count: int, matches: int, *, cpu: bool) -> dict[str, float]:
    """In milliseconds."""
    clock, engine = (
        time.process_time if cpu else time.perf_counter,
        open_engine(database_url(data, None)),
    )
    migrate(engine)
    with Session(engine) as session:
        began_s, row = clock(), fill(session, team_count, matches)
        session.commit()
        found = {"Filling the database": 1000 * (clock() - began_s)}
        began_s, (corrections, _) = clock(), refits.fit(session, row.id)
        found["A fit of all results, beside the pairing"] = 1000 * (clock() - began_s)
        refits.correct(session, corrections)
        session.commit()
        found[f"Pairing {_TABLES} tables"] = _median_ms(partial(_pair, session, row), clock)
        repairs.pause(session, _NAME, "")
        session.commit()
    with measured_server(data=data) as server:

        def load(path: str) -> None:
            with urlopen(f"http://{server.site}{path}") as answer:
                answer.read()

        def site_cpu_s() -> float:
            return float(sum(sum(each.cpu_times()[:2]) for each in site))

        load(f"/tournaments/{_NAME}/about")
        port = int(server.site.rpartition(":")[2])
        children = server.process.children()
        site = [c for c in children if any(n.laddr.port == port for n in c.net_connections())]
        site_clock = site_cpu_s if cpu else clock
        for path in _PAGES:
            load(path)
            with engine.begin() as link:
                for statement in _A_RESULT:
                    link.execute(text(statement))
            began_s = site_clock()
            load(path)
            found[f"`{path}`, just after a result"] = 1000 * (site_clock() - began_s)
            found[f"`{path}`, again"] = _median_ms(partial(load, path), site_clock)
    engine.dispose()
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--teams", type=int, default=600)
    parser.add_argument("--matches", type=int, default=1_000_000)
    parser.add_argument("--cpu", action="store_true", help="CPU time, for a busy machine")
    options = parser.parse_args()
    sizes, columns = (10 * _PAIRINGS_A_VERSION * options.teams, options.matches), []
    for matches in sizes:
        with tempfile.TemporaryDirectory(prefix="arena-bench-") as data:
            columns.append(measure(Path(data), options.teams, matches, cpu=options.cpu))
    print(f"| ms | {sizes[0]:,} matches | {sizes[1]:,} matches |\n|---|---|---|")
    for label in columns[0]:
        print(f"| {label} | {columns[0][label]:,.0f} | {columns[1][label]:,.0f} |")


if __name__ == "__main__":
    main()
