"""The teams in a CSV file or a workbook, as spreadsheets, forms and gradebooks really save one."""

import csv
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from arena import roster_headings as headings
from arena.errors import InvalidError
from arena.files import read_text
from arena.roster_headings import Heading, Row, heading_key
from arena.workbook import MAX_CELLS, read_sheets

_DELIMITERS = ",;\t|"
_NO_DELIMITER = "\0"
_FILLER = re.compile(r"[,;|\s-]*|```\w*")
_MAX_ROWS = 1_100_000  # a spreadsheet may save all of its 1,048,576, however few are filled
_TOTALS = ("total", "totals", "totale", "grandtotal", "overallaverage")
_LISTED = 20


@dataclass(frozen=True)
class Roster:
    """Each team once, in the file's order, with its other columns by their headings."""

    teams: dict[str, dict[str, str]]
    column: str | None = None
    """The heading over the names; a plain list has none."""
    sheet: str | None = None
    without_team: int = 0
    """Rows that were left out, as their cell in that column is empty."""


def read_roster(path: Path, column: str | None = None) -> list[str]:
    """Just the names: see `load_roster`."""
    return list(load_roster(path, column).teams)


def load_roster(path: Path, column: str | None = None, sheet: str | None = None) -> Roster:
    """The names stand under the heading `column`, by default "team", "name" or the like.

    What is above the heading is skipped. A file of one column needs no heading. Where the column
    or the `sheet` is unclear, an InvalidError lists those that there are.
    """
    suffix = path.suffix.lower()
    if suffix in (".xls", ".numbers"):
        raise InvalidError(f"{path} can't be read. Save the sheet as .xlsx or CSV.")
    if suffix in (".xlsx", ".xlsm", ".ods"):
        roster = _from_workbook(path, column, sheet)
    elif sheet:
        raise InvalidError(f"{path} is not a workbook, so it has no sheets. Leave out --sheet.")
    else:
        roster = _from_rows(path, _csv_rows(path, column), column)
    if not roster.teams:
        raise InvalidError(f"{path} names no team. Put one on each row.")
    return roster


def _from_workbook(path: Path, column: str | None, sheet: str | None) -> Roster:
    sheets = {name: _tidy_rows(rows) for name, rows in read_sheets(path).items()}
    names = [name for name, rows in sheets.items() if rows]
    if sheet:
        chosen = [name for name in sheets if name.casefold() == sheet.casefold()]
    elif len(names) > 1:
        chosen = [name for name in names if headings.best_headings(sheets[name], column)]
    elif not (chosen := names):
        return Roster({})
    if len(chosen) != 1:
        raise InvalidError(
            f"{path} has the sheets {_listed(names)}. Name the one with the teams, with --sheet."
        )
    return replace(_from_rows(path, sheets[chosen[0]], column), sheet=chosen[0])


def _csv_rows(path: Path, column: str | None) -> list[Row]:
    """Split by the delimiter under which a heading shows, or else by the most regular."""
    text = re.sub(r'\A"?sep=.?"?[\r\n]', "", read_text(path), flags=re.IGNORECASE)
    try:
        if max(text.count("\n"), text.count("\r")) > _MAX_ROWS:
            raise OverflowError(f"{_MAX_ROWS:,} rows")
        tables = sorted((_split(text, each) for each in _DELIMITERS), key=_regularity, reverse=True)
        for rows in tables:
            if (found := headings.best_headings(rows, column)) and len(rows[found[0].row]) > 1:
                return rows
        # With one column, a spreadsheet leaves the other locales' delimiters in a name unquoted.
        lines = _split(text, _NO_DELIMITER)
    except csv.Error as error:
        raise InvalidError(f"{path} is not valid CSV: {error}. Check its quotes.") from None
    except OverflowError as error:
        raise InvalidError(f"{path} is over the limit of {error}. Keep only the teams.") from None
    has_columns = 2 * _regularity(tables[0])[0] > len(lines)
    found = headings.best_headings(lines, column)
    is_a_title = found and has_columns and not (column or found[0].is_plain)
    return lines if (found and not is_a_title) or not has_columns else tables[0]


