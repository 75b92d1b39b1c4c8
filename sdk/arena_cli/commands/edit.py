"""`arena tournament edit`, which takes its flags from `create`."""

import inspect
from pathlib import Path
from typing import Annotated, Any

import typer

from arena.errors import InvalidError
from arena_cli.commands.create import create, given_settings
from arena_cli.commands.options import Reason, TournamentName, option
from arena_cli.commands.server_options import open_client
from arena_cli.terminal.output import JsonFlag, print_json, say


def edit(
    ctx: typer.Context,
    name: TournamentName,
    *,
    unset: Annotated[
        list[str] | None, option("SETTING", "Put one back to its default; may be repeated.")
    ] = None,
    reason: Reason = "",
    as_json: JsonFlag = False,
    **flags: Any,
) -> None:
    """Change a tournament's settings. What you leave out stays as it is."""
    from arena.tournament_file import parsed_settings, read_settings
    from arena_cli.terminal.render import print_facts
    from arena_cli.terminal.summary import facts

    given = given_settings(flags)
    if flags["file"]:
        given = read_settings(Path(flags["file"]), given)
        given.pop("name", None)
    invite = given.pop("invite", ())
    if not (given or invite or unset):
        raise InvalidError("say what to change, as in --closes-at TIME. --help lists the settings.")
    client = open_client(ctx)
    changes = parsed_settings(given, client.tournament(name).settings)
    cleared = dict.fromkeys(map(_setting_named, unset or ()))
    edited = client.edit_tournament(name, invite=invite, reason=reason, **cleared | changes)
    if as_json:
        print_json(edited)
    else:
        say(f"The settings of {edited.name} are now:\n", "bold")
        print_facts(facts(edited))


def _setting_named(flag: str) -> str:
    name = flag.strip("-").lower().replace("-", "_")
    return f"{name}_s" if name in ("pause", "close_before") else name


def _with_flags_of_create() -> inspect.Signature:
    ctx, name, *own, _ = inspect.signature(edit).parameters.values()
    taken = {each.name for each in (ctx, name, *own)}
    flags = [
        each.replace(kind=each.KEYWORD_ONLY)
        for each in inspect.signature(create).parameters.values()
        if each.name not in taken
    ]
    return inspect.Signature([ctx, name, *flags, *own])


edit.__signature__ = _with_flags_of_create()  # type: ignore[attr-defined]
