"""Keep acts outside tournaments"""

import sqlalchemy as sa
from alembic import op

revision = "0014"
down_revision = "0013"


def upgrade() -> None:
    with op.batch_alter_table("act") as batch_op:
        batch_op.alter_column("tournament_id", existing_type=sa.Integer(), nullable=True)
