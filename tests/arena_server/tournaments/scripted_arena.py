"""An arena with no server: the real transactions on a real database, and scripted results."""

import asyncio

from sqlmodel import Session

from arena.settings import make_settings
from arena.values import BotKind, Caller, Role
from arena_core.base.limits import Limits
from arena_core.formats.interface import Round
from arena_core.formats.registry import FORMATS
from arena_core.match_log.lines import LogSelection
from arena_core.referee.record import MatchRecord, Outcome, forfeited
from arena_server.execution.claim import JobResult
from arena_server.jobs import queries
from arena_server.results import log_sections, overview
from arena_server.results.export import export
from arena_server.store import bots, teams, tournaments
from arena_server.store.engines import database_url, open_engine, opened
from arena_server.store.models import Model
from arena_server.store.schema import migrate
from arena_server.tournaments import entries, lifecycle, rounds
from scopone.bots import HOUSE

ORGANISER = Caller(Role.ORGANISER, "organiser")


def team_of(bot):
    return Caller(Role.TEAM, bot.partition("/")[0])


def first_by_name_wins(plan, absent=()):
    """A match with no deals, won by the entrant that sorts first unless it is absent."""
    away = tuple(bot in absent for bot in plan.entrants)
    sides = [side for side in (0, 1) if away[side]] or [plan.entrants.index(max(plan.entrants))]
    score, winner = forfeited((0, 0), sides, plan.rules)
    return MatchRecord(plan, Outcome(score, winner, any(away), away, (not any(away),) * 2, ()))


class ScriptedArena:
    """Calling it runs one transaction, which is undone if it raises."""

    def __init__(self, data, database=None):
        self.data, self.database = data, database
        self.engine = open_engine(database_url(data, database))
        self.limits = Limits()
        migrate(self.engine)
        self(teams.ensure_built_in)
        self(bots.ensure_house, HOUSE)

    def __call__(self, function, *args):
        with Session(self.engine, expire_on_commit=False) as session, session.begin():
            return function(session, *args)

    def about(self, name, query, *args):
        return self(lambda session: query(session, tournaments.find(session, name), *args))

    def add_bots(self, *names):
        self(teams.add_missing, [team_of(name).team for name in names], 64)
        self(
            lambda s: [
                bots.find_or_add(s, name, ORGANISER, self.limits, BotKind.REMOTE) for name in names
            ]
        )

    def create(self, name, *entrants, invite=(), **fields):
        settings = make_settings(**{"boards": 1} | fields)
        self(lifecycle.create, name, settings, invite, self.limits)
        self.add_bots(*(bot for bot in entrants if not bot.startswith("house/")))
        self.enter(name, *entrants)

    def enter(self, name, *names, by=ORGANISER):
        self(entries.enter, name, names, by, self.limits)

    def withdraw(self, name, bot):
        self(entries.withdraw, name, bot, "", team_of(bot))

    def start(self, name, online=()):
        self(lifecycle.start, name, dict.fromkeys(online, 1), self.limits)

    def begin(self, name, *entrants, **fields):
        self.create(name, *entrants, **fields)
        self.start(name)
        self.pair(name)

    def pair(self, name, change=lambda paired: paired):
        """Opens the next round, as the pairer gives it or as `change` makes it."""
        row = self.row(name)
        if row.round == 0:
            self(rounds.seed, row.id, ())
        before = self(rounds.next_input, row.id)
        paired, plan = Round((), ()), ()
        if len(before.active) > 1:
            paired, plan = FORMATS[before.settings.format].pair(before)
        self(rounds.open_round, row.id, before, change(paired), plan, self.limits)

    def waiting(self, name):
        return [job.job_id for job in self.about(name, queries.waiting, 1000)]

    def store(self, claim, absent=()):
        records = [first_by_name_wins(plan, absent) for plan in claim.job.matches]
        return self(queries.store, claim.job_id, claim.attempt, JobResult(records))

    def play_round(self, name, absent=()):
        for job_id in self.waiting(name):
            assert self.store(self(queries.claim, job_id), absent)
        self(rounds.close_round, self.row(name).id, (), self.limits)

    def play_out(self, name):
        self.play_round(name)
        while self.row(name).state == "running":
            self.pair(name)
            self.play_round(name)

    def row(self, name):
        return self(tournaments.find, name)

    def coming(self, event):
        return self(lambda session: tournaments.find(session, event, coming=True))

    def field(self, name):
        return [entrant.name for entrant in self.about(name, tournaments.active)]

    def acts(self, name):
        return [(a.by, a.kind, a.subject) for a in self.about(name, overview.details).acts]

    def standings(self, name):
        return {line.bot: line for line in self.about(name, overview.standings)}

    def header(self, name):
        ids = [self.row(name).id]
        return self(log_sections.sections, ids, LogSelection())[0][0].header

    def log(self, name, selection=None):
        """Unsigned, as the API would stream it."""

        async def download():
            chunks = export(ScriptedReader(self), None, name, selection or LogSelection())
            return b"".join([chunk.data async for chunk in chunks])

        return asyncio.run(download())

    def sql(self, statement):
        with self.engine.begin() as connection:
            result = connection.exec_driver_sql(statement)
            return result.all() if result.returns_rows else None

    def dump(self):
        return dump(self.engine.url)


class ScriptedReader:
    """A `Reader` that does everything in this process."""

    def __init__(self, arena):
        self._arena = arena

    async def read(self, query, *args):
        return self._arena(query, *args)

    async def read_rows(self, rows, query, *args):
        return self._arena(query, *args)

    async def read_and_compute(self, rows, compute, query, *args):
        return compute(self._arena(query, *args))


def dump(url):
    """Every row of a database, by table, as the code sees it."""
    with opened(url) as engine, engine.connect() as connection:
        return {
            table.name: connection.execute(table.select().order_by(*table.primary_key)).all()
            for table in Model.metadata.sorted_tables
            if table.name != "tenure"
        }
