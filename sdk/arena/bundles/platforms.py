"""A bundle's commands are written for Linux. This gives them as another system needs them."""

import glob
import re
import shlex
import subprocess
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from arena.bundles.cargo_projects import COPYING_RUNNER

_WORD = r"""&&|\|\||(?:'[^']*'|"[^"$`\\]*"|[^\s'"$`\\;&|<>()~#])++"""
_PLAIN_LINE = re.compile(rf"(?: *+(?:{_WORD}))++")
_COMPILERS = ("gcc", "g++", "cc", "c++", "clang", "clang++", "go", "rustc")
_CLASS_PATH = ("-cp", "-classpath", "--class-path")
_CMD_SYNTAX = re.compile(r"[&|<>^()]")


class Step(NamedTuple):
    operator: str
    """`&&` or `||`, which joins it to the step before; empty for the first."""
    arguments: list[str]


def steps_for(platform: str, command: str, folder: Path) -> list[Step] | None:
    """The argument lists of a command line on a `sys.platform`; None if it needs a real shell."""
    if not _PLAIN_LINE.fullmatch(command):
        return None
    steps = [Step("", [])]
    for word in re.findall(_WORD, command):
        if word in ("&&", "||"):
            steps.append(Step(word, []))
        else:
            steps[-1].arguments.extend(_expanded(word, folder))
    # After a `cd`, patterns would be matched in the wrong folder.
    if any(not words or words[0] == "cd" or "=" in words[0] for _, words in steps):
        return None
    if platform == "win32":
        return [Step(operator, _on_windows(words)) for operator, words in steps]
    if platform == "darwin":
        return [Step(operator, _on_macos(words)) for operator, words in steps]
    return steps


def command_for(platform: str, command: str, folder: Path, *, has_sh: bool) -> str:
    """The line for `sh`, or for Windows's `cmd` where there is none."""
    steps = steps_for(platform, command, folder) if platform in ("win32", "darwin") else None
    if not steps or (has_sh and steps == steps_for("linux", command, folder)):
        return command
    join = shlex.join if has_sh else _for_cmd
    return " ".join(f"{operator} {join(words)}" for operator, words in steps).lstrip()


def _expanded(word: str, folder: Path) -> list[str]:
    is_pattern = re.search(r"[*?]", word) and not re.search(r"""['"]""", word)
    found = glob.glob(word, root_dir=folder) if is_pattern else []  # noqa: PTH207
    return sorted(path.replace("\\", "/") for path in found) or shlex.split(word)


def _on_windows(words: list[str]) -> list[str]:
    program, changed = words[0], words[:1]
    for before, word in pairwise(words):
        if program in ("java", "javac") and before in _CLASS_PATH and ";" not in word:
            changed.append(re.sub(r"(?<!^[A-Z]):", ";", word))
        elif program in _COMPILERS and before == "-o" and "-c" not in words:
            changed.append(f"{word.removesuffix('.exe')}.exe")
        elif word == COPYING_RUNNER:
            changed.append(word.replace("'cp'", "'cmd /c copy'"))
        elif before == "--" and COPYING_RUNNER in words:
            changed.append(f"{word}.exe")
        else:
            changed.append(word)
    return changed


def _on_macos(words: list[str]) -> list[str]:
    """Its g++ is Clang, which refuses a C++ standard for the C files on the same line."""
    if words[0] != "g++" or " -x c " not in " ".join(words):
        return words
    standard = [word for word in words if word.startswith("-std=")]
    rest = [word for word in words if word not in standard]
    in_c = rest[rest.index("-x") + 2 :]
    sources = [word for word in in_c if word.endswith(".c")]
    options = [word for word in rest[1:] if word.startswith(("-O", "-I", "-D"))]
    compiles = [["gcc", *options, "-c", path, "-o", f"{path}.o"] for path in sources]
    objects = [f"{word}.o" if word in sources else word for word in in_c]
    link = ["g++", *standard, *rest[1 : rest.index("-x")], *objects]
    return ["sh", "-c", " && ".join(map(shlex.join, [*compiles, link]))]


def _for_cmd(words: list[str]) -> str:
    quoted = (subprocess.list2cmdline([word]) for word in (words[0].replace("/", "\\"), *words[1:]))
    return " ".join(
        f'"{word}"' if _CMD_SYNTAX.search(word) and not word.startswith('"') else word
        for word in quoted
    )
