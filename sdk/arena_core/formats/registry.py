"""Every tournament format, by its name in the settings."""

from dataclasses import fields

from arena.values import Format, Settings
from arena_core.formats import adaptive, grading, knockout, ladder, round_robin, swiss
from arena_core.formats.continuous import ContinuousPlay
from arena_core.formats.interface import TournamentFormat

FORMATS: dict[Format, TournamentFormat] = {
    Format.SWISS: swiss.Swiss(),
    Format.ROUND_ROBIN: round_robin.RoundRobin(),
    Format.ADAPTIVE: adaptive.Adaptive(),
    Format.LADDER: ladder.Ladder(),
    Format.KNOCKOUT: knockout.Knockout(),
    Format.GRADING: grading.Grading(),
}


def is_continuous(settings: Settings) -> bool:
    return FORMATS[settings.format].continuous is not None


def continuous_play(settings: Settings) -> ContinuousPlay:
    play = FORMATS[settings.format].continuous
    assert play is not None
    return play


def settings_refusal(settings: Settings) -> str | None:
    """Why a setting makes no sense for the chosen format, if one doesn't."""
    format, defaults = FORMATS[settings.format], Settings()
    for name in (each.name for each in fields(Settings)):
        if getattr(settings, name) == getattr(defaults, name):
            continue
        if reason := format.refused_settings.get(name):
            return f"{reason}. Leave out {name}."
        owners = [key for key, other in FORMATS.items() if name in other.own_settings]
        if owners and settings.format not in owners:
            return (
                f"{name} means nothing in the {settings.format} format. "
                f"Leave it out, or set format to {' or '.join(owners)}."
            )
    return format.settings_refusal(settings)
