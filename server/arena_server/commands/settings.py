"""The options that the operator's commands share, and their values in a file or the environment."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, cast

import typer
from typer.core import TyperGroup

from arena.errors import InvalidError
from arena_server.base.config import SandboxKind
from arena_server.base.logging import LogFormat, LogLevel

_PATHS = ("DIR", "FILE")


def data_folder(data: Path | None) -> Path:
    from arena.endpoint import default_data_dir

    return (data or default_data_dir()).absolute()


def _load_own(ctx: typer.Context, path: Path | None) -> Path | None:
    return _load(ctx, path, str(ctx.command.name))


def _load_servers(ctx: typer.Context, path: Path | None) -> Path | None:
    return _load(ctx, path, "serve")


def _load(ctx: typer.Context, path: Path | None, owner: str) -> Path | None:
    """Makes the file, and over it the environment, the defaults of the command's flags.

    The keys are the flags of the command `owner`; those that this one lacks have no effect.
    """
    params = cast(TyperGroup, ctx.find_root().command).commands[owner].params
    flags = {str(each.name): each.metavar for each in params if each.name != "settings"}
    defaults = _read(path, flags) if path else {}
    limits = defaults.pop("limit", [])
    for name in flags:
        if value := os.environ.get(f"ARENA_{name.upper()}"):
            defaults[name] = value
    # Limits add up, where other settings replace each other.
    ctx.meta["limits"] = [*limits, *str(defaults.pop("limit", "")).replace(",", " ").split()]
    ctx.default_map = defaults
    return path


def _read(path: Path, flags: Mapping[str, str | None]) -> dict[str, Any]:
    """`flags` has each flag's metavar."""
    from arena.files import SETTINGS_BYTES, read_text
    from arena.toml import parse_toml
    from arena_core.base.names import did_you_mean

    try:
        document = parse_toml(read_text(path, SETTINGS_BYTES))
    except ValueError as error:
        raise InvalidError(f"{path} is not valid TOML: {error}.") from None
    known, settings = set(flags), dict[str, Any]()
    for key, value in document.items():
        name = key.strip().lower().replace("-", "_")
        if name in ("limit", "limits") and "limit" in known and isinstance(value, dict):
            settings["limit"] = [f"{limit}={number}" for limit, number in value.items()]
        elif name not in known - {"limit"}:
            hint = did_you_mean(name, known - {"limit"} | {"limits"}) or " The keys are the flags."
            raise InvalidError(f"{path} has the unknown key {key!r}.{hint}")
        elif isinstance(value, dict | list):
            raise InvalidError(f"{path}: {key} takes one value, not a list or a table.")
        elif flags[name] in _PATHS:
            # From the file's own folder, so that a command means the same wherever it is run.
            settings[name] = str(path.parent / str(value))
        else:
            settings[name] = str(value)
    return settings


SettingsFile = Annotated[
    Path | None,
    typer.Option(
        metavar="FILE",
        envvar="ARENA_SETTINGS",
        is_eager=True,
        callback=_load_own,
        help="A TOML file of these flags. ARENA_<FLAG> overrides it, and a flag both.",
    ),
]
ServerSettingsFile = Annotated[
    Path | None,
    typer.Option(
        metavar="FILE",
        envvar="ARENA_SETTINGS",
        is_eager=True,
        callback=_load_servers,
        help="The server's settings file. ARENA_<FLAG> overrides it, and a flag both.",
    ),
]
Data = Annotated[Path | None, typer.Option(metavar="DIR", help="Where the arena keeps everything.")]
Database = Annotated[
    str | None,
    typer.Option(metavar="URL", help="A postgresql:// URL. Default: SQLite in the data folder."),
]
WebPort = Annotated[
    int, typer.Option(min=0, max=65535, metavar="N", help="The site's port; 0 picks a free one.")
]
Sandbox = Annotated[SandboxKind, typer.Option(case_sensitive=False, help="Where hosted bots run.")]
OciRuntime = Annotated[
    str | None, typer.Option(metavar="NAME", help="Docker's runtime for bots, such as runsc.")
]
TableCount = Annotated[
    int | None,
    typer.Option(min=1, metavar="N", help="Tables for hosted bots. Default: one for two CPUs."),
]
Format = Annotated[LogFormat, typer.Option(case_sensitive=False, help="How the log is written.")]
Level = Annotated[LogLevel, typer.Option(case_sensitive=False, help="The least that is logged.")]
