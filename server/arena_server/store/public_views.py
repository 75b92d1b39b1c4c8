"""The database as callers may see it, which is without the results that are under embargo.

A connection that answers callers has a temporary view in place of each table that could give a
result away. Both databases look a name up among temporary objects first, so every query reads the
views, whoever wrote it. In them, a tournament under embargo stands at the round that is being
revealed, and the ties still to be revealed in that round are running, with nothing stored.
"""

from collections.abc import Iterator, Mapping
from typing import Any

from sqlalchemy import URL, Engine, event

from arena.values import PairingState
from arena_server.store.engines import open_engine, sqlite_file
from arena_server.store.models import Model, PairingRow

# A grading is the one kind under embargo that has no rating pool.
_REASON = (
    "CASE WHEN t.pool IS NULL THEN 'its results show only when its last match has ended' "
    "ELSE 'under embargo, so its results show only once they are revealed' END"
)
# What is known of a pairing before it is played. Every other column reads as its default.
_FIXTURE = ("id", "tournament_id", "round", "number", "first_id", "second_id", "duplicate")
_UNREVEALED = "(t.round > e.round OR t.round = e.round AND t.number >= e.revealed)"


def open_public_engine(url: URL) -> Engine:
    engine = open_engine(url)

    @event.listens_for(engine, "connect")
    def add_views(connection: Any, _: object) -> None:
        schema = "main"
        if not sqlite_file(url):
            (schema,) = connection.execute("SELECT quote_ident(current_schema())").fetchone()
        for statement in _views(schema):
            connection.execute(statement)
        connection.commit()

    return engine


def _views(schema: str) -> Iterator[str]:
    """In each, `t` is the table, and `e` the embargo on its row's tournament, or else NULL."""

    def view(
        table: str, where: str, join_on: str = "", when: str = "", masks: Mapping[str, str] = {}
    ) -> str:
        columns = ", ".join(
            f'CASE WHEN {when} THEN {masks[name]} ELSE t."{name}" END AS "{name}"'
            if name in masks
            else f't."{name}"'
            for name in (column.name for column in Model.metadata.tables[table].columns)
        )
        join = f"LEFT JOIN {schema}.embargo e ON e.tournament_id = t.{join_on}" if join_on else ""
        source = f'{schema}."{table}" t {join}'
        return f'CREATE TEMP VIEW "{table}" AS SELECT {columns} FROM {source} WHERE {where}'

    progress = {"round": "e.round", "rounds": "e.rounds", "round_closed": "FALSE", "replays": "0"}
    yield view("tournament", "TRUE", "id", "e.round > 0", progress | {"reason": _REASON})

    unplayed = {
        name: "NULL" if field.is_required() or field.default is None else repr(field.default)
        for name, field in PairingRow.model_fields.items()
        if name not in _FIXTURE
    } | {"state": f"'{PairingState.RUNNING}'"}
    reached = "e.round IS NULL OR t.round <= e.round"
    is_hidden = f"{_UNREVEALED} AND t.second_id IS NOT NULL"
    yield view("pairing", reached, "tournament_id", is_hidden, unplayed)

    # An act of a later round is dated to this one, unless it tells of that round's play.
    told = "t.kind <> 'hold' AND (t.round <= e.round OR t.kind NOT IN ('replay', 'restore'))"
    dated = {"round": "e.round"}
    yield view("act", f"e.round IS NULL OR {told}", "tournament_id", "t.round > e.round", dated)
    drawn_in = "t.from_round - CASE WHEN t.cause = 'restore' THEN 1 ELSE 0 END"
    yield view("secret", f"e.round IS NULL OR {drawn_in} <= e.round", "tournament_id")

    # The last condition lets the planner start from the few embargoes, not the many pairings.
    pairings = (
        f"SELECT t.id FROM {schema}.pairing t JOIN {schema}.embargo e USING (tournament_id) "
        f"WHERE {_UNREVEALED} AND t.tournament_id IN (SELECT tournament_id FROM {schema}.embargo)"
    )
    hidden = {
        "pairing": pairings,
        "job": f"SELECT id FROM {schema}.job WHERE pairing_id IN ({pairings})",
    }
    for table in Model.metadata.sorted_tables:
        if conditions := [
            f"t.{key.parent.name} NOT IN ({hidden[key.column.table.name]})"
            for key in table.foreign_keys
            if key.column.table.name in hidden
        ]:
            yield view(table.name, " AND ".join(conditions))
