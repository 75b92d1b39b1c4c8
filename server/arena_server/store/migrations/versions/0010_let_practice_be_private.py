"""Let practice be private"""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    op.add_column(
        "tournament", sa.Column("private", sa.Boolean(), nullable=False, server_default=sa.false())
    )
