"""Numbers, times, addresses and commands, worded for a person."""

import re
import shlex
from collections.abc import Sequence
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

_UNITS = (("d", 86_400), ("h", 3_600), ("min", 60), ("s", 1))


def count(number: int, noun: str) -> str:
    plural = "es" if noun.endswith("ch") else "s"
    return f"{number:,} {noun}{'' if number == 1 else plural}"


def duration(seconds: float) -> str:
    """In its two largest units: "2 h 5 min"."""
    parts, left = list[str](), round(seconds)
    for unit, size in _UNITS:
        amount, left = divmod(left, size)
        if amount or parts:
            parts.append(f"{amount} {unit}" if amount else "")
    return " ".join(parts[:2]).strip() or "0 s"


def file_size(size: int) -> str:
    return f"{size / 2**20:,.1f} MB" if size >= 2**20 else f"{size / 2**10:,.1f} KB"


def zone_label(zone: str) -> str:
    """IANA's names for fixed offsets have the opposite sign, so "Etc/GMT-2" is "UTC+02:00"."""
    fixed = re.fullmatch(r"Etc/GMT([+-]\d+)", zone)
    return f"UTC{-int(fixed[1]):+03}:00" if fixed else zone


def local_time(at: datetime, zone: str) -> str:
    """With its offset: "2030-06-01 18:00 Europe/Rome (UTC+02:00)"."""
    local, label = at.astimezone(ZoneInfo(zone)), zone_label(zone)
    offset = "" if label.startswith("UTC") else f" (UTC{local.isoformat()[-6:]})"
    return f"{local:%Y-%m-%d %H:%M} {label}{offset}"


def moment(at: datetime, zone: str) -> str:
    """A `local_time` with its weekday, and how long from now it is."""
    ahead_s = (at - datetime.now(UTC)).total_seconds()
    distance = f"in {duration(ahead_s)}" if ahead_s > 0 else f"{duration(-ahead_s)} ago"
    return f"{at.astimezone(ZoneInfo(zone)):%a} {local_time(at, zone)}, {distance}"


def host_and_port(host: str, port: int | str) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


def command(*words: str, flags: Sequence[str] = ()) -> str:
    """An `arena` command that can be pasted into a shell, whatever the names in it."""
    for place, word in enumerate(words):
        if word.startswith("-"):  # a name that would be read as a flag
            return shlex.join(["arena", *words[:place], *flags, "--", *words[place:]])
    return shlex.join(["arena", *words, *flags])
