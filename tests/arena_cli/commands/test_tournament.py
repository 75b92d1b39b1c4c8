import dataclasses
import os
import re
import subprocess
from pathlib import Path

import pytest

from arena import Settings
from arena.values import CONTEST_FORMATS
from scopone import Rules
from tests.support.server import ARENA, unique

HOUSE = ("house/greedy", "house/random")


@pytest.fixture
def name():
    return unique("cup")


@pytest.fixture(scope="module")
def connected(server):
    """A team whose bot "mine" is played by `arena connect`."""
    team = server.add_team()
    environment = os.environ | server.env | {"ARENA_TOKEN": team.token}
    words = ["connect", "house/greedy", "--name", "mine", "--capacity", "2"]
    with subprocess.Popen([*ARENA, *words], env=environment, stdout=subprocess.DEVNULL) as bot:
        try:
            server.wait_online(f"{team.name}/mine")
            yield team
        finally:
            bot.terminate()


def test_a_tournament_runs_from_creation_to_standings(cli, name, connected):
    bot = f"{connected.name}/mine"
    (listed,) = cli.json("bot", "list", "--team", connected.name)
    assert (listed["bot"], listed["online"], listed["capacity"]) == (bot, True, 2)
    cli("tournament", "create", name, "--format", "round-robin", "--boards", 1)
    cli("tournament", "enter", name, "mine", "--token", connected.token)
    cli("tournament", "enter", name, *HOUSE)

    printed = cli("tournament", "start", name, "--wait")

    assert f"{name} has finished: 3 rounds, 6 matches." in printed
    assert bot in printed and "Buchholz" in printed and "\x1b" not in printed
    rounds = "".join(cli("tournament", "show", name, "--round", n) for n in (1, 2, 3))
    assert "duplicate" in rounds and "on their honour" in rounds and "(bye)" in rounds
    assert re.search(rf"{name} +finished", cli("tournament", "list"))


def test_the_team_list_shows_who_has_no_bot_to_play_with(cli, server, connected):
    unready = server.add_team().name
    rows = [line.split() for line in cli("team", "list").splitlines()]
    assert [connected.name, "active", "mine"] in rows
    assert [unready, "active"] in rows


def test_a_challenge_is_watched_to_its_end(cli, connected):
    words = ("challenge", "mine", "house/random", "--boards", 1, "--rules", "traditional")
    report = cli.json(*words, "--token", connected.token)
    assert report["tournament"]["practice"]
    assert not report["tournament"]["settings"]["rules"]["take_all"]
    assert [line["matches"] for line in report["standings"]] == [2, 2]
    assert report["tournament"]["name"] in cli("tournament", "list", "--practice")


def test_every_setting_and_rule_switch_has_a_flag(cli):
    of_create, of_grade = cli("tournament", "create", "--help"), cli("grade", "--help")
    for text in (of_create, cli("demo", "--help")):
        assert [each for each in CONTEST_FORMATS if each not in text] == []
    for field in dataclasses.fields(Settings) + dataclasses.fields(Rules):
        text = of_grade if field.name in ("against", "as_of") else of_create
        assert f"--{field.name.replace('_', '-')} " in text


def test_create_prints_the_commitment_and_the_worst_case(cli, server, name):
    printed = cli("tournament", "create", name)
    assert server.organiser.tournament(name).commitment in printed
    assert re.search("Worst case .* depends on the field", printed)
    assert "wait for a table" in printed
    assert f"arena tournament start {name} --wait" in printed


def test_the_worst_case_counts_rounds_and_the_pauses_between_them(cli, name):
    created = cli.json("tournament", "create", name, "--rounds", 3, "--pause", "1m")
    assert len(bytes.fromhex(created["signing_key"])) == 32
    assert created["worst_case_s"] == 3 * created["worst_round_s"] + 2 * 60


