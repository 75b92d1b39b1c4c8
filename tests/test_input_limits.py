"""Every reader of a user's file refuses an endless or explosive one, in a process of 1 GB."""

import gzip
import json
import subprocess
import sys
import zipfile

import pytest

from arena.log_lines import LogError, read_known_lines
from arena.roster import read_roster
from tests.support.forked import ForkedCommand, cap_memory

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")

ZERO = "/dev/zero"
MIB = 2**20
EMPTY_DATABASE = ("arena.sqlite", "arena.sqlite.lock")
SERVE = "serve --data data --port 0 --web-port 0 --sandbox none"


@pytest.fixture
def refusal(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("ARENA_CONFIG", str(tmp_path))
    monkeypatch.setenv("ARENA_DATA", str(tmp_path / "data"))
    (tmp_path / "data").mkdir()

    def run(line):
        log = tmp_path / "output"
        log.write_text("")
        command = ForkedCommand(line.split(), log, cap_memory)
        try:
            status = command.wait(30)
        finally:
            command.send_signal(9)
        said = log.read_text()
        assert status == 1 and "Traceback" not in said, said
        return said

    return run


@pytest.mark.parametrize(
    ("line", "limit"),
    [
        (f"verify {ZERO}", "48 MiB"),
        (f"replay {ZERO}", "48 MiB"),
        (f"team import {ZERO}", "16 MiB"),
        (f"tournament create --file {ZERO}", "1 MiB"),
        (f"serve --settings {ZERO}", "1 MiB"),
        (f"{SERVE} --tls-cert {ZERO} --tls-key {ZERO}", "4 MiB"),
        (f"health --server 127.0.0.1:1 --ca {ZERO}", "4 MiB"),
        (f"restore {ZERO}", "not a regular file"),
    ],
)
def test_an_endless_file_is_refused(refusal, line, limit):
    assert limit in refusal(line)


@pytest.mark.parametrize(
    ("name", "line"),
    [("login.json", "team list"), ("data/server.json", "team list"), ("data/worker.token", SERVE)],
)
def test_an_endless_login_or_token_is_refused(refusal, tmp_path, name, line):
    (tmp_path / name).symlink_to(ZERO)
    assert "64 KiB" in refusal(line)


@pytest.mark.parametrize(
    ("words", "limit"),
    [
        ("arena_cli login --server 127.0.0.1:1", "64 KiB"),
        ("arena.stdio bot.py", "1 MiB"),
        (f"arena.stdio {ZERO}", "256 MiB"),
    ],
)
def test_endless_input_is_refused(tmp_path, words, limit):
    (tmp_path / "bot.py").write_text("def play(view): return view.legal[0]")
    line = f'ulimit -v {MIB}; exec "$0" -m {words} < {ZERO}'
    done = subprocess.run(
        ["sh", "-c", line, sys.executable], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 1 and limit in done.stderr, done.stderr


@pytest.mark.parametrize(
    ("piece", "millions", "limit"),
    [(b"[],", 20, "48 MiB"), (b"[],", 10, "4,194,304"), (b"\n", 20, "100,000 lines")],
)
def test_a_small_gzip_log_that_explodes_is_refused(refusal, tmp_path, piece, millions, limit):
    start = gzip.compress(b"" if piece.isspace() else b"[")
    (tmp_path / "log.gz").write_bytes(start + gzip.compress(piece * 10**6) * millions)
    assert limit in refusal("verify log.gz")


def test_a_roster_of_too_many_cells_is_refused(refusal, tmp_path):
    (tmp_path / "roster.csv").write_text("a,b,c,d,e,f,g,h\n" * 1_000_000)
    assert "500,000 cells" in refusal("team import roster.csv")
    (tmp_path / "roster.csv").write_text("\n" * 16_000_000)
    assert "1,100,000 rows" in refusal("team import roster.csv")


@pytest.mark.parametrize(
    ("name", "method", "limit"),
    [
        ("arena-backup.json", zipfile.ZIP_DEFLATED, "16 MiB"),
        ("arena.sqlite", zipfile.ZIP_DEFLATED, "--any-size"),
        ("arena.sqlite", zipfile.ZIP_BZIP2, "damaged"),
    ],
)
def test_a_zip_bomb_is_not_unpacked(refusal, tmp_path, name, method, limit):
    manifest = {"format": 1, "taken_at": "2030-01-01", "sha256": {"arena.sqlite": ""}}
    with zipfile.ZipFile(tmp_path / "bomb.zip", "w", method) as bomb:
        for each, content in ({"arena-backup.json": json.dumps(manifest)} | {name: "0"}).items():
            bomb.writestr(each, content)
        # `zipfile` inflates no more than the index states, so the statement is what is judged.
        bomb.getinfo(name).file_size = 2000 * MIB
    assert limit in refusal("restore bomb.zip")
    assert {path.name for path in tmp_path.glob("data/*")} <= {"server.lock", *EMPTY_DATABASE}


def test_a_zip_whose_index_is_huge_is_not_read(refusal, tmp_path):
    with zipfile.ZipFile(tmp_path / "bomb.zip", "w") as bomb:
        for number in range(300):
            bomb.writestr(f"{number:060000}", "")
    assert "index of over 16 MiB" in refusal("restore bomb.zip")
    assert "damaged" in refusal("restore bomb.zip --any-size")


def test_a_bot_toml_of_gigabytes_is_refused(refusal, tmp_path):
    (tmp_path / "bot").mkdir()
    with (tmp_path / "bot" / "bot.toml").open("wb") as sparse:
        sparse.truncate(2000 * MIB)
    assert "bot.toml" in refusal("match bot house/random")


def test_the_header_of_a_round_robin_of_500_is_read(tmp_path, monkeypatch):
    pairing = {"round": 499, "pairing": 249, "entrants": ["rossi/mine@12", "verdi/best@3"]}
    pairing |= {"state": "finished", "wins": [6, 4], "duplicate": True, "on_honour": False}
    pairings = ",".join([json.dumps(pairing | {"shared_cpus": False})] * 124_750)
    log = tmp_path / "log"
    log.write_text(f'{{"type":"tournament","format":1,"pairings":[{pairings}]}}\n')
    assert [len(line["pairings"]) for _, line in read_known_lines(log)] == [124_750]

    monkeypatch.setenv("ARENA_LOG_LINE_MB", "1")
    with pytest.raises(LogError, match=r"1 MiB.*ARENA_LOG_LINE_MB"):
        list(read_known_lines(log))


def test_a_full_roster_is_read_with_empty_rows_after_it(tmp_path):
    names = [f"team {number}" for number in range(4096)]
    rows = "".join(f"{name};a@example.org;{'word ' * 20};\r\n" for name in names)
    (tmp_path / "roster.csv").write_text(f"Team;Mail;Motto;Notes\r\n{rows}" + ";;;\r\n" * 65_536)
    assert read_roster(tmp_path / "roster.csv") == names
