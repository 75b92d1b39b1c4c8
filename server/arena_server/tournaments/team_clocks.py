"""The clocks that a team may choose for a trial or a challenge."""

from dataclasses import replace

from sqlmodel import Session, col, select

from arena.errors import LimitError
from arena.values import Caller, ClockChoice, Role, Settings, TournamentState
from arena_core.base.limits import Limits
from arena_core.formats.registry import is_continuous
from arena_server.store import tournaments
from arena_server.store.models import TournamentRow

# Otherwise a match to a huge target would evade the limits on clocks and on matches.
HIGHEST_TARGET = 31

_TIMES = ("move_ms", "bank_ms", "margin_ms", "startup_ms")


def with_clock(settings: Settings, choice: ClockChoice) -> Settings:
    return replace(settings, **{k: v for k, v in vars(choice).items() if v is not None})


def open_settings(session: Session) -> list[Settings]:
    """Of the tournaments that an upload can still reach, as it can a ladder that is running."""
    query = select(TournamentRow).where(col(TournamentRow.state).in_(tournaments.LIVE))
    live = [(row.state, row.settings) for row in session.exec(query)]
    return [each for state, each in live if state == TournamentState.OPEN or is_continuous(each)]


def check_times(chosen: Settings, offered: list[Settings], caller: Caller, limits: Limits) -> None:
    """Refuses a time that is longer than in all of `offered`: a sleeping bot holds its table."""
    if caller.role is Role.ORGANISER:
        return
    for name in _TIMES:
        most = max(_time_ms(each, name, limits) for each in offered)
        if (asked := _time_ms(chosen, name, limits)) > most:
            raise LimitError(
                f"{name} can be at most {most:,}, not {asked:,}: a team may choose nothing longer "
                "than the default or an open tournament's setting."
            )


def _time_ms(settings: Settings, name: str, limits: Limits) -> int:
    value: int | None = getattr(settings, name)
    return round(limits.startup_s * 1000) if value is None else value
