"""The team names in a CSV file, as spreadsheets really save one."""

import csv
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from arena.errors import InvalidError
from arena.files import read_text

Row = list[str]

_DELIMITERS = ",;\t|"
_NO_DELIMITER = "\0"
_FILLER = re.compile(r"[,;|\s-]*|```\w*")
_HEADER_WITHIN_ROWS = 30
_MAX_ROWS = 1_100_000  # a spreadsheet may save all of its 1,048,576, however few are filled
_MAX_CELLS = 500_000
# Best first: beside a "team" column, "name" is a person's.
_HEADINGS = (
    ("teamname", "nomesquadra", "nomedellasquadra", "nometeam"),
    ("team", "squadra"),
    ("teams", "squadre", "teamnames"),
    ("groupname", "nomegruppo", "group", "gruppo"),
    ("name", "nome", "names", "nomi"),
)


def read_roster(path: Path, column: str | None = None) -> list[str]:
    """Each team once, in the file's order.

    The names stand under the heading `column`, by default "team", "name" or the like; what is
    above the heading is skipped. A file of one column needs no heading.
    """
    if path.suffix.lower() in (".xlsx", ".xls", ".ods", ".numbers"):
        raise InvalidError(f"{path} is a workbook. Save the sheet as CSV, and import that.")
    headings = ((_key(column),),) if column else _HEADINGS
    try:
        cells = _column(read_text(path), headings, needs_heading=bool(column))
    except csv.Error as error:
        raise InvalidError(f"{path} is not valid CSV: {error}. Check its quotes.") from None
    except OverflowError as error:
        raise InvalidError(f"{path} is over the limit of {error}. Keep only the teams.") from None
    if cells is None:
        raise InvalidError(
            f'{path} has no column headed "{column or "team"}". '
            "Add that heading, or name the teams' column with --column."
        )
    names = dict[str, str]()
    for name in filter(None, cells):
        names.setdefault(name.casefold(), name)
    if not names:
        raise InvalidError(f"{path} names no team. Put one on each row.")
    return list(names.values())


def _column(text: str, headings: Sequence[Sequence[str]], needs_heading: bool) -> Row | None:
    if max(text.count("\n"), text.count("\r")) > _MAX_ROWS:
        raise OverflowError(f"{_MAX_ROWS:,} rows")
    text = re.sub(r'\A"?sep=.?"?[\r\n]', "", text, flags=re.IGNORECASE)
    tables = sorted((_rows(text, each) for each in _DELIMITERS), key=_regularity, reverse=True)
    for rows in tables:
        if (found := _find_heading(rows, headings)) and len(rows[found[0]]) > 1:
            return _below(rows, *found)
    # With one column, a spreadsheet leaves the other locales' delimiters in a name unquoted.
    lines = _rows(text, _NO_DELIMITER)
    if found := _find_heading(lines, headings):
        return _below(lines, *found)
    has_columns = 2 * _regularity(tables[0])[0] > len(lines)
    return None if needs_heading or has_columns else [line[0] for line in lines]


def _rows(text: str, delimiter: str) -> list[Row]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    rows, cells = [], 0
    for row in reader:
        if _FILLER.fullmatch("".join(row)):
            continue
        if (cells := cells + len(row)) > _MAX_CELLS:
            raise OverflowError(f"{_MAX_CELLS:,} cells")
        tidy = [_tidy(cell) for cell in row]
        if not _FILLER.fullmatch("".join(tidy)):
            rows.append(tidy)
    return rows


def _regularity(rows: list[Row]) -> tuple[int, int]:
    """How many rows share the commonest number of columns above one, and that number."""
    widths = Counter(len(row) for row in rows if len(row) > 1)
    return max(((count, width) for width, count in widths.items()), default=(0, 0))


def _find_heading(rows: list[Row], headings: Sequence[Sequence[str]]) -> tuple[int, int] | None:
    """The heading's row and column. A title may use the same word, but stands alone in its row."""
    candidates = [
        (sum(map(bool, row)) == 1, rank, number, index)
        for number, row in enumerate(rows[:_HEADER_WITHIN_ROWS])
        for index, cell in enumerate(row)
        for rank, words in enumerate(headings)
        if _key(cell) in words
    ]
    return min(candidates)[2:] if candidates else None


def _below(rows: list[Row], number: int, index: int) -> Row:
    header, body = rows[number], rows[number + 1 :]
    if body and _is_total(body[-1]):
        body.pop()
    return [row[index] for row in body if index < len(row) and row != header]


def _is_total(row: Row) -> bool:
    """Whether the row's only word is a label for sums."""
    words = [_key(cell) for cell in row if any(map(str.isalpha, cell))]
    return len(row) > 1 and words in (["total"], ["totals"], ["totale"], ["grandtotal"])


def _tidy(cell: str) -> str:
    visible = re.sub("[\ufeff\u200b\x1a]", "", cell)
    return " ".join(unicodedata.normalize("NFC", visible).split())


def _key(heading: str) -> str:
    return re.sub(r"[\W_]", "", heading.casefold())
