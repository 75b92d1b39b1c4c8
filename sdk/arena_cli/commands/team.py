"""`arena team …`."""

from collections import defaultdict
from typing import TYPE_CHECKING, Annotated

import typer

from arena_cli.commands.housekeeping import delete_team
from arena_cli.commands.options import Reason, TeamName
from arena_cli.commands.server_options import open_client
from arena_cli.commands.team_import import HOW_TO_LOG_IN, import_teams
from arena_cli.terminal.output import JsonFlag, print_json, say
from arena_core.base.phrases import count

if TYPE_CHECKING:
    from arena.values import Team

app = typer.Typer(help="Add teams and look after their tokens.", no_args_is_help=True)


@app.command()
def add(ctx: typer.Context, name: TeamName, as_json: JsonFlag = False) -> None:
    """Add a team, and print its token."""
    team = open_client(ctx).add_team(name)
    _print_token(team, f"Added {team.name}.", as_json)


app.command("import")(import_teams)


@app.command("list")
def list_teams(ctx: typer.Context, as_json: JsonFlag = False) -> None:
    """List the teams, each with its bots that could play now."""
    from arena_cli.terminal.render import print_table

    client = open_client(ctx)
    teams = client.teams()
    if as_json:
        print_json(teams)
    elif teams:
        online = defaultdict[str, list[str]](list)
        for bot in client.bots():
            if bot.online:
                team, _, name = bot.bot.partition("/")
                online[team].append(name)
        rows = (
            [t.name, "disabled" if t.disabled else "active", ", ".join(online[t.name])]
            for t in teams
        )
        print_table(["Team", "Status", "Bots online"], rows)
        ready = sum(bool(online[t.name]) for t in teams)
        say(f"\nWith a bot online: {ready:,} of {count(len(teams), 'team')}.")
    else:
        say("No teams yet. Add one: arena team add NAME")


@app.command()
def rotate(ctx: typer.Context, name: TeamName, as_json: JsonFlag = False) -> None:
    """Replace a team's token, and disconnect its bots."""
    team = open_client(ctx).rotate_token(name)
    _print_token(team, f"The old token of {team.name} no longer works.", as_json)


@app.command()
def disable(
    ctx: typer.Context, name: TeamName, reason: Reason = "", as_json: JsonFlag = False
) -> None:
    """Shut a team out, and withdraw its entrants."""
    team = open_client(ctx).disable_team(name, reason)
    if as_json:
        print_json(team)
    else:
        say(f"Disabled {team.name}, and withdrew its entrants.")


@app.command()
def enable(ctx: typer.Context, name: TeamName, as_json: JsonFlag = False) -> None:
    """Let a disabled team back in."""
    team = open_client(ctx).enable_team(name)
    if as_json:
        print_json(team)
    else:
        say(f"Enabled {team.name}. Its token works again; bots that were withdrawn stay so.")


@app.command()
def rename(
    ctx: typer.Context,
    old: Annotated[str, typer.Argument(metavar="OLD", help="The team.")],
    new: Annotated[str, typer.Argument(metavar="NEW", help="Its new name.")],
    reason: Reason = "",
    as_json: JsonFlag = False,
) -> None:
    """Give a team another name, in its results too."""
    team = open_client(ctx).rename_team(old, new, reason)
    if as_json:
        print_json(team)
    else:
        say(f"Renamed {old} to {team.name}. It keeps its token, bots, results and ratings.")


app.command("delete")(delete_team)


def _with_token(team: "Team") -> dict[str, str | None]:
    return {"name": team.name, "token": team.token}


def _print_token(team: "Team", done: str, as_json: bool) -> None:
    if as_json:
        print_json(_with_token(team))
    else:
        say(f"{done} Give the team this token, which is shown only now:\n\n  {team.token}\n")
        say(HOW_TO_LOG_IN)
