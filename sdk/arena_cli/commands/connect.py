"""`arena connect`."""

from contextlib import ExitStack
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING, Annotated, Final

import typer

from arena.errors import InvalidError
from arena.printable import printable
from arena_cli.commands.options import LocalBot, option
from arena_cli.commands.server_options import ServerOptions
from arena_cli.terminal.output import say

if TYPE_CHECKING:
    from arena.endpoint import Endpoint
    from arena.players import Playable
    from arena_cli.local.prepared_bot import PreparedBot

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
    from arena.bundles.python_bots import runner_arguments
    from arena.endpoint import find_endpoint
    from arena.players import Batch
    from arena_cli.local.bot_argument import find_bot, main_file
    from arena_cli.local.in_process import loaded_here
    from arena_cli.local.prepared_bot import prepare
    from scopone.bots import HOUSE

    access: ServerOptions = ctx.obj
    endpoint = find_endpoint(access.server, access.token, access.tls, access.ca)
    ca = endpoint.ca and endpoint.ca.absolute()  # The bot's folder becomes the current one.
    found, prepared = find_bot(bot), prepare(bot, say, snapshot=True)
    file = main_file(found) if isinstance(found, Path) else None
    arguments = runner_arguments(prepared.run) if file and file.suffix.lower() == ".py" else None
    with ExitStack() as stack:
        if prepared.house:
            loaded: Playable = HOUSE[prepared.house](Random())
        elif arguments:
            loaded = stack.enter_context(loaded_here(prepared, arguments))
        else:
            _bridge(prepared, endpoint, name, capacity or 1, warm, processes)
            return
        remote.connect(
            loaded,
            name=name,
            capacity=capacity or (_BATCH_CAPACITY if isinstance(loaded, Batch) else 1),
            server=endpoint.address,
            token=endpoint.token,
            tls=endpoint.tls,
            ca=ca,
            on_status=say,
        )


def _bridge(
    bot: "PreparedBot", endpoint: "Endpoint", name: str, capacity: int, warm: int, processes: int
) -> None:
    from arena_cli.bridge.connection import connect_processes
    from arena_cli.bridge.pool import PoolSize

    if capacity > processes:
        raise InvalidError(
            f"--capacity {capacity} needs as many processes. Add --processes {capacity}."
        )
    connect_processes(
        bot,
        endpoint,
        name=name,
        capacity=capacity,
        sizing=PoolSize(warm=warm, most=processes),
        status=say,
        show=lambda line: typer.echo(printable(line), err=True),
    )
