"""Keeps what this version stores, its proto and its interface: `make release-data`."""

import gzip
import json
import shutil
import socket
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

from arena_core.base.version import VERSION
from arena_server.backup import take
from tests.releases.answers import answers_of
from tests.releases.season import play_season
from tests.support.server import Server
from tools.interface import description

CHECKOUT = Path(__file__).parents[2]
RELEASES = CHECKOUT / "tests" / "data" / "releases"
MOST_BYTES = 300_000


def keep_season(data, kept):
    server = Server(data, "--sandbox", "process", cold=True)
    try:
        tokens = {"organiser": server.organiser_token, "teams": play_season(server)}
        write_json(kept / "tokens.json", tokens)
        write_json(kept / "answers.json", answers_of(server.organiser))
        (kept / "logs").mkdir()
        for each in server.organiser.tournaments():
            if each.matches_played:
                server.organiser.download_log(kept / "logs" / f"{each.name}.jsonl.gz", each.name)
        take(kept / "arena.backup", data, None)
    finally:
        server.close()
    assert not (data / "arena.sqlite-wal").exists(), "the server left its database open"
    (kept / "arena.sqlite.gz").write_bytes(gzip.compress((data / "arena.sqlite").read_bytes()))
    shutil.copytree(data / "bundles", kept / "bundles", ignore=shutil.ignore_patterns("incoming"))


def keep_proto(kept):
    buf = Path(sys.executable).with_name("buf")
    command = [buf, "build", "--exclude-source-info", "--output", kept / "proto.binpb"]
    subprocess.run(command, cwd=CHECKOUT, check=True)


def check_fit_to_publish(kept):
    files = [path for path in kept.rglob("*") if path.is_file()]
    size = sum(path.stat().st_size for path in files)
    assert size <= MOST_BYTES, f"the data takes {size:,} bytes: play a shorter season"
    folders = (CHECKOUT, Path.home(), tempfile.gettempdir(), sys.prefix)
    private = [*(f"{folder}/" for folder in folders), socket.gethostname()]
    for path in files:
        content = unpacked(path)
        for text in private:
            assert text.encode() not in content, f"{path.name} gives away {text!r}"
    return size


def unpacked(path):
    if path.suffix == ".backup":
        with zipfile.ZipFile(path) as backup:
            return b"".join(map(backup.read, backup.namelist()))
    return gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()


def write_json(path, value):
    path.write_text(json.dumps(value, ensure_ascii=False, indent=1) + "\n", "utf-8")


def main():
    # Not the installed version, which can be stale and so name a release that must not change.
    destination = RELEASES / VERSION
    with tempfile.TemporaryDirectory() as scratch:
        kept = Path(scratch) / "kept"
        kept.mkdir()
        keep_season(Path(scratch) / "data", kept)
        keep_proto(kept)
        description.save(description.current(), kept)
        size = check_fit_to_publish(kept)
        shutil.rmtree(destination, ignore_errors=True)
        shutil.copytree(kept, destination)
    print(f"Kept {size:,} bytes in {destination.relative_to(CHECKOUT)}")


if __name__ == "__main__":
    main()
