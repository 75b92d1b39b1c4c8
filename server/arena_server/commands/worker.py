"""`arena worker`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from arena.errors import InvalidError
from arena_cli.commands.server_options import ServerOptions
from arena_server.base.config import SandboxKind
from arena_server.base.logging import LogFormat, LogLevel, start_logging
from arena_server.commands import settings as shared


def worker(
    ctx: typer.Context,
    temporal: Annotated[str, typer.Option(metavar="ADDRESS", help="The server's Temporal.")],
    token_file: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A copy of the server's worker.token.")
    ] = None,
    cache: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Where it keeps the bundles that it fetches.")
    ] = None,
    sandbox: shared.Sandbox = SandboxKind.DOCKER,
    oci_runtime: shared.OciRuntime = None,
    tables: shared.TableCount = None,
    log_format: shared.Format = LogFormat.TEXT,
    log_level: shared.Level = LogLevel.INFO,
    settings: shared.SettingsFile = None,
) -> None:
    """Play hosted bots for the server that --server names, until stopped."""
    import platformdirs

    from arena.endpoint import default_data_dir, find_endpoint, local_endpoint
    from arena.files import TOKEN_BYTES, read_text
    from arena_server.cluster.temporal import TemporalAddress

    address = TemporalAddress.parse(temporal)  # first, as it explains a missing extra
    from arena_server.worker.process import WorkerConfig, run

    if sandbox is SandboxKind.NONE:
        raise InvalidError("a worker needs a sandbox. Choose --sandbox docker or process.")
    access: ServerOptions = ctx.obj
    token = read_text(token_file, TOKEN_BYTES) if token_file else access.token
    endpoint = find_endpoint(access.server, token, access.tls, access.ca)
    # On the server's machine the token found is the organiser's, and the workers' lies beside it.
    local = local_endpoint(data := default_data_dir())
    if token is None and local and local.token and endpoint.token == local.token:
        endpoint = replace(endpoint, token=read_text(data / "worker.token", TOKEN_BYTES).strip())
    start_logging(log_format, log_level)
    run(
        WorkerConfig(
            endpoint=endpoint,
            temporal=address,
            data=cache or platformdirs.user_cache_path("scopone-arena", appauthor=False),
            sandbox=sandbox,
            oci_runtime=oci_runtime,
            tables=tables,
        )
    )
