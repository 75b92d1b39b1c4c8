from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from arena import Act, Settings, TournamentState
from arena_cli.terminal.estimate import time_left_s
from arena_core.formats.length import likely_round_s
from tests.support.server import unique

NOON = datetime(2030, 1, 1, 12, tzinfo=UTC)


def at(minutes):
    return NOON + timedelta(minutes=minutes)


def test_create_estimates_the_duration_and_says_what_that_assumes(cli, server):
    invite = [word for _ in range(4) for word in ("--invite", server.add_team().name)]
    printed = cli("tournament", "create", unique("cup"), "--format", "round-robin", *invite)
    assert "for 4 entrants" in printed and "3 rounds" in " ".join(printed.split())
    slow, quick = (
        cli.json("tournament", "create", unique("cup"), "--move-ms", ms, *invite)["estimate"]
        for ms in (1000, 100)
    )
    assert slow["seconds"] == pytest.approx(10 * quick["seconds"])


def test_more_tables_shorten_a_round_until_every_board_has_one():
    one, ten, all_, spare = (likely_round_s(Settings(), 30, n) for n in (1, 10, 150, 1000))
    assert (one, ten, spare) == pytest.approx((150 * all_, 15 * all_, all_))


def test_the_time_left_follows_the_pace_so_far_without_the_pauses(server):
    created = server.organiser.create_tournament(unique("cup"), pause_s=600)
    assert time_left_s(created, [], NOON) is None
    progress = {"round": 2, "rounds": 3, "matches_played": 15, "matches_planned": 30}
    running = replace(created, state=TournamentState.RUNNING, starts_at=NOON, **progress)
    assert time_left_s(running, [], at(25)) == (15 + 10) * 60
    acts = [Act(at(m), "organiser", kind, "", "", 1) for m, kind in ((1, "pause"), (61, "resume"))]
    assert time_left_s(running, acts, at(85)) == (15 + 10) * 60
    between = replace(running, matches_played=20, next_round_at=at(40))
    assert time_left_s(between, [], at(34)) == (10 + 6) * 60
