"""Keep choices and rosters"""

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"

# All that is known of earlier choices: each version's first upload, its latest choice, and the
# choice that stood when a tournament pinned it.
_KNOWN_CHOICES = """
INSERT INTO choice (version_id, at)
SELECT id, at FROM (
    SELECT id, received_at AS at FROM version
    UNION SELECT id, chosen_at FROM version
    UNION SELECT version.id, entrant.chosen_at
        FROM entrant
        JOIN bot ON bot.id = entrant.bot_id
        JOIN version ON version.bot_id = bot.id AND entrant.name = bot.name || '@' || version.number
        WHERE entrant.chosen_at IS NOT NULL
) AS known
ORDER BY at, id
"""


def upgrade() -> None:
    op.create_table(
        "choice",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("version_id", sa.Integer(), nullable=False),
        sa.Column("at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("by", sa.String(), nullable=True),
        sa.ForeignKeyConstraint(
            ["version_id"], ["version.id"], name=op.f("fk_choice_version_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_choice")),
    )
    op.create_index(op.f("ix_choice_version_id"), "choice", ["version_id"])
    op.execute(_KNOWN_CHOICES)
    op.add_column("team", sa.Column("roster_json", sa.JSON(none_as_null=True)))
