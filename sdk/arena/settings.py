"""A tournament's settings from the keyword arguments of a call, a command or a file."""

import dataclasses
from collections.abc import Collection
from enum import StrEnum
from typing import Any, TypeVar

from arena.errors import InvalidError
from arena.spelling import did_you_mean
from arena.values import ClockChoice, ClockKind, Format, Settings
from scopone import Rules

E = TypeVar("E", bound=StrEnum)

FIELDS = tuple(field.name for field in dataclasses.fields(Settings))
CLOCK_FIELDS = tuple(field.name for field in dataclasses.fields(ClockChoice))
SWITCHES = tuple(field.name for field in dataclasses.fields(Rules))
ALTERNATIVES = ({"starts_at", "cron"}, {"closes_at", "close_before_s"})
"""Two ways to say the same thing: giving one displaces the other."""


def stored_settings(data: dict[str, Any]) -> dict[str, Any]:
    """Settings from a database or a log. Up to 0.1.1 they name no margin, as there was none."""
    return {"margin_ms": 0} | data


def make_settings(base: Settings | None = None, /, **fields: Any) -> Settings:
    """`base` with some fields changed. `rules` may be a name, and its switches stand beside it."""
    base = base or Settings()
    for key in fields:
        check_key(key, FIELDS + SWITCHES)
    switches = {key: fields.pop(key) for key in SWITCHES if key in fields}
    fields["rules"] = make_rules(fields.get("rules") or base.rules, **switches)
    fields["format"] = _choice(Format, "format", fields.get("format") or base.format)
    fields["clock"] = _choice(ClockKind, "clock", fields.get("clock") or base.clock)
    return dataclasses.replace(base, **fields)


def make_clock(**fields: Any) -> ClockChoice:
    """`clock` may be a name."""
    for key in fields:
        check_key(key, CLOCK_FIELDS)
    if fields.get("clock") is not None:
        fields["clock"] = _choice(ClockKind, "clock", fields["clock"])
    return ClockChoice(**fields)


def make_rules(rules: Rules | str, /, **switches: Any) -> Rules:
    """A rule set, or the one of that name, with the switches that aren't `None` changed."""
    changes = {key: value for key, value in switches.items() if value is not None}
    try:
        base = Rules.named(rules) if isinstance(rules, str) else rules
        return dataclasses.replace(base, **changes)
    except ValueError as error:
        raise InvalidError(f"{error}.") from None


def check_key(key: str, known: Collection[str]) -> None:
    """Refuses an unknown setting, naming the nearest right one."""
    if key not in known:
        hint = did_you_mean(key, known) or f" The settings are {', '.join(known)}."
        raise InvalidError(f'unknown setting "{key}".{hint}')


def _choice(kind: type[E], setting: str, name: str) -> E:
    try:
        return kind(str(name).strip().lower().replace("_", "-").replace(" ", "-"))
    except ValueError:
        raise InvalidError(f"unknown {setting} {name!r}: choose {' or '.join(kind)}.") from None
