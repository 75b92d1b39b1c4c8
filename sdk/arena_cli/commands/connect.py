"""`arena connect`."""

from pathlib import Path
from random import Random
from typing import Annotated, Final

import typer

from arena.errors import InvalidError
from arena.printable import printable
from arena_cli.commands.options import LocalBot, option
from arena_cli.commands.server_options import ServerOptions
from arena_cli.terminal.output import say

_BATCH_CAPACITY: Final = 64


def connect(
    ctx: typer.Context,
    bot: LocalBot,
    name: Annotated[str, option("NAME", "Its name within your team.", "--name")],
    capacity: Annotated[
        int | None,
        option(
            "N", f"Turns that it works on at once: 1, or {_BATCH_CAPACITY} for play_batch.", min=1
        ),
    ] = None,
    warm: Annotated[int, option("N", "Processes of a stdio bot to keep ready.", min=1)] = 4,
    processes: Annotated[int, option("N", "The most processes of a stdio bot.", min=1)] = 64,
) -> None:
    """Play a bot from this machine, until stopped."""
    from arena import remote
    from arena.endpoint import find_endpoint
    from arena.loading import load_bot
    from arena.players import Batch
    from arena_cli.local.bot_argument import find_bot
    from scopone.bots import HOUSE

    access: ServerOptions = ctx.obj
    found = find_bot(bot)
    if isinstance(found, Path) and _is_bundle(found):
        from arena_cli.bridge.connection import connect_bundle
        from arena_cli.bridge.pool import PoolSize

        capacity = capacity or 1
        if capacity > processes:
            raise InvalidError(
                f"--capacity {capacity} needs as many processes. Add --processes {capacity}."
            )
        connect_bundle(
            found,
            find_endpoint(access.server, access.token, access.tls, access.ca),
            name=name,
            capacity=capacity,
            sizing=PoolSize(warm=warm, most=processes),
            status=say,
            show=lambda line: typer.echo(printable(line), err=True),
        )
        return
    loaded = load_bot(found) if isinstance(found, Path) else HOUSE[found](Random())
    remote.connect(
        loaded,
        name=name,
        capacity=capacity or (_BATCH_CAPACITY if isinstance(loaded, Batch) else 1),
        server=access.server,
        token=access.token,
        tls=access.tls,
        ca=access.ca,
        on_status=say,
    )


def _is_bundle(source: Path) -> bool:
    """Whether it plays over stdio. Plain Python is quicker in this process, and can be debugged."""
    from arena_cli.local.bot_argument import main_file

    file = main_file(source)
    return file is None or file.suffix.lower() != ".py"
