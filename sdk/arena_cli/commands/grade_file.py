"""Grades as a CSV file, and as a table for the terminal."""

import tempfile
from collections.abc import Sequence
from pathlib import Path
from zoneinfo import ZoneInfo

from arena.errors import ArenaError
from arena.files import replacing
from arena.grades import Grade, GradeStatus, WinRate
from arena.values import Tournament
from arena_cli.commands.file_names import file_name
from arena_cli.terminal.render import print_table
from arena_core.base.spreadsheet import to_csv_file, with_roster

_RATE = ("matches", "won", "win_rate", "win_rate_low", "win_rate_high")
_FAULTS = ("faults", "timeout", "illegal", "crash", "absent")


def check_writable(path: Path) -> None:
    """Before the play, which may take hours."""
    if path.is_dir():
        raise ArenaError(f"can't write the grades to {path}: it is a folder. Name a file with -o.")
    try:
        if not path.exists():
            tempfile.TemporaryFile(dir=path.parent).close()
    except OSError as error:
        raise ArenaError(
            f"can't write the grades to {path}: {error.strerror}. Name another file with -o."
        ) from None


def save_grades(wanted: Path | None, grading: Tournament, grades: Sequence[Grade]) -> Path:
    against, zone = grading.settings.against, ZoneInfo(grading.settings.timezone)
    header = ["team", "status", "version", "uploaded_at", *_RATE, *_FAULTS]
    header += [f"{column} against {baseline}" for baseline in against for column in _RATE[2:]]
    rows: list[list[object]] = []
    for grade in grades:
        row: list[object] = [grade.team, grade.status.value]
        if total := grade.overall:
            at = grade.uploaded_at and grade.uploaded_at.astimezone(zone).isoformat(" ", "seconds")
            row += [grade.version, at, total.matches, total.won, *_figures(total)]
            row += [getattr(grade, kind) for kind in _FAULTS]
            row += [figure for each in grade.baselines for figure in _figures(each)]
        rows.append(row + [""] * (len(header) - len(row)))
    rosters = [{cell.heading: cell.text for cell in grade.roster} for grade in grades]
    path = wanted or Path(f"{file_name(grading.name)}.csv")
    with replacing(path, private=True) as file:
        file.write(to_csv_file(with_roster(header, rows, rosters)))
    return path


def print_grades(grading: Tournament, grades: Sequence[Grade]) -> None:
    against = grading.settings.against if len(grading.settings.against) > 1 else ()

    def row(grade: Grade) -> list[object]:
        if (total := grade.overall) is None:
            return [grade.team, grade.status.replace("-", " "), *[""] * (len(against) + 3)]
        version = (grade.version or "").partition("/")[2]
        return [
            grade.team,
            version if grade.status is GradeStatus.GRADED else f"{version} ({grade.status})",
            f"{total.rate:.1%}",
            f"{total.low:.1%} to {total.high:.1%}",
            *(f"{each.rate:.1%}" for each in grade.baselines if against),
            f"{grade.faults:,}",
        ]

    headings = ["Team", "Bot", ">Won", ">95% interval", *(f">{b}" for b in against), ">Faults"]
    print_table(headings, map(row, grades), optional=against[::-1])


def _figures(rate: WinRate) -> list[float]:
    return [round(figure, 4) for figure in (rate.rate, rate.low, rate.high)]
