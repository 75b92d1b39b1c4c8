"""Matches on this machine, for scripts. The referee is above this package, so it is a command."""

import os
import subprocess
import sys
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import TypeAlias, TypedDict, Unpack

from pydantic import TypeAdapter

from arena.errors import ArenaError, InvalidError
from arena.match_reports import MatchReport, RoundRobinReport
from scopone import Rules

_Path: TypeAlias = str | os.PathLike[str]


class MatchOptions(TypedDict, total=False):
    """The options of `arena match` that have these names. None leaves one at its default."""

    boards: int | None
    seed: int | str | None
    rules: Rules | str | None
    partner: str | None
    log: _Path | None
    jobs: int | None
    move_ms: int | None
    bank_ms: int | None
    margin_ms: int | None
    startup_ms: int | None


def run_match(
    first: _Path,
    second: _Path,
    *,
    sprt: bool = False,
    margin: float | None = None,
    elo: float | None = None,
    **options: Unpack[MatchOptions],
) -> MatchReport:
    """Plays `arena match FIRST SECOND`. Raises `InvalidError` for a bad bot or option."""
    flags = ["--sprt"] * sprt + _flags({"margin": margin, "elo": elo}) + _checked_flags(options)
    return TypeAdapter(MatchReport).validate_json(_run([first, second], flags))


def run_round_robin(
    bots: Sequence[_Path], *, gauntlet: bool = False, **options: Unpack[MatchOptions]
) -> RoundRobinReport:
    """Plays every pair of three bots or more; or, as a `gauntlet`, the first against the rest."""
    if isinstance(bots, str) or len(bots) < 3:
        raise InvalidError("a round robin takes a list of three bots or more. For two: run_match.")
    flags = ["--gauntlet"] * gauntlet + _checked_flags(options)
    return TypeAdapter(RoundRobinReport).validate_json(_run(bots, flags))


def _checked_flags(options: MatchOptions) -> list[str]:
    known = MatchOptions.__annotations__
    if unknown := options.keys() - known.keys():
        raise TypeError(f"there is no option {min(unknown)!r}: choose from {', '.join(known)}")
    rules = options.get("rules")
    return _flags(
        {**options, "rules": None, **asdict(rules)} if isinstance(rules, Rules) else options
    )


def _flags(options: Mapping[str, object]) -> list[str]:
    flags = []
    for name, value in options.items():
        flag = name.replace("_", "-")
        if isinstance(value, bool):
            flags.append(f"--{flag}" if value else f"--no-{flag}")
        elif value is not None:
            flags.append(f"--{flag}={value}")
    return flags


def _run(bots: Sequence[_Path], flags: Sequence[str]) -> str:
    """The command's JSON. Its warnings, such as a bot's first fault, are passed on to stderr."""
    done = subprocess.run(
        # With -P, a file of the caller's such as random.py can't stand in for a module.
        [sys.executable, "-P", "-m", "arena_cli", "match", "--json", *flags, "--", *bots],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        env=os.environ | {"PYTHONIOENCODING": "utf-8"},
    )
    if done.returncode in (1, 2):
        raise InvalidError(done.stderr.strip().removeprefix("error: "))
    if done.returncode:
        raise ArenaError(
            f"`arena match` ended with status {done.returncode}.\n{done.stderr}".strip()
        )
    sys.stderr.write(done.stderr)
    return done.stdout
