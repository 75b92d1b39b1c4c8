"""Note the size of builds"""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("version", sa.Column("built_size", sa.BigInteger(), nullable=True))
