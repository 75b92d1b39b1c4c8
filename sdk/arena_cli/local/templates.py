"""Starts a bot's folder from one of the examples."""

import shutil
from pathlib import Path
from typing import Final, NamedTuple

from arena.bundles.manifest import runtime_name
from arena.errors import InvalidError
from arena.spelling import did_you_mean
from arena_core.base.shipped import shipped


class Template(NamedTuple):
    language: str
    example: str
    entry: str
    """The file that holds `play`."""
    tool: str | None
    """The program without which it can't be built or run."""


_BY_RUNTIME: Final = {
    "python": Template("python", "simple", "bot.py", None),
    "node": Template("javascript", "javascript", "bot.js", "node"),
    "java": Template("java", "java", "Bot.java", "javac"),
    "cpp": Template("cpp", "cpp", "bot.cpp", "g++"),
    "go": Template("go", "go", "bot.go", "go"),
    "rust": Template("rust", "rust", "main.rs", "rustc"),
}
LANGUAGES: Final = tuple(template.language for template in _BY_RUNTIME.values())


def template_for(language: str) -> Template:
    """Takes every name that `bot.toml` does for a runtime, such as js, c++ or golang."""
    try:
        return _BY_RUNTIME[runtime_name(language)]
    except (KeyError, InvalidError):
        raise InvalidError(
            f"there is no template for {language!r}.{did_you_mean(language, LANGUAGES)} "
            f"Choose from {', '.join(LANGUAGES)}."
        ) from None


def _sources(template: Template, search: bool) -> list[Path]:
    """A searching bot is the plain one with another entry file."""
    examples = shipped("examples/bots")
    files = (examples / template.example).iterdir()
    sources = {path.name: path for path in sorted(files) if path.is_file() and path.suffix}
    if search:
        sources[template.entry] = examples / "search" / template.language / template.entry
    return list(sources.values())


def write_bot(folder: Path, template: Template, *, search: bool = False) -> list[Path]:
    """Returns the files written. If any of them exists already, none is written."""
    sources = _sources(template, search)
    if folder.exists() and not folder.is_dir():
        raise InvalidError(f"{folder} is a file. Choose another name for the bot's folder.")
    present = {path.name.lower(): path for path in folder.iterdir()} if folder.exists() else {}
    # Another bot's files would not be overwritten, but would be taken for this one's.
    for name in (*(source.name for source in sources), "bot.toml", "bot.py"):
        if taken := present.get(name.lower()):
            raise InvalidError(
                f"{taken} exists already, and is left as it is. Choose another name."
            )
    folder.mkdir(parents=True, exist_ok=True)
    for source in sources:
        with source.open("rb") as original, (folder / source.name).open("xb") as copy:
            shutil.copyfileobj(original, copy)
    return [folder / source.name for source in sources]
