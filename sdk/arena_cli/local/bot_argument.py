"""What a BOT on the command line names: a house bot, or something on disk."""

from pathlib import Path
from random import Random

from arena.bundles.languages import language_of
from arena.bundles.manifest import MANIFEST_NAME
from arena.errors import InvalidError
from arena.mistyped_paths import did_you_mean_path
from arena.parameters import split_parameters
from arena.spelling import did_you_mean
from arena_core.base.names import HOUSE_TEAM
from scopone._distribution import extra_command
from scopone.bots import HOUSE


def find_bot(typed: str) -> Path | str:
    """A path that exists, or else the key in `HOUSE` of a bot that can play on this machine."""
    source, variables = split_parameters(typed)
    if variables:
        raise InvalidError(f"{source} can't be given parameters here. Make them its defaults.")
    path = Path(typed).expanduser()
    if not typed or not path.exists():
        return _house_bot(typed)
    return path.parent if path.is_file() and path.name.lower() == MANIFEST_NAME else path


def main_file(source: Path) -> Path | None:
    """The file itself, or a folder's `bot.py`. None for a folder to be read as a bundle."""
    if not source.is_dir():
        return source
    has_manifest = any(entry.name.lower() == MANIFEST_NAME for entry in source.iterdir())
    return source / "bot.py" if (source / "bot.py").is_file() and not has_manifest else None


def single_file_hint(source: Path) -> str:
    """A line to append when a bundle fails, if it was made of one source file; else nothing."""
    alone = source.is_file() and language_of(source.name)
    return "\nIf it needs the files beside it, give its folder." if alone else ""


def _house_key(typed: str) -> str:
    return typed.lower().removeprefix(f"{HOUSE_TEAM}/")


def _house_bot(typed: str) -> str:
    name = _house_key(typed)
    if name not in HOUSE:
        raise InvalidError(_not_found(typed))
    try:
        HOUSE[name](Random(0))
    except ImportError:
        raise InvalidError(
            f"{typed} needs the extra `fast`. Install it: {extra_command('fast')}"
        ) from None
    return name


def _not_found(typed: str) -> str:
    house = [f"{HOUSE_TEAM}/{name}" for name in HOUSE]
    if typed.lower().startswith(f"{HOUSE_TEAM}/"):
        return f"there is no bot {typed}. The house bots are {', '.join(house)}."
    hint = did_you_mean_path(Path(typed)) or did_you_mean(typed, house, _house_key)
    fix = " Give a source file, a folder, an archive, or a house bot such as house/greedy."
    return f"{typed or 'a bot with no name'} doesn't exist.{hint or fix}"
