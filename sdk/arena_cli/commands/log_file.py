"""The file that `--log` names, for the commands that play on this machine."""

import gzip
import os
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from io import BufferedIOBase
from pathlib import Path

from arena.bundles.languages import language_of
from arena.bundles.manifest import MANIFEST_NAME
from arena.bundles.vendoring import pack_vendored
from arena.errors import ArenaError, InvalidError
from arena.parameters import split_parameters
from arena_cli.local.bot_argument import find_bot
from arena_cli.terminal.output import warn


def check_log(log: Path | None, bots: Iterable[str]) -> None:
    """Refuses a wrong path now, so that it costs neither a bot nor a finished match."""
    if log is None:
        return
    if log.is_dir():
        raise InvalidError(f"--log {log} is a folder. Name a file, such as {log / 'games.jsonl'}.")
    if not log.parent.is_dir():
        raise InvalidError(f"--log {log}: there is no folder {log.parent}. Make it first.")
    if log.exists():
        is_source = language_of(log.name) or log.name.lower() == MANIFEST_NAME
        paths = (Path(split_parameters(bot)[0]) for bot in bots)
        if is_source or any(path.exists() and log.samefile(path) for path in paths):
            raise InvalidError(f"--log {log} would overwrite the bot. Name another file.")
    if not os.access(log if log.exists() else log.parent, os.W_OK):
        raise InvalidError(f"--log {log} can't be written. Name another file.")


def bot_hash(bot: str) -> str | None:
    """The SHA-256 that `arena submit` would give this BOT. None for a house bot."""
    if not isinstance(source := find_bot(split_parameters(bot)[0]), Path):
        return None
    try:
        with tempfile.TemporaryDirectory(prefix="arena-") as folder:
            return pack_vendored(source, Path(folder, "bundle.tar.gz")).sha256
    except ArenaError as error:  # A bot that runs in place need not be fit to upload.
        warn(f"The log will have no hash for {bot}: {error}")
        return None


@contextmanager
def writing_log(log: Path | None) -> Iterator[Callable[[bytes], object]]:
    """Gives a function that adds lines. An earlier log is kept until there is one to add."""
    if log is None:
        yield lambda _: None
        return
    with ExitStack() as stack:

        @cache
        def file() -> BufferedIOBase:
            packed = log.suffix.lower() == ".gz"
            return stack.enter_context(gzip.open(log, "wb") if packed else log.open("wb"))

        yield lambda lines: file().write(lines)
