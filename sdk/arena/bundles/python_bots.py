"""How a Python bot is started: by the stdio runner, or as a script that speaks the protocol.

This reads the text rather than a syntax tree, so that a client and a server with different
versions of Python give the same answer.
"""

import posixpath
import re
import shlex

from arena.bundles.shell import argument, words_of
from arena.bundles.tree import Files

_COMMENTS = re.compile(r'""".*?"""|\'\'\'.*?\'\'\'|#[^\n]*', re.DOTALL)
_NAME = r"(?:play|play_batch|Bot)\b"
_DEFINITION = re.compile(
    rf"^(?:(?:def|class) +{_NAME}|{_NAME} *[:=]|from [\w.]+ import (?:.*|\([^()]*)\b{_NAME})",
    re.MULTILINE,
)
_IMPORT = re.compile(r"^(?:from|import) +([\w.]+)", re.MULTILINE)
_MAIN_LOOP = re.compile(
    r"\bsys\.stdin\b|^[ \t]*(?:from|import) .*\b(?:stdin|stdio|fileinput)\b", re.MULTILINE
)
_ANY_READ = re.compile(r"\b(?:stdin\b|input\(|open\(0|read\(0)")
_INTERPRETER = r"(?:python(?:3(?:\.\d+)?)?|py)(?:\.exe)?(?: +-3(?:\.\d+)?)?"
_INTERPRETER_CALL = re.compile(rf"(^|&& *|; *){_INTERPRETER}(?= )")
_SCRIPT_COMMAND = re.compile(rf"{_INTERPRETER}((?: +-[uBO]+)*) +(\S.*)")
_PLAIN_ARGUMENTS = re.compile(r"(\S+)((?: +[^\s|&;<>]+)*)")
# With nothing after it that only a shell would understand.
_RUNNER_COMMAND = re.compile(r"python[\d.]*(?: +-\w)* +-m +arena\.stdio +([^|&;<>$`]+)")


def start_command(entry: str, files: Files, options: str = "") -> str:
    return f"python{options} {_starter(entry, files)}{argument(entry)}"


def with_plain_python(command: str) -> str:
    """`python` in place of `python3.12` or `py -3`: a runtime has just the one."""
    return _INTERPRETER_CALL.sub(r"\1python", command)


def with_starter(run: str, files: Files) -> str:
    """The command through one of the SDK's modules, if it names a file that needs one."""
    if not (command := _SCRIPT_COMMAND.fullmatch(run)):
        return run
    splits = [(command[2], "")]
    if plain := _PLAIN_ARGUMENTS.fullmatch(command[2]):
        splits.append((plain[1], plain[2]))
    for script, arguments in splits:
        words = words_of(script)
        names = [*words, script.replace("\\", "/")] if len(words) == 1 else [script]
        for entry in map(posixpath.normpath, names):
            if entry in files and _starter(entry, files):
                return start_command(entry, files, command[1]) + arguments
    return run


def runner_arguments(run: str) -> list[str] | None:
    """The bot's file and its arguments, if the command does no more than start the runner."""
    command = _RUNNER_COMMAND.fullmatch(run)
    return shlex.split(command[1]) if command else None


def _starter(entry: str, files: Files) -> str:
    if needs_runner(entry, files):
        return "-m arena.stdio "
    folder = posixpath.dirname(entry)
    for name in _IMPORT.findall(_code(entry, files)):
        package, _, member = name.partition(".")
        unnamed = "__init__.py" in files and f"{member}.py" in files
        if not package or unnamed or package in folder.split("/") or _is_in_src(package, files):
            return "-m arena.loading "
    return ""


def _is_in_src(package: str, files: Files) -> bool:
    return f"src/{package}/__init__.py" in files


def needs_runner(path: str, files: Files) -> bool:
    """Whether the file defines a bot and has no main loop, in itself or in a module beside it."""
    code = _code(path, files)
    if not _DEFINITION.search(code) or _MAIN_LOOP.search(code) or speaks_protocol(code):
        return False
    folder = posixpath.dirname(path)
    modules = {
        posixpath.join(folder, f"{name.removeprefix('.').replace('.', '/')}.py")
        for name in _IMPORT.findall(code)
    }
    return not any(speaks_protocol(_code(module, files)) for module in modules & files.keys())


def is_entry(path: str, files: Files) -> bool:
    code = _code(path, files)
    if posixpath.basename(path) == "__init__.py":
        code = re.sub(r"(?m)^from \.\w+ import (?!.* as ).*", "", code)  # That module is the entry.
    return bool(_DEFINITION.search(code)) or speaks_protocol(code)


def speaks_protocol(code: str) -> bool:
    return bool(_ANY_READ.search(code) and re.search(r"\bready\b", code))


def _code(path: str, files: Files) -> str:
    return _COMMENTS.sub("", files[path].text())
