"""Settings, logs, status and metrics."""

import json
import logging
import urllib.request
from contextlib import closing

import pytest
from prometheus_client.parser import text_string_to_metric_families

from arena_cli import main
from arena_server.base.logging import LogFormat, LogLevel, start_logging
from tests.support.raw import RawBot, faults_of
from tests.support.server import Server, wait_until


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """A server that takes its settings from a file, the environment and flags at once."""
    settings = tmp_path_factory.mktemp("settings") / "arena.toml"
    lines = ['Log-Format = "json"', "tables = 2", "[limits]", "upload_mb = 1", "files = 1"]
    settings.write_text("\r\n".join([*lines, "unpacked_mb = 1"]), encoding="utf-8-sig")
    flags = ["--limit", "unpacked_mb=3", "--limit", "open_tables=1", "--sandbox", "none"]
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ARENA_TABLES", "3")
        patch.setenv("ARENA_LIMIT", "files=2, unpacked_mb=2")
        patch.setenv("ARENA_SANDBOX", "process")
        started = Server(settings.with_name("data"), "--settings", settings, *flags, web=True)
    with closing(started):
        yield started


def test_flag_beats_the_environment_which_beats_the_file(server):
    hosting = server.organiser.hosting()
    assert (hosting.upload_mb, hosting.files, hosting.unpacked_mb) == (1, 2, 3)
    assert "runs no hosted bots" in hosting.refusal
    assert server.organiser.status().workers[0].tables == 3

    bot = RawBot(server)
    [line] = wait_until(lambda: [x for x in server.log().splitlines() if bot.name in x])
    assert json.loads(line).items() >= {"level": "info", "bot": bot.name}.items()


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("prot = 1", 'Did you mean "port"?'),
        ("port = 'many'", "port"),
        ("port = ", "not valid TOML"),
        ("[limits]\naway = 1", 'Did you mean "away_s"?'),
    ],
)
def test_mistake_in_the_settings_file_is_named(tmp_path, capsys, text, said):
    (tmp_path / "arena.toml").write_text(text)
    assert main(["serve", "--settings", str(tmp_path / "arena.toml")]) != 0
    assert said in capsys.readouterr().err


@pytest.mark.parametrize("format", LogFormat)
def test_log_never_holds_a_token_or_a_password(format, capsys, monkeypatch):
    monkeypatch.setattr(logging.root, "handlers", [])
    start_logging(format, LogLevel.INFO)
    secrets = f"arena_{'ab' * 24} postgresql://me:hu@sh@db/arena password=hush \x1b[2J"
    error = ValueError(secrets)
    logging.getLogger("arena_server.x").error(secrets, exc_info=error, extra={"url": secrets})
    said = capsys.readouterr().err
    assert "@db/arena" in said
    assert not any(secret in said for secret in ("abab", "hu@sh", "hush", "\x1b"))


def metrics(server):
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    text = opener.open(f"{server.web.rstrip('/')}/metrics").read().decode()
    samples = (s for family in text_string_to_metric_families(text) for s in family.samples)
    return {(s.name, *s.labels.values()): s.value for s in samples}


def test_status_and_metrics_follow_a_tournament(server, capsys):
    bot = RawBot(server)
    name = server.begin(bot.name, "house/random", boards=15, target=1, move_ms=60_000)
    turn = bot.next_turn()
    assert main(["--server", server.address, "--token", server.organiser_token, "status"]) == 0
    said = capsys.readouterr().out
    assert "1 job being played, 2 waiting" in said
    assert bot.name in said
    assert metrics(server)["arena_jobs_waiting",] == 2
    assert metrics(server)["arena_turns_in_flight", "server"] == 1

    bot.reply(turn.id, card="nonsense")
    bot.play_on()
    matches, now = server.matches(name), metrics(server)
    assert now["arena_moves_total",] == sum(len(d["plays"]) for m in matches for d in m["deals"])
    assert now["arena_faults_total", "illegal"] == len(faults_of(matches, bot.name)) == 1
    assert (now["arena_faults_total", "crash"], now["arena_jobs_waiting",]) == (0, 0)
    assert now["arena_event_loop_lag_seconds_count",] > 0
