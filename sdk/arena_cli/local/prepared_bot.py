"""From a BOT on the command line to something that is built, and ready to start."""

import asyncio
import io
import tempfile
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Final

from arena.bundles.inference import complete
from arena.bundles.limits import BundleLimits
from arena.bundles.manifest import Manifest
from arena.bundles.packing import pack
from arena.bundles.recipes import language_of, recipe
from arena.bundles.selection import select
from arena.bundles.sources import open_source
from arena.bundles.tree import File
from arena.errors import ArenaError, InvalidError
from arena.parameters import split_parameters
from arena_cli.local.bot_argument import find_bot, main_file, single_file_hint
from arena_cli.local.launcher import LocalLauncher
from arena_core.base.limits import Limits
from arena_core.base.names import HOUSE_TEAM
from arena_core.processes.interface import BuildError, Program
from arena_core.referee.seat import HostError

_INTERPRETED: Final = ("python", "python-ml", "node")


@dataclass(frozen=True)
class PreparedBot:
    """A bot that is ready to start, in this process or, once pickled, in another."""

    name: str
    """As it was typed."""
    house: str | None = None
    """Its key in `HOUSE`. Any other bot is the command `run`, started in `folder`."""
    run: str = ""
    folder: Path = Path()
    runtime: str = ""
    variables: tuple[tuple[str, str], ...] = ()
    """Its parameters, as they are added to its environment."""


def prepare(
    bot: str, status: Callable[[str], None] = lambda _: None, *, snapshot: bool = False
) -> PreparedBot:
    """Finds the bot, and builds it unless that has been done. Raises `InvalidError`.

    `status` is told when a build starts. With `snapshot`, a bundle's folder is copied even if it
    has no build, so that later edits don't reach it. Call this outside any event loop.
    """
    source, variables = split_parameters(bot)
    path = find_bot(source)
    if isinstance(path, str):
        if variables:
            raise InvalidError(f"{HOUSE_TEAM}/{path} takes no parameters.")
        return PreparedBot(f"{HOUSE_TEAM}/{path}", house=path)
    name = source.rstrip("/\\") or source
    copied = snapshot and main_file(path) is None
    if not copied and (found := _in_place(path.resolve())):
        manifest, folder = found
    else:
        manifest, folder = _built(name, path, status)
    return PreparedBot(
        name + bot.removeprefix(source),
        run=manifest.run,
        folder=folder,
        runtime=manifest.runtime,
        variables=tuple(variables.items()),
    )


def _in_place(source: Path) -> tuple[Manifest, Path] | None:
    """How to run a bot that needs no copy, and from which folder; None for any other."""
    path = main_file(source)
    if source.is_dir():
        # A bot.py still plays here if its folder can't be packed.
        with suppress(*[ArenaError] if path else []):
            manifest, top = _manifest_of(source)
            if manifest and manifest.runtime in _INTERPRETED and not manifest.build:
                return manifest, top
    if path is None:
        return None
    if language_of(path.name) not in _INTERPRETED:
        return None
    modules = [path, *(each for each in path.parent.glob("*.py") if each.is_file())]
    files = {each.name: File(each.stat().st_size, partial(io.FileIO, each)) for each in modules}
    return recipe(path.name, files), path.parent


def _manifest_of(folder: Path) -> tuple[Manifest | None, Path]:
    """With the bundle's top folder. None if it has no files: `pack` has the clearest error."""
    limits = BundleLimits()
    with open_source(folder, folder.name, limits, skip=()) as top:
        selection = select(top, limits)
        manifest = complete(selection.manifest, selection.files) if selection.files else None
        return manifest, folder.joinpath(*selection.enclosing)


def _built(name: str, source: Path, status: Callable[[str], None]) -> tuple[Manifest, Path]:
    with tempfile.TemporaryDirectory(prefix="arena-", ignore_cleanup_errors=True) as temporary:
        bundle = Path(temporary, "bundle.tar.gz")
        packed = pack(source, bundle)
        program = Program(packed.sha256, bundle, packed.manifest)
        announce = partial(status, f"Building {name}: {packed.manifest.build}")
        try:
            return packed.manifest, asyncio.run(
                LocalLauncher(Limits()).folder_of(program, announce)
            )
        except (BuildError, HostError) as error:
            raise InvalidError(f"{name}: {error}{single_file_hint(source)}".expandtabs()) from None
