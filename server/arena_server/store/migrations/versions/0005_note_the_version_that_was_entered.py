"""Note the version that was entered"""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.add_column("entrant", sa.Column("named_version", sa.Integer(), nullable=True))
