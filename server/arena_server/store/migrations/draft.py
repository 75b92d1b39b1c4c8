"""Drafts the migration that the tables now need."""

import sys
import tempfile
from pathlib import Path

from alembic import command

from arena_server.store.engines import opened, sqlite_url
from arena_server.store.schema import alembic_config, migrate, revisions


def draft(message: str) -> None:
    with tempfile.TemporaryDirectory() as folder, opened(sqlite_url(Path(folder, "db"))) as engine:
        migrate(engine)
        with engine.begin() as connection:
            number = f"{int(revisions()[-1]) + 1:04}"
            command.revision(alembic_config(connection), message, autogenerate=True, rev_id=number)


if __name__ == "__main__":
    draft(sys.argv[1])
