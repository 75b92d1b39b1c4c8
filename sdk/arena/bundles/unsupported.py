"""Names what the arena doesn't run, with the way forward."""

import posixpath
import re
from collections.abc import Iterable

from arena.bundles.tree import Files, shown
from arena.errors import InvalidError

_TYPESCRIPT = (
    "TypeScript, and the arena runs JavaScript. Compile it with `npx tsc`, and submit the .js "
    'files. If .gitignore names their folder, add it to bot.toml, as in include = ["dist/"].'
)
_NOTEBOOK = (
    "a Jupyter notebook. Export it with `jupyter nbconvert --to script`, keep `play` and what "
    "it needs, and submit that .py file."
)
_DOTNET = (
    "and the arena has no .NET runtime. Make a Linux program with `dotnet publish -r linux-x64 "
    "--self-contained -p:PublishSingleFile=true -p:InvariantGlobalization=true` and submit that "
    "file, or play from your own machine with `arena connect` and a run command in bot.toml."
)
_JVM = "which the arena doesn't compile. Build a jar with its libraries inside, and submit that."
_KINDS = {
    **dict.fromkeys((".ts", ".mts", ".cts", ".tsx"), _TYPESCRIPT),
    ".ipynb": _NOTEBOOK,
    ".cs": f"C#, {_DOTNET}",
    ".fs": f"F#, {_DOTNET}",
    ".kt": f"Kotlin, {_JVM}",
    ".scala": f"Scala, {_JVM}",
}
_ESCAPES = str.maketrans({"\b": r"\b", "\t": r"\t", "\n": r"\n", "\f": r"\f", "\r": r"\r"})
_WORD_BREAK = re.compile(r"""[ "'=;]""")


def refuse_other_languages(paths: Iterable[str]) -> None:
    for path in sorted(paths, key=lambda path: (path.count("/"), path)):
        if kind := _KINDS.get(posixpath.splitext(path)[1].lower()):
            raise InvalidError(f"{shown(path)} is {kind}")


def refuse_windows_paths(key: str, command: str, files: Files) -> None:
    """TOML reads the `\\b` of `tools\\bot.py` as a backspace, and a shell drops a backslash."""
    for word in _WORD_BREAK.split(command):
        typed = word.translate(_ESCAPES)
        meant = typed.replace("\\", "/")
        is_path = "\b" in word or re.match(r"\.\\\w", word) or posixpath.normpath(meant) in files
        # A backslash at the end continues a line, or escapes a space.
        if "\\" in typed and is_path and not word.rstrip().endswith("\\") and word == word.strip():
            raise InvalidError(
                f"bot.toml: {key} has a backslash in {shown(typed)}. "
                f"Write / in paths, on Windows too: {shown(meant)}"
            )
