"""The list of commands in `arena --help`, under headings."""

import sys
from typing import Any

from typer.core import TyperGroup


class SectionedHelp(TyperGroup):
    """Lists each command under its `rich_help_panel`, which Typer's plain help would ignore."""

    # Any, since the classes are Click's in some versions of Typer and private ones in others.
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        width = max(map(len, self.commands))
        sections: dict[str, list[tuple[str, str]]] = {}
        for name, command in self.commands.items():
            row = name.ljust(width), command.get_short_help_str(limit=sys.maxsize)
            sections.setdefault(vars(command)["rich_help_panel"], []).append(row)
        for heading, rows in sections.items():
            with formatter.section(heading):
                formatter.write_dl(rows)
