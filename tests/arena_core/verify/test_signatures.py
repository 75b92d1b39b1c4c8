"""Signed logs, from a real server."""

import gzip
import json
import re

import pytest
from nacl.signing import SigningKey

from arena.errors import InvalidError
from arena_cli import main
from arena_core.match_log.signing import LogSigner, fingerprint
from arena_core.verify.log import verify_log
from arena_server.base.signing_key import KEY_FILE, signing_key_in
from tests.arena_server.tournaments.remotes import HOUSE
from tests.support.paths import ROOT


@pytest.fixture(scope="module")
def key(server):
    return server.client().signing_key()


@pytest.fixture(scope="module")
def cup(server):
    name = server.begin(*HOUSE, boards=1, target=1)
    server.organiser.wait(name)
    return name


@pytest.fixture
def path(server, cup, tmp_path):
    server.client().download_log(tmp_path / "cup.jsonl", cup)
    return tmp_path / "cup.jsonl"


def test_whole_and_partial_logs_are_signed(server, played, key, path):
    cup, bot = played
    unstarted = server.organiser.create_tournament(f"{cup}-café").name
    one = server.matches(cup)[0]["id"]
    for part in ({"tournament": cup}, {"tournament": unstarted}, {"bot": bot}, {"match_id": one}):
        server.client().download_log(path, **part)
        assert verify_log(path, key=f" {key.upper()} ").signed_by == key


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_copy_in_another_form_verifies(path, key, encoding):
    spaced = [json.dumps(json.loads(line)) for line in path.read_text().splitlines()]
    path.write_bytes(gzip.compress("\r\n\r\n".join(spaced).encode(encoding)))
    assert verify_log(path, key=key).signed_by == key


def with_field(line, **fields):
    return json.dumps(json.loads(line) | fields)


@pytest.mark.parametrize(
    ("change", "problem"),
    [
        (lambda lines: lines[:-1], "line 4: .* cut short"),
        (lambda lines: lines[:1], "line 2: .* cut short"),
        (lambda lines: [*lines, lines[1]], "line 5: .* added after"),
        (lambda lines: lines * 2, "line 5: .* added after"),
        (lambda lines: [lines[0], *lines[2:]], "was changed"),
        (lambda lines: [lines[0], lines[2], lines[1], lines[3]], "was changed"),
        (lambda lines: ['{"type": "note"}', *lines], "was changed"),
        (lambda lines: [with_field(lines[0], note="fixed"), *lines[1:]], "was changed"),
        (lambda lines: [*lines[:-1], with_field(lines[-1], note="fixed")], "malformed"),
        (lambda lines: [*lines[:-1], with_field(lines[-1], signature=[7])], "malformed"),
        (lambda lines: [*lines[:-1], with_field(lines[-1], signature="0" * 128)], "was changed"),
    ],
)
def test_a_changed_log_fails_with_or_without_the_key(path, key, change, problem):
    path.write_text("\n".join(change(path.read_text().splitlines())))
    for given in (key, None):
        with pytest.raises(InvalidError, match=problem):
            verify_log(path, key=given)


def test_a_log_fails_under_another_key(path, key):
    with pytest.raises(InvalidError, match=f"signed by another key, {key}"):
        verify_log(path, key=fingerprint(SigningKey(bytes(32))))
    with pytest.raises(InvalidError, match="64 hex digits"):
        verify_log(path, key="")


def test_a_log_fails_if_it_names_one_key_and_is_signed_by_another(path):
    signer, lines = LogSigner(SigningKey(bytes(32))), path.read_bytes().splitlines(keepends=True)
    signer.add(unsigned := b"".join(lines[:-1]))
    path.write_bytes(unsigned + signer.last_line())
    with pytest.raises(InvalidError, match="names another signing key"):
        verify_log(path)


def test_an_unsigned_log_is_named_as_such_and_fails_under_a_key(server, cup, key, path, capsys):
    path.write_text("\n".join(map(json.dumps, server.client().log(cup))))
    assert main(["verify", str(path)]) == 0
    assert "unsigned" in capsys.readouterr().err
    assert main(["verify", str(path), "--key", key]) == 1
    assert "signed" in capsys.readouterr().err


@pytest.mark.filterwarnings("ignore::ResourceWarning")
def test_the_manuals_recipe_checks_a_signature(path, monkeypatch):
    manual = (ROOT / "docs/reference/signatures.md").read_text()
    monkeypatch.chdir(path.parent)
    exec(re.search("```python\n(.*?)```", manual, re.DOTALL)[1], names := {})
    assert names["last"]["type"] == "signature"


def test_the_key_is_private_and_kept_and_a_damaged_one_is_refused(tmp_path):
    assert signing_key_in(tmp_path) == signing_key_in(tmp_path)
    assert (tmp_path / KEY_FILE).stat().st_mode & 0o077 == 0
    (tmp_path / KEY_FILE).write_text("7D")
    with pytest.raises(InvalidError, match="no usable key"):
        signing_key_in(tmp_path)
