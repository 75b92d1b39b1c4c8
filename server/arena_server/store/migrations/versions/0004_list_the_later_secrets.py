"""List the later secrets"""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.create_table(
        "secret",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("tournament_id", sa.Integer(), nullable=False),
        sa.Column("secret", sa.LargeBinary(), nullable=False),
        sa.Column("cause", sa.String(), nullable=False),
        sa.Column("from_round", sa.Integer(), nullable=True),
        sa.Column("boards_json", sa.JSON(), nullable=False),
        sa.Column("revealed", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(
            ["tournament_id"], ["tournament.id"], name=op.f("fk_secret_tournament_id")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_secret")),
    )
    op.create_index(op.f("ix_secret_tournament_id"), "secret", ["tournament_id"])
    op.execute(
        "INSERT INTO secret (tournament_id, secret, cause, from_round, boards_json, revealed) "
        "SELECT id, replay_secret, 'replay', round, '[]', false FROM tournament "
        "WHERE replay_secret IS NOT NULL ORDER BY id"
    )
    with op.batch_alter_table("tournament") as tournament:
        tournament.drop_column("replay_secret")
