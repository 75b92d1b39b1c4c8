"""Whether a tournament's settings make sense."""

from collections.abc import Collection
from dataclasses import replace
from datetime import datetime, timedelta

from arena.errors import InvalidError
from arena.times import find_zone
from arena.values import ClockKind, Settings
from arena_core.base.phrases import local_time
from arena_core.formats.length import MOST_BOARDS, MOST_ROUNDS
from arena_core.formats.registry import settings_refusal
from arena_server.tournaments.schedule import next_run

_HOUR_MS = 3_600_000
_YEAR_S = 366 * 86_400
_RANGES: dict[str, tuple[float, float]] = {
    "rounds": (1, MOST_ROUNDS),
    "boards": (1, MOST_BOARDS),
    "more_boards": (0, 1000),
    "extra_boards": (0, MOST_BOARDS),
    "matches": (2, 100_000_000),
    "places": (1, 100),
    "confidence": (0.5, 1),
    "min_matches": (1, 1000),
    "move_ms": (1, _HOUR_MS),
    "bank_ms": (0, _HOUR_MS),
    "margin_ms": (0, _HOUR_MS),
    "startup_ms": (1, _HOUR_MS),
    "per_team": (1, 100_000),
    "qualify_top": (1, 100_000),
    "close_before_s": (0, _YEAR_S),
    "pause_s": (0, _YEAR_S),
}
# A start typed as "now" is a little in the past by the time it arrives.
_JUST_PAST = timedelta(minutes=1)
_LAST_YEAR = 9000


def checked(settings: Settings, now: datetime, kept: Collection[str] = ()) -> Settings:
    """The settings as they will apply, or an InvalidError that names what is wrong.

    A time that an edit has `kept` may have passed.
    """
    for name, (least, most) in _RANGES.items():
        value = getattr(settings, name)
        if value is not None and not least <= value <= most:
            raise InvalidError(f"{name} must be from {least} to {most:,}, not {value:,.12g}.")
    if refusal := settings_refusal(settings):
        raise InvalidError(refusal)
    if (settings.qualify_from is None) != (settings.qualify_top is None):
        raise InvalidError("qualify_from and qualify_top go together: give both or neither.")
    if settings.keep_versions and settings.qualify_from is None:
        raise InvalidError("keep_versions keeps those of a qualifier, so it needs qualify_from.")
    if settings.clock is ClockKind.CPU and settings.fixed_pace:
        raise InvalidError(
            "the CPU clock can't keep a fixed pace, as a move may take any amount of real time. "
            "Leave out --fixed-pace, or use --clock wall."
        )
    if settings.embargo:  # a remote bot would know how it had fared
        settings = replace(settings, hosted_only=True)
    settings = replace(settings, timezone=find_zone(settings.timezone).key)
    _check_times(settings, now, kept)
    return replace(settings, bank_ms=0) if settings.fixed_pace else settings


def _check_times(settings: Settings, now: datetime, kept: Collection[str]) -> None:
    starts_at, closes_at = settings.starts_at, settings.closes_at
    if settings.cron is not None:
        if starts_at:
            raise InvalidError("give starts_at for one tournament or cron for many, not both.")
        if closes_at:
            raise InvalidError("a recurring event takes close_before_s instead of closes_at.")
        next_run(settings.cron, settings.timezone, now)
    if settings.close_before_s is not None and (closes_at or not (starts_at or settings.cron)):
        raise InvalidError("close_before_s needs starts_at or cron, and excludes closes_at.")
    for name, moment in (
        ("starts_at", starts_at),
        ("closes_at", closes_at),
        ("ends_at", settings.ends_at),
    ):
        if moment and not now.year - 100 < moment.year < _LAST_YEAR:
            raise InvalidError(f"{name} is in the year {moment.year}. Check the date.")
        if moment and name not in kept and moment < now - _JUST_PAST:
            raise InvalidError(f"{name} has passed: {local_time(moment, settings.timezone)}.")
    before = timedelta(seconds=settings.close_before_s or 0)
    is_moved = "starts_at" not in kept or (before and "close_before_s" not in kept)
    if starts_at and is_moved and starts_at - before < now - _JUST_PAST:
        when = local_time(starts_at - before, settings.timezone)
        raise InvalidError(f"entries would have closed at {when}. Make close_before_s shorter.")
    if starts_at and settings.ends_at and settings.ends_at <= starts_at:
        raise InvalidError("it can't end before it has started. Make ends_at later.")
    if starts_at and closes_at and closes_at > starts_at:
        raise InvalidError("entries can't close after the start. Make closes_at earlier.")
