"""Writes CSV that is safe from formula injection."""

import csv
import io
import re
from collections.abc import Iterable, Mapping, Sequence

# Where the list separator is a semicolon, a spreadsheet starts a new cell after one.
_FORMULA_START = re.compile(r"(?:^|(?<=;))(?=[\s\"]*[=+\-@])")


def to_csv(rows: Iterable[Sequence[object]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows([_escaped(cell) for cell in row] for row in rows)
    return text.getvalue()


def to_csv_file(rows: Iterable[Sequence[object]]) -> bytes:
    """With the byte-order mark that Excel needs to read accents."""
    return to_csv(rows).encode("utf-8-sig")


def with_roster(
    header: Sequence[str], rows: Iterable[Sequence[object]], rosters: Sequence[Mapping[str, str]]
) -> list[Sequence[object]]:
    """The header and the rows, each followed by its team's other columns in the roster."""
    others = list(dict.fromkeys(heading for roster in rosters for heading in roster))
    shown = (f"{each} (roster)" if each.casefold() in header else each for each in others)
    return [[*header, *shown]] + [
        [*row, *(roster.get(heading, "") for heading in others)]
        for row, roster in zip(rows, rosters, strict=True)
    ]


def _escaped(cell: object) -> object:
    return _FORMULA_START.sub("'", cell) if isinstance(cell, str) else cell
