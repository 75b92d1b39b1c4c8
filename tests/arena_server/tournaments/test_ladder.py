"""A ladder on a real server."""

import json
import time
from datetime import UTC, datetime, timedelta

import pytest

from arena.errors import InvalidError, RefusedError
from arena.log_lines import LogError
from arena_core.verify.log import verify_log
from tests.arena_server.tournaments.remotes import HOUSE, Gate
from tests.arena_server.tournaments.verifying import verified
from tests.support.server import unique, wait_until
from tests.support.uploads import FIRST, LAST, Uploader

QUICK = {"format": "ladder", "target": 1, "boards": 5, "move_ms": 60_000}


def lines(server, ladder):
    return {line.bot: line for line in server.organiser.standings(ladder)}


def poll(condition):
    """Each question costs the server a fit or a log, so it is asked seldom."""
    return wait_until(lambda: condition() or time.sleep(0.4), 90)


def wait_for_matches(server, ladder, bot, matches=1):
    return poll(
        lambda: (line := lines(server, ladder).get(bot)) and line.matches >= matches and line
    )


def ended_round(server, ladder):
    header = next(server.organiser.log(ladder, round=1))
    return header["secrets"][-1]["secret"] and header


def test_a_ladder_settles_rests_and_verifies_while_it_runs_and_after(server, tmp_path):
    ladder, organiser = server.begin(*HOUSE, **QUICK), server.organiser
    poll(lambda: not lines(server, ladder)["house/random"].provisional)
    header = poll(lambda: ended_round(server, ladder))
    assert (header["state"], header["secret"]) == ("running", None)
    anchor, random = lines(server, ladder).values()
    assert (anchor.bot, anchor.elo, anchor.elo_margin) == ("house/greedy", 1500, 0)
    assert random.elo + random.elo_margin < 1500
    assert anchor.chance_best > 0.99

    organiser.download_log(log := tmp_path / "round.jsonl", ladder, round=1)
    commitments = header["commitment"], header["secrets"][-1]["commitment"]
    report = verify_log(log, *commitments, key=organiser.signing_key())
    assert report.matches == 10 * len(header["pairings"])
    assert not any("seeds" in each for each in report.unchecked)

    with pytest.raises(RefusedError, match="every rating is measured from it"):
        organiser.withdraw(ladder, "house/greedy")
    organiser.finish(ladder)
    assert organiser.wait(ladder).state == "finished"
    report = verified(server, ladder, tmp_path)
    assert [each.partition(":")[0] for each in report.unchecked] == ["who met whom"]
    assert "the standings follow from the matches" in report.checked
    whole = list(organiser.log(ladder))
    assert [line["elo"] for line in whole[0]["standings"]] == pytest.approx(
        [line.elo for line in organiser.standings(ladder)], abs=0.2
    )

    whole[0]["standings"][1]["elo"] += 5
    log.write_text("".join(json.dumps(line) + "\n" for line in whole))
    with pytest.raises(LogError, match=r"standings\[1\].elo"):
        verify_log(log)


def test_a_stuck_bot_holds_up_nobody_and_a_kill_loses_nothing(start_server, connect, tmp_path):
    server, gate = start_server(), Gate()
    ladder = server.begin(**QUICK | {"boards": 1, "auto_enter": True})
    stuck = connect(server, gate).name
    assert gate.reached.wait(30)
    quick = connect(server)
    played = wait_for_matches(server, ladder, quick.name, 6).matches
    assert lines(server, ladder)[stuck].matches == 0
    assert not ended_round(server, ladder)

    server.kill()
    gate.opened.set()
    server.start()
    server.organiser = server.client(server.organiser_token)
    assert lines(server, ladder)[quick.name].matches >= played
    wait_for_matches(server, ladder, stuck)
    server.organiser.finish(ladder)
    server.organiser.wait(ladder)
    assert not any(line.faults for line in lines(server, ladder).values())
    assert (
        verified(server, ladder, tmp_path).matches
        == sum(line.matches for line in lines(server, ladder).values()) / 2
    )


def test_an_upload_takes_its_bots_place_and_going_back_restores_a_rating(start_server, tmp_path):
    server = start_server("--sandbox", "process", "--tables", "1")
    ladder, team = server.begin(**QUICK | {"boards": 1, "auto_enter": True}), Uploader(server)
    team.submit(FIRST)
    played = wait_for_matches(server, ladder, f"{team.bot}@1").matches
    team.submit(LAST)  # its trial needs the only table
    assert wait_for_matches(server, ladder, f"{team.bot}@2").provisional
    assert lines(server, ladder).keys() == {"house/greedy", f"{team.bot}@2"}
    assert {each.bot for each in server.organiser.ratings()} == lines(server, ladder).keys()

    server.organiser.pause(ladder)
    team.client.use_version("bot@1")
    wait_for_matches(server, ladder, f"{team.bot}@1", played)
    server.organiser.finish(ladder)
    server.organiser.wait(ladder)
    assert verified(server, ladder, tmp_path).matches >= 4


def test_a_ladder_starts_and_ends_on_schedule(server):
    name, now = unique("ladder"), datetime.now(UTC)
    times = {"starts_at": now, "ends_at": now + timedelta(seconds=0.5)}
    server.organiser.create_tournament(name, **QUICK, **times)
    assert server.organiser.wait(name).state == "finished"


@pytest.mark.parametrize(
    ("settings", "why"),
    [
        ({"format": "ladder", "rounds": 3}, "as long as it is open"),
        ({"format": "ladder", "boards": 6}, "at most 5 boards"),
        ({"format": "ladder", "cron": "0 2 * * *"}, "rather than repeats"),
        ({"format": "ladder", "ends_at": datetime(2020, 1, 1, tzinfo=UTC)}, "ends_at has passed"),
        ({"ends_at": datetime(2100, 1, 1, tzinfo=UTC)}, "set format to ladder"),
    ],
)
def test_a_setting_that_makes_no_sense_is_refused(server, settings, why):
    with pytest.raises(InvalidError, match=why):
        server.organiser.create_tournament(unique("ladder"), **settings)
