import os
import shlex
import signal
import socket
import subprocess
import sys

import pytest

from tests.support.server import ARENA, unique


def as_process(*words, **options):
    return subprocess.run([*ARENA, *words], capture_output=True, text=True, **options)


def test_a_wrong_token_is_a_one_line_error(server):
    done = as_process("team", "add", "x", "--server", server.address, "--token", "wrong")
    (line,) = done.stderr.splitlines()
    assert (done.returncode, done.stdout) == (1, "")
    assert line.startswith("error: ") and "token" in line


@pytest.mark.parametrize("words", [["bot", "list"], ["connect", "house/random", "--name", "x"]])
def test_an_unreachable_server_is_a_one_line_error(words):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{unused.getsockname()[1]}"
        done = as_process("--server", address, *words)
    (line,) = done.stderr.splitlines()
    assert done.returncode == 1
    assert line.startswith(f"error: can't reach {address}") and "arena serve" in line


def test_tls_to_a_plain_server_hints_at_the_mismatch(cli):
    assert "--no-tls" in cli.error("bot", "list", "--tls")


def test_a_missing_file_is_named(cli):
    assert "nowhere.csv: No such file" in cli.error("team", "import", "nowhere.csv")


@pytest.mark.parametrize("words", ["team import", "verify", "replay"])
def test_a_mistyped_file_is_answered_with_the_near_one(cli, tmp_path, words):
    (tmp_path / "winter.txt").touch()
    assert 'Did you mean "winter.txt"?' in cli.error(*words.split(), "wintr.txt")


@pytest.mark.parametrize("words", ["serve --port 0", "runtime build cobol", "runtime add mine"])
def test_a_command_for_this_machine_does_not_pass_over_a_clients_flag(cli, words):
    assert "takes no" in cli.error(*words.split(), "--tls")


def test_a_closed_pipe_is_quiet(server, finished):
    for words in (["logs", finished], ["standings", finished], ["ratings", "--json"]):
        reader, writer = os.pipe()
        os.close(reader)
        done = subprocess.run(
            [*ARENA, *words], env=os.environ | server.env, stdout=writer, stderr=subprocess.PIPE
        )
        os.close(writer)
        assert done.stderr == b""


def test_ctrl_c_is_quiet(server):
    name = server.organiser.create_tournament(unique("cup")).name
    with subprocess.Popen(
        [*ARENA, "tournament", "watch", name],
        env=os.environ | server.env,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
    ) as watcher:
        assert b"is open" in watcher.stdout.readline()
        watcher.send_signal(signal.SIGINT)
        assert (watcher.wait(), watcher.stderr.read().strip()) == (130, b"")


def test_help_loads_nothing_heavy():
    code = "import sys; from arena_cli import main; main(['--help']); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "typer" in loaded
    assert not {"grpc", "numpy", "scipy", "sqlalchemy", "scopone"} & set(loaded)


def test_suggested_command_runs_for_a_name_that_looks_like_a_flag(cli):
    said = cli("tournament", "create", "--boards=1", "--", "--wait; cup").splitlines()
    enter, start = (shlex.split(line)[1:] for line in said[-2:])
    cli(*enter[:-1], "house/greedy", "house/random")
    assert "--wait; cup has finished" in cli(*start)
