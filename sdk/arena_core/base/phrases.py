"""Numbers, times, addresses and commands, worded for a person."""

import shlex
from collections.abc import Sequence
from datetime import datetime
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


def moment(at: datetime, zone: str) -> str:
    return f"{at.astimezone(ZoneInfo(zone)):%a %Y-%m-%d %H:%M} {zone}"


def host_and_port(host: str, port: int | str) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


def command(*words: str, flags: Sequence[str] = ()) -> str:
    """An `arena` command that can be pasted into a shell, whatever the names in it."""
    for place, word in enumerate(words):
        if word.startswith("-"):  # a name that would be read as a flag
            return shlex.join(["arena", *words[:place], *flags, "--", *words[place:]])
    return shlex.join(["arena", *words, *flags])
