"""The sheets of an .xlsx or .ods file, as text.

calamine allocates the whole rectangle between a sheet's farthest cells, up to gigabytes, and aborts
its process if it can't. So it runs in a child process, with bounds on memory and time.
"""

import io
import json
import subprocess
import sys
from datetime import date, time
from pathlib import Path

from arena.errors import InvalidError
from arena.files import TEXT_BYTES, read_bytes

Sheets = dict[str, list[list[str]]]

MAX_CELLS = 500_000
_MEMORY_MIB = 512
_TIME_S = 20
_FIX = "Keep only the teams, or save the sheet as CSV."


def read_sheets(path: Path) -> Sheets:
    """The visible sheets by name, each without its empty rows."""
    data, child = read_bytes(path, TEXT_BYTES), [sys.executable, "-P", "-m", __name__]
    try:
        done = subprocess.run(child, input=data, capture_output=True, timeout=_TIME_S, check=False)
    except subprocess.TimeoutExpired:
        raise InvalidError(f"{path} takes over the limit of {_TIME_S} s to read. {_FIX}") from None
    if done.returncode:
        raise InvalidError(f"{path} can't be read within {_MEMORY_MIB} MiB of memory. {_FIX}")
    sheets_or_refusal: Sheets | str = json.loads(done.stdout)
    if isinstance(sheets_or_refusal, str):
        raise InvalidError(f"{path} {sheets_or_refusal}")
    return sheets_or_refusal


def _parsed(data: bytes) -> Sheets | str:
    import python_calamine as calamine  # only the child needs it

    sheets, cells, characters = Sheets(), 0, 0
    try:
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
        for about in book.sheets_metadata:
            if about.visible != calamine.SheetVisibleEnum.Visible:
                continue
            sheet = book.get_sheet_by_name(about.name)
            if (cells := cells + sheet.height * sheet.width) > MAX_CELLS:
                return f"is over the limit of {MAX_CELLS:,} cells. {_FIX}"
            rows = [[_text(cell) for cell in row] for row in sheet.to_python()]
            top, left = sheet.start or (0, 0)
            for (first, column), (last, _) in sheet.merged_cell_ranges or ():
                _fill_down(rows, column - left, first - top, last - top)
            characters += sum(len(cell) for row in rows for cell in row)
            if characters > TEXT_BYTES:
                return f"is over the limit of {TEXT_BYTES >> 20} MiB of text. {_FIX}"
            sheets[about.name] = [row for row in rows if any(row)]
    except calamine.PasswordError:
        return "needs a password. Save a copy without one."
    except calamine.CalamineError as error:
        return f"is not a workbook, or is damaged or too large ({str(error)[:100]!r}). {_FIX}"
    return sheets


def _fill_down(rows: list[list[str]], column: int, first: int, last: int) -> None:
    """A cell that is merged over several rows, such as a team's beside its members, is in each."""
    if 0 <= first < len(rows) and 0 <= column < len(rows[first]):
        for row in rows[first + 1 : last + 1]:
            if any(row):
                row[column] = rows[first][column]


def _text(cell: object) -> str:
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return cell.isoformat().replace("T", " ") if isinstance(cell, date | time) else str(cell)


if __name__ == "__main__":
    if sys.platform == "linux":  # no other system enforces it
        import resource

        hard = resource.getrlimit(resource.RLIMIT_DATA)[1]
        if hard == resource.RLIM_INFINITY or hard > _MEMORY_MIB << 20:
            resource.setrlimit(resource.RLIMIT_DATA, (_MEMORY_MIB << 20, hard))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    json.dump(_parsed(sys.stdin.buffer.read()), sys.stdout)
