"""`arena bot download --all`: every team's source, in a folder each."""

import itertools
import tempfile
from collections.abc import Iterable, Iterator
from datetime import datetime
from pathlib import Path

from arena.bundles.unpacking import unpack
from arena.client import Client
from arena.errors import ArenaError, InvalidError
from arena.grades import Submission
from arena_cli.commands.file_names import file_name
from arena_cli.terminal.output import print_json, say, warn
from arena_core.base.phrases import count
from arena_core.base.spreadsheet import to_csv_file

_INDEX = "index.csv"


def download_all(client: Client, folder: Path, as_of: datetime | None, as_json: bool) -> None:
    """An empty folder is required, as files of an earlier version would pass for this one's."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InvalidError(f"{folder} is not an empty folder. Name a new one with -o.")
    submissions = client.submissions(as_of)
    folder.mkdir(parents=True, exist_ok=True)
    rows: list[list[object]] = [["team", "folder", "version", "uploaded_at", "sha256"]]
    listed, failed = [], 0
    for each, name in zip(submissions, _folder_names(submissions), strict=True):
        if version := each.version:
            try:
                _save(client, str(version), folder / name)
            except InvalidError as error:  # one team's files may not suit this system
                warn(f"{version} is incomplete: {error}")
                failed += 1
            at = version.received_at.isoformat(" ", "seconds")
            rows.append([each.team, name, str(version), at, version.sha256])
        else:
            rows.append([each.team, "", "", "", ""])
        listed.append({"team": each.team, "folder": version and name, "version": version})
    (folder / _INDEX).write_bytes(to_csv_file(rows))
    if failed:
        raise ArenaError(f"{count(failed, 'team')} could not be saved whole in {folder}.")
    if as_json:
        print_json(listed)
        return
    without = [each.team for each in submissions if each.version is None]
    say(f"Saved the bots of {count(len(submissions) - len(without), 'team')} in {folder}")
    say(f"{folder / _INDEX} lists their versions.")
    if without:
        say(f"With no hosted bot: {', '.join(without)}")


def _save(client: Client, version: str, folder: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        client.download_version(version, bundle := Path(scratch) / "bundle.tar.gz")
        unpack(bundle, folder)


def _folder_names(submissions: Iterable[Submission]) -> Iterator[str]:
    """No two alike, whatever their letter case."""
    taken = {_INDEX}
    for stem in (file_name(each.team) for each in submissions):
        names = itertools.chain([stem], (f"{stem}-{number}" for number in itertools.count(2)))
        yield (name := next(each for each in names if each.casefold() not in taken))
        taken.add(name.casefold())
