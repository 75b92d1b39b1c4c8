"""Empty SQLite databases, copied from one that the migrations have made."""

import tempfile
from functools import cache
from pathlib import Path

from arena.files import create
from arena_server.store.engines import SQLITE_FILE, database_url, opened
from arena_server.store.schema import migrate


def put_empty_database(data):
    data.mkdir(mode=0o700, parents=True, exist_ok=True)
    with create(data / SQLITE_FILE, private=True) as file:
        file.write(_migrated())


@cache
def _migrated():
    with tempfile.TemporaryDirectory() as folder:
        with opened(database_url(Path(folder), None)) as engine:
            migrate(engine)
        return Path(folder, SQLITE_FILE).read_bytes()
