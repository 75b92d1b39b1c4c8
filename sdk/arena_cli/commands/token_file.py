"""The file in which `arena team import` saves the new teams' tokens."""

import itertools
import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import BinaryIO

from arena.errors import ArenaError
from arena.files import create
from arena.values import Team
from arena_cli.terminal.output import say
from arena_core.base.spreadsheet import to_csv_file, with_roster


def saving_tokens(
    wanted: Path, others: Mapping[str, Mapping[str, str]], call: Callable[[], list[Team]]
) -> tuple[list[Team], Path]:
    """The server gives each token only once, so the file is created and tested before the call.

    `others` are the roster's other columns, by team.
    """
    path, file = _new_private_file(wanted)
    tokens: list[tuple[str, str]] = []
    try:
        with file:
            _save(file, tokens, others)
            teams = call()
            tokens = [(team.name, team.token) for team in teams if team.token]
            _save(file, tokens, others)
    except OSError as error:
        for name, token in tokens:
            say(f"{token}  {name}")
        outcome = "The teams were added: keep the tokens above" if tokens else "No team was added"
        raise ArenaError(f"can't write {path}: {error.strerror}. {outcome}.") from None
    finally:
        if not tokens:
            path.unlink()
    return teams, path


def _new_private_file(wanted: Path) -> tuple[Path, BinaryIO]:
    """A file of this name, or with the first number that makes it a new one."""
    path, numbers = wanted, itertools.count(2)
    while os.path.lexists(path) and not path.is_dir():
        path = wanted.with_stem(f"{wanted.stem}-{next(numbers)}")
    try:
        return path, create(path, private=True)
    except OSError as error:
        cause = "it is a folder" if path.is_dir() else error.strerror
        raise ArenaError(
            f"can't write the tokens to {path}: {cause}. No team was added; name a file with -o."
        ) from None


def _save(
    file: BinaryIO, tokens: Sequence[tuple[str, str]], others: Mapping[str, Mapping[str, str]]
) -> None:
    rosters = [others.get(name, {}) for name, _ in tokens]
    file.seek(0)
    file.write(to_csv_file(with_roster(("team", "token"), tokens, rosters)))
    file.flush()
    os.fsync(file.fileno())
