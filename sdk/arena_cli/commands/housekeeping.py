"""`arena prune`, `arena acts`, and the `delete` of teams, bots and tournaments."""

import sys
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Annotated

import typer

from arena.errors import RefusedError
from arena_cli.commands.options import BotName, TeamName, TournamentName, option
from arena_cli.commands.server_options import open_client
from arena_cli.terminal.output import JsonFlag, print_json, say, warn
from arena_core.base.phrases import count, file_size

if TYPE_CHECKING:
    from arena.values import Removal

Yes = Annotated[bool, typer.Option("--yes", "-y", help="Don't ask.")]

_MOST_NAMES = 10
_PRUNE_TIMEOUT_S = 3600


def delete_team(
    ctx: typer.Context, name: TeamName, yes: Yes = False, as_json: JsonFlag = False
) -> None:
    """Delete a team and its bots, or retire it if it has results."""
    _delete(partial(open_client(ctx).delete_team, name), yes, as_json)


def delete_bot(
    ctx: typer.Context, bot: BotName, yes: Yes = False, as_json: JsonFlag = False
) -> None:
    """Delete a bot, or retire it if it has results. For the organiser."""
    _delete(partial(open_client(ctx).delete_bot, bot), yes, as_json)


def delete_tournament(
    ctx: typer.Context, name: TournamentName, yes: Yes = False, as_json: JsonFlag = False
) -> None:
    """Delete an unplayed tournament, or practice."""
    _delete(partial(open_client(ctx).delete_tournament, name), yes, as_json)


def prune(
    ctx: typer.Context,
    older_than: Annotated[str, option("SPAN", 'Only what is this old: "12h", "7d".')] = "30d",
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only say what would go.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Free old practice, output, failed uploads and unused builds."""
    from arena.times import parse_duration_s

    age_s = parse_duration_s(older_than)
    removal = open_client(ctx, timeout_s=_PRUNE_TIMEOUT_S).prune(age_s, dry_run=dry_run)
    if as_json:
        print_json(removal)
    else:
        nothing = f"There is nothing to free that is older than {older_than}."
        say(_described(removal, done=not dry_run) or nothing)


def acts(ctx: typer.Context, as_json: JsonFlag = False) -> None:
    """List who created, changed or deleted what."""
    from arena_cli.terminal.render import print_table

    found = open_client(ctx).acts()
    if as_json:
        print_json(found)
    elif found:
        print_table(
            ["When", "Who", "Act", "Subject", "Reason"],
            (
                [f"{a.at.astimezone():%Y-%m-%d %H:%M %Z}", a.by, a.kind, a.subject, a.reason]
                for a in found
            ),
        )
    else:
        say("No act has been recorded.")


def _delete(delete: Callable[..., "Removal"], yes: bool, as_json: bool) -> None:
    if not yes:
        (warn if as_json else say)(_described(delete(dry_run=True), done=False))
        print("This can't be undone. Go ahead? [y/N] ", end="", file=sys.stderr, flush=True)
        if not (answer := sys.stdin.readline()):
            print(file=sys.stderr)
        if answer.strip().lower() not in ("y", "yes"):
            raise RefusedError("nothing was deleted. To go ahead without being asked, add --yes.")
    removal = delete()
    if as_json:
        print_json(removal)
    else:
        say(_described(removal, done=True))


def _described(removal: "Removal", *, done: bool) -> str:
    def listed(names: tuple[str, ...]) -> str:
        more = len(names) - _MOST_NAMES
        return ", ".join(names[:_MOST_NAMES]) + (f" and {more:,} more" if more > 0 else "")

    amounts = {
        "match": removal.matches,
        "output": removal.outputs,
        "upload": removal.bundles,
        "build": removal.builds,
    }
    freed = ", ".join(count(number, noun) for noun, number in amounts.items() if number)
    retired = listed(removal.retired)
    lines = (
        ("Deleted", "Would delete", listed(removal.deleted)),
        ("Retired", "Would retire", retired and f"{retired} (names and results stay)"),
        ("Withdrawn from", "Would withdraw from", listed(removal.withdrawn_from)),
        ("Freed", "Would free", freed and f"{freed} ({file_size(removal.size)})"),
    )
    return "\n".join(f"{did if done else would}: {what}" for did, would, what in lines if what)
