"""Add extra boards"""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.add_column(
        "pairing", sa.Column("extra_boards", sa.Integer(), nullable=False, server_default="0")
    )
    op.add_column(
        "job", sa.Column("extra", sa.Boolean(), nullable=False, server_default=sa.false())
    )
