"""The little that packing needs to know of shell command lines."""

import posixpath
import re
import shlex

_ASSIGNMENT = re.compile(r"\w+=")
_PREFIXES = ("exec", "env")


def words_of(command: str) -> list[str]:
    """The words and operators of a command line; none if its quotes don't close."""
    lexer = shlex.shlex(command, posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    try:
        return list(lexer)
    except ValueError:
        return []


def programs_of(command: str) -> list[str]:
    """The programs that a command line starts by path, as paths from its first folder."""
    programs = []
    folder = ""
    for words in _simple_commands(command):
        if words[0] == "cd" and len(words) > 1:
            folder = posixpath.join(folder, words[1])
        elif "/" in words[0]:
            programs.append(posixpath.normpath(posixpath.join(folder, words[0])))
    return programs


def argument(path: str) -> str:
    """A file's name as one word, which no program takes for an option."""
    return shlex.quote(f"./{path}" if path.startswith(("-", "@", "+")) else path)


def arguments(paths: list[str]) -> str:
    return " ".join(map(argument, paths))


def _simple_commands(command: str) -> list[list[str]]:
    commands: list[list[str]] = [[]]
    for word in words_of(command):
        if word in ("&&", "||", ";", "|", "&", "(", ")"):
            commands.append([])
        elif commands[-1] or not (word in _PREFIXES or _ASSIGNMENT.match(word)):
            commands[-1].append(word)
    return [words for words in commands if words]
