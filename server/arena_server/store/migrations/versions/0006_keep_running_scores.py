"""Keep running scores"""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    counts = ("matches", "matches_won", "difference", "won", "drawn", "lost", "faults")
    op.create_table(
        "score",
        sa.Column("entrant_id", sa.Integer(), nullable=False),
        sa.Column("elo", sa.Float(), nullable=False),
        sa.Column("variance", sa.Float(), nullable=False),
        *(sa.Column(name, sa.Integer(), nullable=False) for name in counts),
        sa.Column("thinking_s", sa.Float(), nullable=False),
        sa.ForeignKeyConstraint(["entrant_id"], ["entrant.id"], name=op.f("fk_score_entrant_id")),
        sa.PrimaryKeyConstraint("entrant_id", name=op.f("pk_score")),
    )
    op.create_table(
        "table_time",
        sa.Column("tournament_id", sa.Integer(), nullable=False),
        sa.Column("team", sa.String(), nullable=False),
        sa.Column("seconds", sa.Float(), nullable=False),
        sa.Column("at", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(
            ["tournament_id"], ["tournament.id"], name=op.f("fk_table_time_tournament_id")
        ),
        sa.PrimaryKeyConstraint("tournament_id", "team", name=op.f("pk_table_time")),
    )
    op.add_column("tournament", sa.Column("round_opened_at", sa.DateTime(timezone=True)))
    with op.batch_alter_table("entrant") as entrant:
        entrant.drop_constraint(op.f("uq_entrant_tournament_id_bot_id"), type_="unique")
        entrant.create_unique_constraint(
            op.f("uq_entrant_tournament_id_name"), ["tournament_id", "name"]
        )
    for table, column in (
        ("entrant", "status"),
        ("pairing", "state"),
        ("pairing", "rated"),
        ("secret", "revealed"),
    ):
        op.create_index(
            op.f(f"ix_{table}_tournament_id_{column}"), table, ["tournament_id", column]
        )
