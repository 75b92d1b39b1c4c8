"""`bot.toml`: which runtime a bot needs, and the commands that build and start it."""

import codecs
import json
import re
import shlex
from dataclasses import dataclass

from arena.errors import InvalidError, LimitError
from arena.files import encoding_of
from arena.spelling import did_you_mean
from arena.toml import parse_toml

MANIFEST_NAME = "bot.toml"
MANIFEST_BYTES = 64 * 1024

_ALIASES = {
    "python": ("py", "python3", "python3.11", "cpython"),
    "python-ml": ("python_ml", "python ml", "pythonml"),
    "node": ("js", "javascript", "nodejs", "node.js"),
    "java": ("jdk", "jvm", "openjdk"),
    "cpp": ("c", "c++", "cc", "cxx", "c/c++", "gcc", "g++"),
    "go": ("golang",),
    "rust": ("rs", "rustc", "cargo"),
    "executable": ("binary", "bin", "exe", "native", "shell", "sh", "bash"),
}
RUNTIMES = tuple(_ALIASES)
_RUNTIME_OF_ALIAS = {alias: name for name, aliases in _ALIASES.items() for alias in aliases}
_PLAIN_NAME = re.compile(r"[a-z0-9][a-z0-9._-]{0,63}")
_BAD_ESCAPE = re.compile(r"Unescaped|Invalid hex value|Escaped character")

_KEYS = ("runtime", "run", "build", "include")
_KEY_MEANT = {
    "language": "runtime",
    "lang": "runtime",
    "image": "runtime",
    "command": "run",
    "cmd": "run",
    "start": "run",
    "main": "run",
    "entrypoint": "run",
    "compile": "build",
    "files": "include",
}


@dataclass(frozen=True)
class Manifest:
    """`run` and `build` are POSIX shell command lines, run in the bundle's top folder.

    `include` holds patterns, as in `.gitignore`, for files that would otherwise be left out.
    """

    runtime: str
    run: str
    build: str | None = None
    include: tuple[str, ...] = ()


def parse_manifest(data: bytes) -> Manifest:
    """Read a `bot.toml`. A `runtime` or `run` that it lacks is "", until `pack` works it out."""
    if len(data) > MANIFEST_BYTES:
        raise LimitError(
            f"bot.toml is larger than {MANIFEST_BYTES // 1024} KB. Move long commands to a script."
        )
    # Text copied from a web page has no-break spaces, at which neither TOML nor a shell splits.
    settings = _settings(decode_text(data).replace("\xa0", " "))
    runtime = settings.get("runtime", "")
    if not isinstance(runtime, str):
        raise InvalidError('bot.toml: runtime must be a name, as in runtime = "python".')
    return Manifest(
        runtime=runtime_name(runtime) if runtime.strip() else "",
        run=_command("run", settings.get("run", "")),
        build=_command("build", settings.get("build", "")) or None,
        include=_patterns(settings.get("include", [])),
    )


def write_manifest(manifest: Manifest) -> bytes:
    """The canonical form of a manifest, which a packed bundle holds."""
    settings = {key: getattr(manifest, key) for key in _KEYS}
    # JSON's strings and lists are TOML too, once two more characters are escaped.
    text = "".join(
        f"{key} = {json.dumps(value, ensure_ascii=False)}\n"
        for key, value in settings.items()
        if value
    )
    return text.replace("\x7f", r"\u007f").replace("\xa0", r"\u00a0").encode()


def runtime_name(typed: str) -> str:
    """The arena's name for a runtime. An unknown one is kept: the organiser may have added it."""
    name = typed.strip().lower().rstrip(".")
    name = _RUNTIME_OF_ALIAS.get(name, name)
    if not _PLAIN_NAME.fullmatch(name):
        raise InvalidError(
            f"bot.toml: {typed[:80]!r} is not a runtime's name. Use one of {', '.join(RUNTIMES)}, "
            "or another that `arena runtime list` shows."
        )
    return name


def decode_text(data: bytes) -> str:
    """A small text file, however an editor saved it, with plain line ends."""
    if b"\0" in data[:2]:  # UTF-16 that lacks its BOM, and would pass for UTF-8
        data = (codecs.BOM_UTF16_LE if data[0] else codecs.BOM_UTF16_BE) + data
    text = data.decode(encoding_of(data), errors="replace")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _settings(text: str) -> dict[str, object]:
    try:
        table = parse_toml(text)
    except ValueError as error:
        if "\\" in text and _BAD_ESCAPE.search(str(error)):
            raise InvalidError(
                f"bot.toml has a backslash that TOML can't read: {error}. "
                'Write / in paths, on Windows too, as in run = "node src/bot.js".'
            ) from None
        raise InvalidError(
            f"bot.toml is not valid TOML: {error}. Write one setting a line, in straight quotes "
            'and with / in paths, as in run = "node src/bot.js".'
        ) from None
    settings: dict[str, object] = {}
    for typed, value in table.items():
        key = typed.strip().lower()
        if key not in _KEYS:
            raise InvalidError(f"bot.toml has no setting {typed[:80]!r}.{_advice(key, value)}")
        if key in settings:
            raise InvalidError(f"bot.toml sets {key} twice. Remove one of them.")
        settings[key] = value
    return settings


def _advice(unknown_key: str, value: object) -> str:
    known = f"Its settings are {', '.join(_KEYS)}."
    if isinstance(value, dict):
        return f" Remove that [heading]: bot.toml has none. {known}"
    return did_you_mean(_KEY_MEANT.get(unknown_key, unknown_key), _KEYS) or f" Remove it. {known}"


def _command(key: str, value: object) -> str:
    if isinstance(value, list) and all(type(word) in (str, int) for word in value):
        value = shlex.join(str(word) for word in value)
    if not isinstance(value, str) or "\0" in value:
        raise InvalidError(
            f"bot.toml: {key} must be a command line in quotes, or a list of its words."
        )
    return value.strip()


def _patterns(value: object) -> tuple[str, ...]:
    patterns = [value] if isinstance(value, str) else value
    if not isinstance(patterns, list) or not all(isinstance(one, str) for one in patterns):
        raise InvalidError(
            'bot.toml: include must be a list of paths, as in include = ["model.onnx", "data/"].'
        )
    return tuple(one.strip().replace("\\", "/") for one in patterns if one.strip())
