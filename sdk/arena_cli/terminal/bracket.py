"""A knockout's bracket, drawn with lines."""

import sys
from collections import defaultdict
from collections.abc import Sequence

from rich.cells import cell_len
from rich.text import Text

from arena.client import Client
from arena.printable import printable
from arena.values import Bracket, Tie, TieSide, Tournament
from arena_cli.terminal.output import console, say
from arena_core.formats.knockout_words import how_decided, round_name
from arena_core.formats.registry import FORMATS

_JOINT_CELLS = 5
_LEAST_CELLS = 14


def print_any_bracket(client: Client, t: Tournament) -> None:
    """Nothing, unless it is a knockout that has started."""
    if FORMATS[t.settings.format].eliminates and t.round:
        print_bracket(client.bracket(t.name))
        say()


def print_bracket(bracket: Bracket) -> None:
    """Rounds that don't fit beside each other go on below."""
    width = console.width if console.is_terminal else sys.maxsize
    groups: list[list[_Column]] = []
    for round in range(bracket.rounds, 0, -1):
        ties = [tie for tie in bracket.ties if tie.round == round and not tie.third_place]
        column = _Column(round_name(bracket, round), ties)
        if groups and _cells([column, *groups[0]]) <= width:
            groups[0].insert(0, column)
        else:
            groups.insert(0, [column])
    groups += [[_Column("Third place", [tie])] for tie in bracket.ties if tie.third_place]
    for group in groups:
        say()
        for line in _drawn(group):
            console.print(line, soft_wrap=True)


class _Column:
    """One round's ties."""

    def __init__(self, title: str, ties: Sequence[Tie]) -> None:
        self.title, self.ties = title, ties
        sides = [side for tie in ties for side in (tie.top, tie.bottom) if side]
        labels = [cell_len(f"{_name(side)}  {side.wins}") for side in sides]
        self.cells = max(_LEAST_CELLS, len(title), *labels, *(len(how_decided(t)) for t in ties))
        self.winner_cells = max(cell_len(printable(tie.winner or "")) for tie in ties)


def _cells(columns: Sequence[_Column]) -> int:
    return sum(column.cells + _JOINT_CELLS for column in columns) + columns[-1].winner_cells


def _drawn(columns: Sequence[_Column]) -> list[Text]:
    lines, left = defaultdict[int, Text](Text), 0

    def put(row: int, at: int, *parts: str | Text | tuple[str, str]) -> None:
        lines[row].pad_right(at - lines[row].cell_len)
        lines[row].append_text(Text.assemble(*parts))

    for depth, column in enumerate(columns):
        put(-1, left, (column.title, "bold"))
        reach, joint = 1 << depth, left + column.cells + 2
        for place, tie in enumerate(column.ties):
            middle = (4 * place + 2) * reach - 1
            put(middle - reach, left, _label(tie, tie.top, column.cells), (" ─┐", "dim"))
            put(middle + reach, left, _label(tie, tie.bottom, column.cells), (" ─┘", "dim"))
            for row in range(middle - reach + 1, middle + reach):
                if row != middle:
                    put(row, joint, ("│", "dim"))
            put(middle, left, (f"{how_decided(tie):>{column.cells}}  ├─ ", "dim"))
            if column is columns[-1]:
                put(middle, 0, (printable(tie.winner or ""), "bold green"))
        left += column.cells + _JOINT_CELLS
    for line in lines.values():
        line.rstrip()
    return [lines[row] for row in range(-1, max(lines) + 1)]


def _label(tie: Tie, side: TieSide | None, cells: int) -> Text:
    if side is None:
        return Text("·" * cells, "dim")
    score = str(side.wins) if (tie.winner and tie.pairing is not None) or side.wins else ""
    gap = " " * (cells - cell_len(_name(side) + score))
    style = "" if tie.winner is None else "bold" if tie.winner == side.bot else "dim"
    return Text(_name(side) + gap + score, style)


def _name(side: TieSide) -> str:
    return f"({side.seed}) {printable(side.bot)}"
