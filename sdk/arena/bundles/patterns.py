"""Patterns in the language of `.gitignore`.

They are matched one path segment at a time, by `fnmatch`. A regular expression for the whole
path, as libraries build it, takes exponential time on `*a*a*a*…`, and these are untrusted input.
"""

import fnmatch
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

_ESCAPE = re.compile(r"\\(.)")
_LONGEST_LINE = 1024


@dataclass(frozen=True)
class Pattern:
    text: str
    negated: bool
    folders_only: bool
    anchored: bool
    segments: tuple[re.Pattern[str] | None, ...]
    """None stands for `**`."""
    depth: int
    """How many leading parts of a path belong to the folder where the pattern was written."""

    def matches(self, parts: Sequence[str], is_folder: bool) -> bool:
        if self.folders_only and not is_folder:
            return False
        parts = parts[self.depth :] if self.anchored else parts[-1:]
        reached = {0}
        for segment in self.segments:
            if segment is None:
                reached = set(range(min(reached), len(parts) + 1))
            else:
                reached = {at + 1 for at in reached if at < len(parts) and segment.match(parts[at])}
            if not reached:
                return False
        return len(parts) in reached


def parse_patterns(lines: Iterable[str], depth: int = 0) -> tuple[Pattern, ...]:
    stripped = (line if line.endswith("\\ ") else line.rstrip() for line in lines)
    return tuple(
        _pattern(line, depth)
        for line in stripped
        if line.strip("!/") and not line.startswith("#") and len(line) <= _LONGEST_LINE
    )


def last_match(
    patterns: Sequence[Pattern], parts: Sequence[str], is_folder: bool
) -> Pattern | None:
    return next((one for one in reversed(patterns) if one.matches(parts, is_folder)), None)


def _pattern(line: str, depth: int) -> Pattern:
    body = line.removeprefix("!")
    globs = [glob for glob in body.split("/") if glob]
    if globs[-1] == "**":
        globs.append("*")  # `a/**` is what lies inside `a`, and not `a` itself.
    return Pattern(
        text=line,
        negated=line.startswith("!"),
        folders_only=body.endswith("/"),
        anchored="/" in body.rstrip("/"),
        segments=tuple(None if glob == "**" else _segment(glob) for glob in globs),
        depth=depth,
    )


def _segment(glob: str) -> re.Pattern[str]:
    glob = _ESCAPE.sub(_literal, glob.replace("[^", "[!"))
    return re.compile(fnmatch.translate(glob))


def _literal(escape: re.Match[str]) -> str:
    return f"[{escape[1]}]" if escape[1] in "*?[" else escape[1]
