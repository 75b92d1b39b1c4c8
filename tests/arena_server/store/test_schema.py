import stat

import pytest
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory

from arena.errors import RefusedError
from arena_server.store.database import open_store
from arena_server.store.engines import sqlite_url
from arena_server.store.models import Model
from arena_server.store.schema import alembic_config, migrate, revisions
from tests.arena_server.tournaments.scripted_arena import dump

only_sqlite = pytest.mark.parametrize("database", ["sqlite"], indirect=True)


def start_and_stop(data, database=None):
    with open_store(data, database):
        pass


def test_the_migrations_make_the_tables_that_the_code_declares(scripted):
    with scripted.engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), Model.metadata) == []
        scripts = ScriptDirectory.from_config(alembic_config(connection)).walk_revisions()
    assert [script.revision for script in scripts][::-1] == revisions()


def test_migrating_again_keeps_the_data_and_makes_no_copy(scripted):
    scripted.create("cup", "a/x")
    migrate(scripted.engine)
    assert scripted.field("cup") == ["a/x"]
    assert not list(scripted.data.glob("*.bak"))


def test_a_migration_keeps_every_row(scripted, next_release):
    scripted.begin("cup", "a/x", "b/x")
    before = scripted.dump()
    next_release()
    start_and_stop(scripted.data, scripted.database)
    assert scripted.dump() == before
    assert scripted.sql("SELECT DISTINCT colour FROM team") == [("red",)]


def test_a_migration_that_fails_changes_nothing(scripted, next_release):
    head = revisions()[-1]
    next_release(last_step="SELECT * FROM nowhere")
    with pytest.raises(RefusedError, match="nowhere"):
        start_and_stop(scripted.data, scripted.database)
    assert scripted.sql("SELECT * FROM alembic_version") == [(head,)]
    assert "colour" not in scripted.sql("SELECT * FROM team")[0]._fields


@only_sqlite
def test_sqlite_is_copied_before_it_is_migrated(scripted, next_release):
    scripted.begin("cup", "a/x", "b/x")  # still only in the write-ahead log, as after a crash
    head, before = revisions()[-1], scripted.dump()
    next_release()
    start_and_stop(scripted.data)
    [copy] = scripted.data.glob("*.bak")
    assert (copy.name, stat.S_IMODE(copy.stat().st_mode)) == (f"arena.sqlite.{head}.bak", 0o600)
    assert dump(sqlite_url(copy)) == before
    assert b"colour" not in copy.read_bytes()


@only_sqlite
def test_sqlite_is_not_migrated_if_it_cannot_be_copied(scripted, next_release):
    head = revisions()[-1]
    (scripted.data / f"arena.sqlite.{head}.bak").mkdir()
    next_release()
    with pytest.raises(RefusedError, match="can't be backed up"):
        start_and_stop(scripted.data)
    assert scripted.sql("SELECT * FROM alembic_version") == [(head,)]


def test_a_database_from_a_newer_version_is_refused_and_left_alone(scripted):
    def state():
        files = [path.read_bytes() for path in scripted.data.glob("*.sqlite")]
        return scripted.dump(), scripted.sql("SELECT * FROM tenure, alembic_version"), files

    scripted.sql("UPDATE alembic_version SET version_num = '9999'")
    before = state()
    with pytest.raises(RefusedError, match="newer version"):
        start_and_stop(scripted.data, scripted.database)
    assert state() == before


def test_a_file_that_is_no_database_is_named(tmp_path):
    (tmp_path / "arena.sqlite").write_text("a shopping list\n" * 100)
    with pytest.raises(RefusedError, match=r"can't open the database .*arena\.sqlite"):
        start_and_stop(tmp_path)
