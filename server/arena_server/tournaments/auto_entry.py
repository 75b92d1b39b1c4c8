"""Which of a team's bots `auto_enter` takes."""

from collections.abc import Collection
from datetime import datetime

from sqlmodel import Session, col, select

from arena.values import BotKind
from arena_server.store import versions
from arena_server.store.models import BotRow


def in_order(
    session: Session, online: Collection[str] = (), as_of: datetime | None = None
) -> list[BotRow]:
    """Every team's bots that could play. A tournament takes the first of each team that it allows.

    Hosted bots come first, by when their current version was uploaded or gone back to, latest
    first. Then come the remote bots that are `online`, newest first.
    """
    query = select(BotRow).where(BotRow.kind != BotKind.HOUSE).order_by(col(BotRow.id).desc())
    known = session.exec(query).all()
    chosen = versions.chosen_times(session, as_of)
    hosted = [bot for bot in known if bot.id in chosen]
    hosted.sort(key=lambda bot: chosen[bot.id], reverse=True)
    return hosted + [bot for bot in known if bot.id not in chosen and bot.name in online]


def choices(
    session: Session, online: Collection[str] = (), as_of: datetime | None = None
) -> dict[int, BotRow]:
    """By team id, the bot that it takes first. With nobody `online`, that is a hosted one."""
    return {bot.team_id: bot for bot in reversed(in_order(session, online, as_of))}
