import shutil

import pytest

from arena_server.store import schema
from tests.arena_server.tournaments.conftest import scripted

__all__ = ["scripted"]

_NEXT_MIGRATION = """
import sqlalchemy as sa
from alembic import op

revision, down_revision = "next", {head!r}


def upgrade():
    with op.batch_alter_table("team") as team:
        team.add_column(sa.Column("colour", sa.String()))
    op.execute("UPDATE team SET colour = 'red'")
    with op.batch_alter_table("team") as team:
        team.alter_column("colour", nullable=False)
    op.execute({last_step!r})
"""


@pytest.fixture
def next_release(tmp_path, monkeypatch):
    """Calling it installs one more migration, which on SQLite remakes a table with children."""

    def install(last_step="SELECT 1"):
        folder = shutil.copytree(schema.MIGRATIONS, tmp_path / "migrations")
        script = _NEXT_MIGRATION.format(head=schema.revisions()[-1], last_step=last_step)
        (folder / "versions" / "next.py").write_text(script)
        monkeypatch.setattr(schema, "MIGRATIONS", folder)

    return install