def _split(text: str, delimiter: str) -> list[Row]:
    lines = io.StringIO(text, newline="")
    return _tidy_rows(csv.reader(lines, delimiter=delimiter, skipinitialspace=True))


def _tidy_rows(raw: Iterable[Row]) -> list[Row]:
    rows, cells = [], 0
    for row in raw:
        if _FILLER.fullmatch("".join(row)):
            continue
        if (cells := cells + len(row)) > MAX_CELLS:
            raise OverflowError(f"{MAX_CELLS:,} cells")
        tidy = [_tidy(cell) for cell in row]
        if not _FILLER.fullmatch("".join(tidy)):
            rows.append(tidy)
    return rows


def _regularity(rows: list[Row]) -> tuple[int, int]:
    """How many rows share the commonest number of columns above one, and that number."""
    widths = Counter(len(row) for row in rows if len(row) > 1)
    return max(((count, width) for width, count in widths.items()), default=(0, 0))


def _from_rows(path: Path, rows: list[Row], column: str | None) -> Roster:
    if found := headings.best_headings(rows, column):
        header, body = rows[found[0].row], _body(rows, found[0])
        agree = all(_cell(r, h.column) == _cell(r, found[0].column) for h in found for r in body)
        if column or (agree and not headings.may_head_people(header, found[0])):
            return _roster(header, body, found[0].column)
    else:
        header = headings.likely_header(rows)
        is_a_list = all(len(row) == 1 for row in rows)
        if is_a_list and not (column or any(map(headings.heads_another_list, header))):
            return replace(_roster([""], rows, 0), column=None)
    trouble = f"has no column headed {column!r}" if column else "doesn't say which column has teams"
    raise InvalidError(
        f"{path} {trouble}. Its columns are {_listed(header)}. "
        'Name the teams\' column with --column, or head it "team".'
    )


def _body(rows: list[Row], heading: Heading) -> list[Row]:
    """Without a repeated header, a gradebook's row of top marks, or a last row of sums."""
    header, body = rows[heading.row], rows[heading.row + 1 :]
    if body and len(body[-1]) > 1:
        words = [heading_key(cell) for cell in body[-1] if any(map(str.isalpha, cell))]
        if len(words) == 1 and words[0] in _TOTALS:
            body.pop()
    return [row for row in body if row != header and heading_key(row[0]) != "pointspossible"]


def _roster(header: Row, body: list[Row], column: int) -> Roster:
    others: dict[str, tuple[int, str]] = {}
    for index, text in enumerate(header):
        # A file of tokens may be imported again, and the server must keep none of them.
        if index != column and text and heading_key(text) != "token":
            heading = text if text.casefold() not in others else f"{text} ({index + 1})"
            others[heading.casefold()] = index, heading
    by_team: dict[str, list[Row]] = {}
    for row in body:
        by_team.setdefault(_cell(row, column).casefold(), []).append(row)
    without_team = len(by_team.pop("", ()))
    if len(others) * len(body) > MAX_CELLS:
        raise InvalidError(f"the roster is over the limit of {MAX_CELLS:,} cells.")
    teams = {
        own[0][column]: {heading: _joined(own, index) for index, heading in others.values()}
        for own in by_team.values()
    }
    return Roster(teams, header[column], without_team=without_team)


def _joined(rows: Sequence[Row], index: int) -> str:
    """A team may have a row for each member. What they all share is given once."""
    cells = [cell for row in rows if (cell := _cell(row, index))]
    return "; ".join(cells if len(set(cells)) > 1 else cells[:1])


def _cell(row: Row, index: int) -> str:
    return row[index] if index < len(row) else ""


def _listed(names: Iterable[str]) -> str:
    shown = [repr(name[:60]) for name in names if name]
    more = f" and {len(shown) - _LISTED:,} more" if len(shown) > _LISTED else ""
    return (", ".join(shown[:_LISTED]) or "none") + more


def _tidy(cell: str) -> str:
    visible = re.sub("[\ufeff\u200b\x1a]", "", cell)
    return " ".join(unicodedata.normalize("NFC", visible).split())
