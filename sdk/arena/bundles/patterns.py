"""Patterns in the language of `.gitignore`.

They are matched one path segment at a time. A regular expression for the whole path, as `pathspec`
builds it, takes exponential time on `*a*a*a*…`, and these are untrusted input.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

_TOKEN = re.compile(r"\\(.)|\[([!^]?+)(\]?+(?:\[:[a-z]+:\]|\\.|[^\]])*+)\]|.")
_SET_MEMBER = re.compile(r"\[:([a-z]+):\]|\\?(.)(?:-(?!$)\\?(.))?")
_CLASSES = {
    "alnum": "0-9A-Za-z",
    "alpha": "A-Za-z",
    "blank": r" \t",
    "cntrl": r"\x00-\x1f\x7f",
    "digit": "0-9",
    "graph": "!-~",
    "lower": "a-z",
    "print": " -~",
    "punct": r"!-/:-@\[-`{-~",
    "space": r" \t\n\r",
    "upper": "A-Z",
    "xdigit": "0-9A-Fa-f",
}
_NOTHING = "(?!)"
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
    runs = [""]
    for token in _TOKEN.finditer(glob):
        if token[0] == "*":
            runs.append("")
        else:
            runs[-1] += _character(token)
    # What stands between two stars takes its first match, and is never tried again.
    middle = "".join(f"(?>.*?{run})" for run in runs[1:-1])
    end = f".*{runs[-1]}" if len(runs) > 1 else ""
    return re.compile(rf"{runs[0]}{middle}{end}\Z", re.DOTALL)


def _character(token: re.Match[str]) -> str:
    if token[3] is None:
        special = {"?": ".", "[": _NOTHING, "\\": _NOTHING}
        return special.get(token[0]) or re.escape(token[1] or token[0])
    members = ""
    for name, first, last in _SET_MEMBER.findall(token[3]):
        if name and name not in _CLASSES:
            return _NOTHING
        members += _CLASSES[name] if name else f"{re.escape(first)}-{re.escape(max(first, last))}"
    return f"[{'^' if token[2] else ''}{members}]" if members else _NOTHING