def test_flags_override_the_file_even_with_false_and_zero(cli, name):
    Path("cup.toml").write_text(
        f'name = "{name}"\nboards = 2\nhosted_only = true\nbank_ms = 9\n'
        'starts_at = "2099-07-01 18:00"\n'
    )
    flags = ("--no-hosted-only", "--bank-ms", 0, "--no-take-all", "--timezone", "Europe/Rome")
    settings = cli.json("tournament", "create", "--file", "cup.toml", *flags)["settings"]
    assert (settings["boards"], settings["hosted_only"], settings["bank_ms"]) == (2, False, 0)
    assert settings["rules"]["take_all"] is False
    assert settings["starts_at"] == "2099-07-01T16:00:00+00:00"


def test_a_recurring_event_names_its_first_run(cli, name):
    printed = cli("tournament", "create", name, "--cron", "30 2 1 1 *", "--timezone", "Rome")
    assert f"Created {name}; its first run is {name}" in printed
    assert "02:30 Europe/Rome" in printed


def test_a_time_is_echoed_with_its_offset_and_distance(cli, server):
    name, flags = unique("cup"), ("--starts-at", "2040-06-01 18:00", "--timezone", "GMT+2")
    printed = cli("tournament", "create", name, *flags)
    assert re.search(r"Fri 2040-06-01 18:00 UTC\+02:00, in \d+ d", printed)
    starts_at = server.organiser.tournament(name).starts_at
    assert starts_at.isoformat() == "2040-06-01T16:00:00+00:00"


def test_a_time_that_the_clocks_skip_is_refused(cli, name):
    flags = ("--starts-at", "2030-03-31 02:30", "--timezone", "Europe/Rome")
    assert "doesn't exist in Europe/Rome" in cli.error("tournament", "create", name, *flags)


def test_a_name_with_a_space_is_quoted_in_the_next_steps(cli, name):
    assert f"start '{name} cup' --wait" in cli("tournament", "create", f"{name} cup")


def test_the_organisers_acts_are_shown_with_the_results(cli, server, name):
    team = server.add_team().name
    cli(
        "tournament", "create", name, "--rounds", 2, "--boards", 1, "--pause", "1h", "--invite-only"
    )
    cli("tournament", "invite", name, team)
    cli("tournament", "enter", name, *HOUSE)
    cli("tournament", "start", name)
    next(seen for seen in server.organiser.watch(name) if seen.next_round_at)
    assert "[/b] fire drill" in cli("tournament", "pause", name, "--reason", "[/b] fire drill")
    assert "Publish" not in cli("tournament", "replay-round", name)
    cli("tournament", "resume", name)
    cli("tournament", "cancel", name)
    cli("tournament", "disqualify", name, "house/random", "--reason", "marked cards")

    kinds = [act["kind"] for act in cli.json("tournament", "show", name)["acts"]]
    assert kinds == ["invite", "pause", "replay", "resume", "cancel", "disqualify"]
    printed = cli("standings", name)
    assert "house/random (disqualified)" in printed
    assert "disqualify house/random, by organiser: marked cards" in printed


def test_watching_a_cancelled_tournament_gives_the_reason(cli, name):
    cli("tournament", "create", name)
    cli("tournament", "enter", name, *HOUSE)
    assert "with 1 entrant." in cli("tournament", "withdraw", name, "house/random")
    cli("tournament", "cancel", name, "--reason", "snow")
    assert re.search("is cancelled.*snow", cli("tournament", "watch", name))


def test_replaying_a_finished_tournament_says_to_publish_the_new_commitment(cli):
    name = unique("cup")
    cli("tournament", "create", name, "--rounds", 1, "--boards", 1)
    cli("tournament", "enter", name, *HOUSE)
    cli("tournament", "start", name, "--wait")
    assert "Publish that commitment" in cli("tournament", "replay-round", name)


def test_enter_says_when_nothing_changed(cli):
    cli("tournament", "create", name := unique("cup"))
    cli("tournament", "enter", name, "house/greedy")
    said = cli("tournament", "enter", name, "house/greedy", "house/random").splitlines()
    assert said[:2] == ["Entered house/random.", "house/greedy was already in, so nothing changed."]
