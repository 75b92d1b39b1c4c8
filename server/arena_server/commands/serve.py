"""`arena serve`."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from arena_cli.terminal.output import say
from arena_core.base.limits import Limits
from arena_core.base.phrases import command
from arena_server.base.config import Config, SandboxKind
from arena_server.base.logging import LogFormat, LogLevel, start_logging
from arena_server.commands import settings as shared


def serve(
    ctx: typer.Context,
    data: shared.Data = None,
    database: shared.Database = None,
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="The address to listen on.")
    ] = "127.0.0.1",
    port: Annotated[
        int, typer.Option(min=0, max=65535, metavar="N", help="The gRPC port; 0 picks a free one.")
    ] = 50051,
    web_port: shared.WebPort = 8080,
    no_web: Annotated[bool, typer.Option("--no-web", help="Serve no site.")] = False,
    public_address: Annotated[
        str | None,
        typer.Option(metavar="HOST:PORT", help="The gRPC address that the site gives to teams."),
    ] = None,
    install_source: Annotated[
        str | None,
        typer.Option(metavar="SOURCE", help="What the site tells teams to pip install."),
    ] = None,
    private_practice: Annotated[
        bool, typer.Option("--private-practice", help="Make every new challenge private.")
    ] = False,
    tls_cert: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A PEM certificate chain, to serve TLS.")
    ] = None,
    tls_key: Annotated[Path | None, typer.Option(metavar="FILE", help="Its PEM key.")] = None,
    insecure: Annotated[
        bool, typer.Option("--insecure", help="Allow listening beyond loopback without TLS.")
    ] = False,
    sandbox: shared.Sandbox = SandboxKind.AUTO,
    oci_runtime: shared.OciRuntime = None,
    tables: shared.TableCount = None,
    temporal: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Play hosted bots on `arena worker`s.")
    ] = None,
    limit: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=VALUE", help="Change a limit, such as away_s=60."),
    ] = None,
    log_format: shared.Format = LogFormat.TEXT,
    log_level: shared.Level = LogLevel.INFO,
    settings: shared.SettingsFile = None,
) -> None:
    """Run the arena's server until it is stopped."""
    from arena.endpoint import login_path
    from arena_server.base.tuning import without_gc

    config = Config(
        data=shared.data_folder(data),
        database=database,
        temporal=temporal,
        host=host,
        port=port,
        web_port=None if no_web else web_port,
        public_address=public_address,
        install_source=install_source,
        private_practice=private_practice,
        tls_cert=tls_cert,
        tls_key=tls_key,
        insecure=insecure,
        sandbox=sandbox,
        oci_runtime=oci_runtime,
        tables=tables,
        log_format=log_format,
        log_level=log_level,
        limits=Limits.parse([*ctx.meta["limits"], *(limit or [])]),
    )

    def greet(address: str, site: str | None) -> None:
        say(f"Scopone Arena is listening on {address}{' with TLS' if tls_cert else ''}.")
        if site:
            say(f"Watch it in a browser at {site}")
        say(f"Its data and the organiser's token are in {config.data}")
        say("\nNext, in another terminal:")
        if config.data != shared.data_folder(None):
            say(f"  export ARENA_DATA={shlex.quote(str(config.data))}")
        if tls_cert:
            # This machine's commands would dial loopback, which a certificate seldom names.
            named = public_address or f"HOST:{address.rpartition(':')[2]}"
            login = command("login", flags=["--server", named, "--tls"])
            token = shlex.quote(str(config.data / "organiser.token"))
            say(f"  {login} < {token}   # the host is the certificate's")
        elif login_path().exists():
            say("  arena logout                          # or commands go to your saved server")
        say(_NEXT_STEPS)

    with without_gc():
        from arena_server.server import run

    start_logging(log_format, log_level)
    run(config, on_listening=greet)


_NEXT_STEPS = """\
  arena team add rossi                  # prints the team's token
  arena connect my_bot.py --name mine   # plays a bot of your own
  arena tournament create cup
  arena tournament enter cup house/greedy house/random
  arena tournament start cup --wait
"""
