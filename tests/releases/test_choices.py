"""The history of current versions that a released database allows."""

from datetime import UTC, datetime

from alembic import command
from sqlalchemy import MetaData, insert

from arena_server.store import versions
from arena_server.store.engines import database_url, opened
from arena_server.store.schema import alembic_config
from tests.arena_server.tournaments.scripted_arena import ORGANISER, ScriptedArena


def day(number):
    return datetime(2030, 1, number, tzinfo=UTC)


def test_uploads_latest_choices_and_pinned_choices_make_the_history(tmp_path, database):
    """Version 1 was gone back to on day 3, which only a tournament recalls, and on day 5."""
    with opened(database_url(tmp_path, database)) as engine, engine.begin() as connection:
        command.upgrade(alembic_config(connection), "0002")
        (released := MetaData()).reflect(connection)

        def add(table, **values):
            columns = released.tables[table].columns
            blanks = {datetime: day(1), dict: {}}
            for column in (c for c in columns if not (c.nullable or c.primary_key)):
                kind = column.type.python_type
                values.setdefault(column.name, blanks[kind] if kind in blanks else kind())
            connection.execute(insert(released.tables[table]), values)

        add("team", name="a", key="a")
        add("bot", team_id=1, name="a/x", key="a/x", kind="hosted", version=1)
        for number, received, chosen in ((1, 1, 5), (2, 2, 2), (3, 4, 4)):
            times = {"received_at": day(received), "chosen_at": day(chosen)}
            add("version", bot_id=1, number=number, state="passed", **times)
        add("tournament", name="cup", key="cup", settings_json={}, plan=[])
        add("entrant", tournament_id=1, bot_id=1, name="a/x@1", chosen_at=day(3))

    arena = ScriptedArena(tmp_path, database)
    history = arena(versions.history, "a/x", ORGANISER)
    arena.engine.dispose()
    assert [(each.version, each.at, each.by) for each in history] == [
        (f"a/x@{number}", day(at), None) for at, number in enumerate([1, 2, 1, 3, 1], 1)
    ]
