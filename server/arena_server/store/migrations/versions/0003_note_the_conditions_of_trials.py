"""Note the conditions of trials"""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.add_column("version", sa.Column("trial_json", sa.JSON(), nullable=True))
