"""A tournament as a person describes it, in a TOML file or in flags."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, date, datetime, time
from pathlib import Path
from typing import Any

from arena.errors import InvalidError
from arena.files import SETTINGS_BYTES, read_text
from arena.plain import field_types
from arena.settings import ALTERNATIVES, SWITCHES, check_key, make_settings
from arena.times import find_zone, local_zone, parse_duration_s, parse_time
from arena.toml import parse_toml
from arena.values import Settings
from scopone.rules import RULE_SETS, Rules

_OF_GRADINGS = ("against", "as_of")
_TYPES: dict[str, Any] = {
    **{key: kind for key, kind in field_types(Settings).items() if key not in _OF_GRADINGS},
    **field_types(Rules),
    "name": str,
    "invite": list,
    "format": str,
    "clock": str,
    "rules": str,
}
_DURATIONS = ("close_before_s", "pause_s")
_EXPECTED = {
    str: "text in quotes",
    int: "a whole number, 0 or more",
    float: "a number, such as 0.95",
    bool: "true or false, without quotes",
    list: 'a list such as ["rossi", "verdi"]',
    datetime: 'a time such as "2030-01-31 18:00"',
}


@dataclass(frozen=True)
class Plan:
    """What `Client.create_tournament` needs."""

    name: str
    settings: Settings
    invite: tuple[str, ...] = ()


def read_plan(path: Path, /, **overrides: Any) -> Plan:
    """The tournament in a TOML file, with `overrides` in place of the file's own values."""
    return make_plan(**read_settings(path, overrides))


def read_settings(path: Path, overrides: Mapping[str, Any]) -> dict[str, Any]:
    """Only what the file and the overrides say, as it was typed."""
    text = re.sub("\r\n?", "\n", read_text(path, SETTINGS_BYTES))
    try:
        fields = _checked(parse_toml(text))
    except ValueError as error:
        both = "[rules]" in text and re.search(r"^rules *=", text, re.MULTILINE)
        hint = ' With a [rules] table, give the rule set in it, as name = "…".' if both else ""
        raise InvalidError(f"{path} is not valid TOML: {error}.{hint}") from None
    except InvalidError as error:
        raise InvalidError(f"{path}: {error}") from None
    for keys in ALTERNATIVES:
        if keys & overrides.keys():
            fields = {key: value for key, value in fields.items() if key not in keys}
    return fields | dict(overrides)


def make_plan(name: str = "", invite: list[str] | None = None, **fields: Any) -> Plan:
    """A plan from settings whose times and durations may be as a person typed them."""
    if not name:
        raise InvalidError("the tournament needs a name: give NAME, or `name` in its file.")
    zone = find_zone(fields["timezone"]) if "timezone" in fields else local_zone()
    if zone is None and fields.keys() & {"starts_at", "closes_at", "ends_at", "cron"}:
        raise InvalidError("this machine's time zone has no name. Add --timezone, as Europe/Rome.")
    fields = parsed_settings(fields | {"timezone": zone.key if zone else "UTC"}, Settings())
    return Plan(name, make_settings(**fields), tuple(invite or ()))


def parsed_settings(typed: Mapping[str, Any], base: Settings) -> dict[str, Any]:
    """Reads times and durations. Unless they are typed too, the zone and the start are `base`'s."""
    fields, now = dict(typed), datetime.now(UTC)
    zone = find_zone(fields.get("timezone", base.timezone))
    if "timezone" in fields:
        fields["timezone"] = zone.key
    for key in _DURATIONS:
        if isinstance(fields.get(key), str):
            fields[key] = parse_duration_s(fields[key])
    for key in fields.keys() & {"starts_at", "ends_at"}:
        fields[key] = parse_time(str(fields[key]), zone, now)
    if "closes_at" in fields:
        start = fields.get("starts_at", base.starts_at)
        day = start.astimezone(zone).date() if start else None
        fields["closes_at"] = parse_time(str(fields["closes_at"]), zone, now, on=day)
    return fields


def _checked(document: Mapping[str, Any]) -> dict[str, Any]:
    fields = dict[str, Any]()
    for key, value in _entries(document):
        check_key(key, _TYPES)
        if key in fields:
            raise InvalidError(f"{key} is set twice. Remove one.")
        if not _fits(key, value):
            raise InvalidError(f"{key} must be {_EXPECTED[_TYPES[key]]}, not {value!r}.")
        fields[key] = value
    return fields


def _entries(document: Mapping[str, Any]) -> list[tuple[str, Any]]:
    """The keys in canonical spelling, with a [rules] table flattened."""
    entries = []
    for written, value in document.items():
        key = written.lower().replace("-", "_")
        if key == "rules" and isinstance(value, dict):
            for switch, setting in _entries(value):
                if switch in _TYPES and switch not in ("name", *SWITCHES):
                    raise InvalidError(f"{switch} is not a rule switch. Move it above [rules].")
                if switch == "name" and str(setting).strip().lower() not in RULE_SETS:
                    raise InvalidError(
                        f"under [rules], name is a rule set, and there is none called {setting!r}. "
                        "If it is the tournament's name, move it above [rules]."
                    )
                entries.append(("rules" if switch == "name" else switch, setting))
        elif isinstance(value[0] if isinstance(value, list) and value else value, dict):
            raise InvalidError(
                f"[{written}] is a table, and the only one is [rules]. "
                "Remove that heading, and put its settings at the top of the file."
            )
        else:
            entries.append((key, value))
    return entries


def _fits(key: str, value: Any) -> bool:
    kind = _TYPES[key]
    if kind is datetime:
        return isinstance(value, str | date | time)
    if kind is list:
        return isinstance(value, list) and all(isinstance(item, str) for item in value)
    if kind is int:
        return (type(value) is int and value >= 0) or (key in _DURATIONS and type(value) is str)
    return type(value) is kind or (kind is float and type(value) is int)
