"""The options that say which server to use, shared by every command that talks to one."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from arena.errors import InvalidError
from arena_core.base.version import VERSION

if TYPE_CHECKING:
    from arena.client import Client

_WITH_VALUE = ("--server", "--token", "--ca")
_SWITCHES = ("--tls", "--no-tls")
_NO_CLIENT = (
    "demo",
    "serve",
    "verify",
    "logout",
    "backup",
    "restore",
    "doctor",
    "init",
    "check",
    "match",
    "replay",
    "play",
)


@dataclass(frozen=True)
class ServerOptions:
    server: str | None = None
    token: str | None = None
    tls: bool | None = None
    ca: Path | None = None


def _print_version(asked: bool) -> None:
    if asked:
        from scopone._distribution import distribution_name

        typer.echo(f"{distribution_name()} {VERSION}")
        raise typer.Exit


def global_options(
    ctx: typer.Context,
    server: Annotated[
        str | None, typer.Option(metavar="HOST:PORT", help="The arena; or set ARENA_SERVER.")
    ] = None,
    token: Annotated[
        str | None, typer.Option("--token", metavar="TOKEN", help="Yours; or set ARENA_TOKEN.")
    ] = None,
    tls: Annotated[bool | None, typer.Option(help="Use TLS; or set ARENA_TLS.")] = None,
    ca: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A certificate to trust; or set ARENA_CA.")
    ] = None,
    version: Annotated[
        bool,
        typer.Option(
            "--version", callback=_print_version, is_eager=True, help="Show the version and exit."
        ),
    ] = False,
) -> None:
    """Tournaments for Scopone Scientifico bots. To see one, run: arena demo"""
    ctx.obj = ServerOptions(server, token, tls, ca)
    if ctx.invoked_subcommand in _NO_CLIENT:
        refuse_access(ctx, ctx.invoked_subcommand)


def refuse_access(ctx: typer.Context, command: str) -> None:
    """For a command that acts on this machine, lest the user think that it reached a server."""
    if ctx.obj != ServerOptions():
        raise InvalidError(
            f"`arena {command}` works on this machine, and takes no --server, --token, --tls or "
            f"--ca. See `arena {command} --help`."
        )


def global_options_first(arguments: Sequence[str]) -> list[str]:
    """Moves the global options to the front, so that they can be typed anywhere."""
    first, rest, words = list[str](), list[str](), iter(arguments)
    for word in words:
        if word == "--":
            rest += [word, *words]
        elif word in _WITH_VALUE:
            if (value := next(words, None)) is None:
                raise InvalidError(f"{word} needs a value.")
            first += [word, value]
        elif word in _SWITCHES or word.partition("=")[0] in _WITH_VALUE:
            first.append(word)
        else:
            rest.append(word)
    return first + rest


def open_client(ctx: typer.Context, timeout_s: float = 60) -> "Client":
    """A client that closes when the command ends."""
    from arena.client import Client

    access: ServerOptions = ctx.obj
    client = Client(access.server, access.token, tls=access.tls, ca=access.ca, timeout_s=timeout_s)
    return ctx.with_resource(client)
