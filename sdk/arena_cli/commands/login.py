"""`arena login` and `arena logout`."""

import os
import sys

import typer

from arena.errors import TokenError
from arena.files import TOKEN_BYTES, too_long
from arena_cli.commands.server_options import ServerOptions
from arena_cli.terminal.output import JsonFlag, print_json, say, warn


def login(ctx: typer.Context, as_json: JsonFlag = False) -> None:
    """Check a token, and remember it with its server.

    Give --server HOST:PORT, and --tls or --ca FILE if it needs them. The token comes from --token
    or ARENA_TOKEN; otherwise it is asked for.
    """
    from arena.client import Client
    from arena.endpoint import save_login
    from arena.values import Role

    options: ServerOptions = ctx.obj
    token = options.token or os.environ.get("ARENA_TOKEN") or _ask_for_token()
    if not token.strip():
        raise TokenError("no token was given. Ask the organiser for your team's.")
    with Client(options.server, token, tls=options.tls, ca=options.ca) as client:
        caller, endpoint = client.caller(), client.endpoint
    path = save_login(endpoint)
    if as_json:
        print_json({"server": endpoint.address, "role": caller.role, "team": caller.team})
    else:
        name = caller.team if caller.role is Role.TEAM else caller.assistant
        who = f"the {caller.role} {name or ''}".rstrip()
        say(f"Logged in to {endpoint.address} as {who}.\nSaved in {path}")
    for name, saved in (("ARENA_SERVER", endpoint.address), ("ARENA_TOKEN", endpoint.token)):
        if os.environ.get(name) not in (None, "", saved):
            warn(f"{name} is set, and comes before this login. Unset it.")


def logout() -> None:
    """Forget the saved server and token."""
    from arena.endpoint import login_path

    try:
        login_path().unlink()
    except FileNotFoundError:
        say("No login was saved.")
    else:
        say("Logged out.")


def _ask_for_token() -> str:
    if sys.stdin.isatty():
        return str(typer.prompt("Token", hide_input=True, err=True))
    if len(line := sys.stdin.readline(TOKEN_BYTES + 1)) > TOKEN_BYTES:
        raise too_long("the token on stdin", TOKEN_BYTES)
    return line
