"""The play-off that the standings suggest."""

import shlex

from tests.support.server import unique


def test_the_suggested_play_off_runs_as_printed_under_the_same_conditions(cli, server):
    name = unique("-a cup")
    conditions = {"rules": "traditional", "target": 7, "move_ms": 77, "per_team": 2}
    organiser = server.organiser
    cup = organiser.create_tournament(name, rounds=1, boards=1, **conditions)
    organiser.enter(name, "house/greedy", "house/random")
    organiser.start(name)
    organiser.wait(name)

    printed = cli("standings", "--", name)
    assert "First place is too close to call." in printed
    create, start = (shlex.split(line) for line in printed.splitlines() if "  arena " in line)
    cli(*create[1:])
    assert "has finished" in cli(*start[1:])
    played = organiser.tournament(f"{name}-play-off").settings
    assert (played.format, played.keep_versions) == ("adaptive", True)
    for setting in ("rules", "move_ms", "per_team"):
        assert getattr(played, setting) == getattr(cup.settings, setting)
