import json
import os
import stat
import subprocess
import sys
from pathlib import Path

import pytest

import arena
from arena.endpoint import Endpoint, find_endpoint, login_path, save_login

LOCAL = Endpoint("127.0.0.1:4000", "local-token")
SAVED = Endpoint("arena.invalid:443", "saved-token", True, Path("ca.pem").absolute())


@pytest.fixture(autouse=True)
def data(tmp_path, monkeypatch):
    for name in ("SERVER", "TOKEN", "TLS", "CA"):
        monkeypatch.delenv(f"ARENA_{name}", raising=False)
    monkeypatch.setenv("ARENA_CONFIG", str(tmp_path / "config"))
    monkeypatch.setenv("ARENA_DATA", str(tmp_path))
    listening = {"address": LOCAL.address, "tls": False, "ca": None}
    (tmp_path / "server.json").write_text(json.dumps(listening))
    (tmp_path / "organiser.token").write_text(f"{LOCAL.token}\n")
    return tmp_path


def test_arguments_come_before_the_environment_the_login_and_the_data_folder(monkeypatch):
    assert find_endpoint() == LOCAL
    save_login(SAVED)
    assert find_endpoint() == SAVED
    monkeypatch.setenv("ARENA_SERVER", "env.invalid")
    monkeypatch.setenv("ARENA_TOKEN", "env-token")
    monkeypatch.setenv("ARENA_TLS", "1")
    assert find_endpoint() == Endpoint("env.invalid:50051", "env-token", True)
    assert find_endpoint("[::1]:7", " given\n", False) == Endpoint("[::1]:7", "given")


def test_a_stored_token_goes_only_to_its_own_server():
    save_login(SAVED)
    assert find_endpoint("ARENA.invalid:443") == SAVED
    assert find_endpoint("localhost:4000") == LOCAL
    assert find_endpoint("127.0.0.1:4001") == Endpoint("127.0.0.1:4001")
    assert find_endpoint("other.invalid:443") == Endpoint("other.invalid:443")


def test_a_stopped_servers_token_is_not_offered_to_the_default_port(data):
    (data / "server.json").unlink()
    assert find_endpoint() == Endpoint("127.0.0.1:50051")


def test_an_empty_token_makes_a_spectator(monkeypatch):
    monkeypatch.setenv("ARENA_TOKEN", "env-token")
    assert find_endpoint(token="").metadata == ()


def test_a_ca_file_implies_tls():
    assert find_endpoint(ca="ca.pem").tls


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX file modes")
def test_only_its_owner_can_read_a_login():
    assert stat.S_IMODE(save_login(SAVED).stat().st_mode) == 0o600


def test_the_token_stays_out_of_a_repr():
    assert LOCAL.token not in repr(LOCAL)


@pytest.mark.parametrize("server", ["https://arena.invalid", "host:port", "host:70000", "a b"])
def test_a_malformed_address_is_refused(server):
    with pytest.raises(arena.InvalidError, match="host:port"):
        find_endpoint(server)


def test_a_mangled_token_is_refused_before_it_is_sent():
    with pytest.raises(arena.TokenError, match="Copy it again"):
        find_endpoint(token="“abc”")


def test_a_damaged_login_is_named():
    save_login(SAVED)
    login_path().write_text("[]")
    with pytest.raises(arena.InvalidError, match=r"login\.json is damaged"):
        find_endpoint()


def test_importing_arena_loads_no_grpc():
    code = "import sys, arena; arena.Settings; sys.exit('grpc' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_every_exported_name_exists():
    assert [getattr(arena, name).__name__ for name in arena.__all__] == arena.__all__
