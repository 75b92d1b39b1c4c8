"""How a tournament gets its entrants, in the words that the terminal and the site share."""

from datetime import UTC, datetime

from arena.values import Tournament, TournamentState
from arena_core.base.phrases import count
from arena_core.formats.registry import is_continuous


def takes_entries(t: Tournament) -> bool:
    if is_continuous(t.settings):
        return not t.state.over
    closed = t.closes_at is not None and t.closes_at <= datetime.now(UTC)
    return t.state is TournamentState.OPEN and not closed


def awaits_auto_entry(t: Tournament) -> bool:
    """Its count of entrants lacks those that it will enter by itself."""
    return t.settings.auto_enter and t.state is TournamentState.OPEN and takes_entries(t)


def field_size(t: Tournament) -> str:
    entrants = count(t.entrants, "entrant")
    if not awaits_auto_entry(t):
        return entrants
    return f"{entrants} and automatic entry" if t.entrants else "automatic entry"
