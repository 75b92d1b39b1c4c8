"""`arena team import`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from arena_cli.commands.options import option
from arena_cli.commands.server_options import open_client
from arena_cli.terminal.output import JsonFlag, print_json, say, warn
from arena_core.base.phrases import count

if TYPE_CHECKING:
    from arena.roster import Roster

HOW_TO_LOG_IN = "With it, they run: arena login --server HOST:PORT"


def import_teams(
    ctx: typer.Context,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A roster: CSV, .xlsx or .ods.")],
    column: Annotated[str | None, option("HEADING", 'Default: "team", "name" or the like.')] = None,
    sheet: Annotated[str | None, option("NAME", "Default: the one that has teams.")] = None,
    output: Annotated[
        Path | None, option("FILE", "Default: FILE-tokens.csv.", "-o", "--output")
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show what it would add, and change nothing.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Add a roster's new teams, and save their tokens."""
    from arena.roster import load_roster
    from arena_cli.commands.token_file import saving_tokens
    from arena_cli.terminal.render import print_table

    roster, client = load_roster(file, column, sheet), open_client(ctx)
    tell = warn if as_json else say
    others = {name: cells for name, cells in roster.teams.items() if cells}
    if dry_run:
        known = client.preview_import(roster.teams)
        statuses = {
            name: "would be added" if new else "already there" for name, new in known.items()
        }
        plain: list[object] = [{"name": name, "new": new} for name, new in known.items()]
    else:
        wanted = output or file.with_name(f"{file.stem}-tokens.csv")
        teams, path = saving_tokens(
            wanted, others, lambda: client.import_teams(roster.teams, others)
        )
        statuses = {team.name: "added" if team.token else "already there" for team in teams}
        plain = [{"name": team.name, "token": team.token} for team in teams]
    if as_json:
        print_json(plain)
    else:
        print_table(["Team", "Status"], statuses.items())
        say()
    for line in _how_it_was_read(roster):
        tell(line)
    added = sum(status != "already there" for status in statuses.values())
    if dry_run:
        tell(f"Without --dry-run, this would add {count(added, 'team')}.")
    elif added:
        tell(f"Added {count(added, 'team')}. The tokens are in {path}")
        tell(f"Send each team its own. {HOW_TO_LOG_IN}")
    else:
        unchanged = "No team was added" if others else "Nothing changed"
        tell(f"{unchanged}. To replace a lost token: arena team rotate NAME")


def _how_it_was_read(roster: "Roster") -> list[str]:
    where = f'the column "{roster.column}"' if roster.column else "a list with no heading"
    sheet = f' of the sheet "{roster.sheet}"' if roster.sheet else ""
    lines = [f"The names are from {where}{sheet}."]
    if roster.without_team:
        lines.append(f"Left out, with no team there: {count(roster.without_team, 'row')}.")
    if others := next(iter(roster.teams.values())):
        lines.append(f"Kept privately, for the grades: {', '.join(others)}.")
    return lines
