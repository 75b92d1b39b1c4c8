"""From a BOT on the command line to something that is built, and ready to start."""

import asyncio
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Final

from arena.bundles.binaries import foreign_binary
from arena.bundles.dependencies import NotVendoredError
from arena.bundles.inference import complete
from arena.bundles.languages import language_of
from arena.bundles.manifest import Manifest
from arena.bundles.recipes import recipe
from arena.bundles.vendoring import pack_vendored
from arena.bundles.wheels import without_wheels
from arena.errors import ArenaError, InvalidError
from arena.parameters import split_parameters
from arena_cli.local.bot_argument import find_bot, main_file, single_file_hint
from arena_cli.local.bot_files import files_beside, selected
from arena_cli.local.launcher import LocalLauncher
from arena_cli.local.packages import package_variables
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
    """What is added to its environment: its parameters, and the path of its packages."""
    source: Path | None = None
    """The file or folder that was named."""


def prepare(
    bot: str, status: Callable[[str], None] = lambda _: None, *, snapshot: bool = False
) -> PreparedBot:
    """Finds the bot, and builds it unless that has been done. Raises `InvalidError`.

    `status` is told of builds and installs. With `snapshot`, a bundle's folder is copied even if it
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
        packages = _packages(path.resolve(), manifest, status)
    else:
        manifest, folder, packages = _built(name, path, status)
    return PreparedBot(
        name + bot.removeprefix(source),
        run=manifest.run,
        folder=folder,
        runtime=manifest.runtime,
        variables=tuple((variables | packages).items()),
        source=path.resolve(),
    )


def _in_place(source: Path) -> tuple[Manifest, Path] | None:
    """How to run a bot that needs no copy, and from which folder; None for any other."""
    path = main_file(source)
    if source.is_dir():
        # A bot.py still plays here if its folder can't be packed.
        with suppress(ArenaError if path else NotVendoredError):
            manifest, top = _manifest_of(source)
            if manifest and manifest.runtime in _INTERPRETED and not without_wheels(manifest).build:
                return without_wheels(manifest), top
    if path is None:
        return None
    if language_of(path.name) not in _INTERPRETED:
        return None
    return recipe(path.name, files_beside(path)), path.parent


def _manifest_of(folder: Path) -> tuple[Manifest | None, Path]:
    """With the bundle's top folder. None if it has no files: `pack` has the clearest error."""
    with selected(folder) as selection:
        manifest = complete(selection.manifest, selection.files) if selection.files else None
        return manifest, folder.joinpath(*selection.enclosing)


def _packages(source: Path, manifest: Manifest, status: Callable[[str], None]) -> dict[str, str]:
    if not manifest.runtime.startswith("python") and "python" not in manifest.run.split():
        return {}
    if language_of(source.name) == "python" and source.is_file():
        return package_variables(manifest.run, files_beside(source), status)
    with suppress(ArenaError), selected(source) as selection:
        return package_variables(manifest.run, selection.files, status)
    return package_variables(manifest.run, files_beside(source / "bot.py"), status)


def _built(
    name: str, source: Path, status: Callable[[str], None]
) -> tuple[Manifest, Path, dict[str, str]]:
    with tempfile.TemporaryDirectory(prefix="arena-", ignore_cleanup_errors=True) as temporary:
        bundle = Path(temporary, "bundle.tar.gz")
        packed = pack_vendored(source, bundle)
        if foreign := foreign_binary(bundle):
            if sys.platform == "linux":
                raise InvalidError(f"{name}: {foreign}.")
            status(f"{name} may play here, but not once it is submitted: {foreign}.")
        manifest = without_wheels(packed.manifest)
        packages = _packages(bundle, manifest, status)
        program = Program(packed.sha256, bundle, manifest)
        announce = partial(status, f"Building {name}: {manifest.build}")
        try:
            launcher = LocalLauncher(Limits(), packages.items())
            return manifest, asyncio.run(launcher.folder_of(program, announce)), packages
        except (BuildError, HostError) as error:
            raise InvalidError(f"{name}: {error}{single_file_hint(source)}".expandtabs()) from None
