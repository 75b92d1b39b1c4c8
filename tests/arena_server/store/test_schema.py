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
from tests.arena_server.tournaments.books import dump

only_sqlite = pytest.mark.parametrize("database", ["sqlite"], indirect=True)


def start_and_stop(data, database=None):
    with open_store(data, database):
        pass


def test_the_migrations_make_the_tables_that_the_code_declares(books):
    with books.engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), Model.metadata) == []
        scripts = ScriptDirectory.from_config(alembic_config(connection)).walk_revisions()
    assert [script.revision for script in scripts][::-1] == revisions()


def test_migrating_again_keeps_the_data_and_makes_no_copy(books):
    books.create("cup", "a/x")
    migrate(books.engine)
    assert books.field("cup") == ["a/x"]
    assert not list(books.data.glob("*.bak"))


def test_a_migration_keeps_every_row(books, next_release):
    books.begin("cup", "a/x", "b/x")
    before = books.dump()
    next_release()
    start_and_stop(books.data, books.database)
    assert books.dump() == before
    assert books.sql("SELECT DISTINCT colour FROM team") == [("red",)]


def test_a_migration_that_fails_changes_nothing(books, next_release):
    head = revisions()[-1]
    next_release(last_step="SELECT * FROM nowhere")
    with pytest.raises(RefusedError, match="nowhere"):
        start_and_stop(books.data, books.database)
    assert books.sql("SELECT * FROM alembic_version") == [(head,)]
    assert "colour" not in books.sql("SELECT * FROM team")[0]._fields


@only_sqlite
def test_sqlite_is_copied_before_it_is_migrated(books, next_release):
    books.begin("cup", "a/x", "b/x")  # still only in the write-ahead log, as after a crash
    head, before = revisions()[-1], books.dump()
    next_release()
    start_and_stop(books.data)
    [copy] = books.data.glob("*.bak")
    assert (copy.name, stat.S_IMODE(copy.stat().st_mode)) == (f"arena.sqlite.{head}.bak", 0o600)
    assert dump(sqlite_url(copy)) == before
    assert b"colour" not in copy.read_bytes()


@only_sqlite
def test_sqlite_is_not_migrated_if_it_cannot_be_copied(books, next_release):
    head = revisions()[-1]
    (books.data / f"arena.sqlite.{head}.bak").mkdir()
    next_release()
    with pytest.raises(RefusedError, match="can't be backed up"):
        start_and_stop(books.data)
    assert books.sql("SELECT * FROM alembic_version") == [(head,)]


def test_a_database_from_a_newer_version_is_refused_and_left_alone(books):
    def state():
        files = [path.read_bytes() for path in books.data.glob("*.sqlite")]
        return books.dump(), books.sql("SELECT * FROM tenure, alembic_version"), files

    books.sql("UPDATE alembic_version SET version_num = '9999'")
    before = state()
    with pytest.raises(RefusedError, match="newer version"):
        start_and_stop(books.data, books.database)
    assert state() == before


def test_a_file_that_is_no_database_is_named(tmp_path):
    (tmp_path / "arena.sqlite").write_text("a shopping list\n" * 100)
    with pytest.raises(RefusedError, match=r"can't open the database .*arena\.sqlite"):
        start_and_stop(tmp_path)
