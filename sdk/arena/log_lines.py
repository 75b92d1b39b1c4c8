"""Reads a log file, plain or gzip, a line at a time."""

import gzip
import io
import json
import os
import zlib
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import IO, Any

from arena.errors import InvalidError
from arena.files import encoding_of

FORMAT = 1
KNOWN_TYPES = ("tournament", "match")
_LINE_SETTING = "ARENA_LOG_LINE_MB"
_LINE_MB = 48
# A parsed value takes far more memory than its text, so the punctuation between values is counted.
_BYTES_PER_MARK = 12
_MAX_SKIPPED = 100_000


class LogError(InvalidError):
    """A line of a log is wrong."""

    def __init__(self, path: Path, line: int, problem: str) -> None:
        super().__init__(f"{path}, line {line}: {problem.rstrip('.')}.")


def read_known_lines(path: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each `tournament` and `match` line, with its number."""
    return (line for line in read_every_line(path) if line[1]["type"] in KNOWN_TYPES)


def read_every_line(path: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    number, longest = 0, _longest_line()
    skipped = skipped_size = 0
    with ExitStack() as stack:
        try:
            text = _opened(path, stack)
            while line := text.readline(longest + 1):
                number += 1
                _check_size(path, number, line, longest)
                if line.strip():
                    yield number, (data := _parsed(path, number, line))
                    if data["type"] in KNOWN_TYPES:
                        skipped = skipped_size = 0
                        continue
                skipped, skipped_size = skipped + 1, skipped_size + len(line)
                if skipped > _MAX_SKIPPED or skipped_size > longest:
                    limit = f"{_MAX_SKIPPED:,} lines or {longest >> 20} MiB"
                    raise LogError(path, number, f"no tournament or match came within {limit}")
        except (EOFError, zlib.error, gzip.BadGzipFile):
            problem = "the gzip file is cut short or damaged. Download it again"
            raise LogError(path, number + 1, problem) from None


def _longest_line() -> int:
    setting = os.environ.get(_LINE_SETTING) or str(_LINE_MB)
    if not (setting.isdecimal() and len(setting) < 7 and int(setting)):
        raise InvalidError(f"{_LINE_SETTING} must be a number of MiB, such as {_LINE_MB * 2}.")
    return int(setting) * 2**20


def _check_size(path: Path, number: int, line: str, longest: int) -> None:
    marks = longest // _BYTES_PER_MARK
    if len(line) > longest:
        limit = f"{longest >> 20} MiB"
    elif len(line) > marks and sum(map(line.count, "[{,:")) > marks:
        limit = f"{marks:,} opening brackets, commas and colons"
    else:
        return
    fix = f"If you trust the log, set {_LINE_SETTING} above {longest >> 20}"
    raise LogError(path, number, f"the line is over the limit of {limit}. {fix}")


def _opened(path: Path, stack: ExitStack) -> IO[str]:
    file: Any = stack.enter_context(path.open("rb"))
    if file.peek(2).startswith(b"\x1f\x8b"):
        file = stack.enter_context(gzip.open(file))  # noqa: SIM115
    # Only a BOM counts, so the log can stream. PowerShell's `>` saves UTF-16.
    encoding = encoding_of(file.peek(2)[:2], ("utf_16", "utf_8"))
    # Text is decoded ahead of the line being read, so a decoding error would blame the wrong one.
    return io.TextIOWrapper(file, encoding, errors="replace")


def _parsed(path: Path, number: int, line: str) -> dict[str, Any]:
    try:
        data = json.loads(line)
    except (ValueError, RecursionError):
        cut = "" if line.endswith("\n") else ": the file seems to be cut short"
        raise LogError(path, number, f"this is not a line of JSON{cut}") from None
    if not isinstance(data, dict) or "type" not in data:
        raise LogError(path, number, 'a line of a log is a JSON object with a "type"')
    if data["type"] in KNOWN_TYPES and data.get("format") != FORMAT:
        found = json.dumps(data.get("format"))[:20]
        raise LogError(path, number, f"this version reads format {FORMAT}, not {found}")
    return data
