"""A trial under a tournament's rules, or a clock of the team's choice."""

import pytest

from arena import InvalidError, LimitError, NotFoundError, RejectedError
from arena.values import ClockChoice
from arena_server.tournaments import repairs
from arena_server.uploads.trial_choice import chosen_conditions
from tests.arena_server.tournaments.scripted_arena import ScriptedArena, team_of
from tests.support.server import unique
from tests.support.uploads import Uploader, only_in_tournaments


def test_a_bot_that_passed_is_tried_again_under_a_tournaments_rules_and_clock(process_server):
    team, cup = Uploader(process_server), unique("cup")
    process_server.organiser.create_tournament(cup, target=1, move_ms=30, bank_ms=0)
    source = only_in_tournaments("time.sleep(0.2)")
    assert team.submit(source).number == 1
    with pytest.raises(RejectedError, match=r"bot@2 failed: no reply in 0\.03 s.* 30 ms a move"):
        team.submit(source, tournament=cup)
    assert [each.current for each in team.client.versions("bot")] == [True, False]


def test_the_start_up_allowance_holds_in_a_trial(process_server):
    with pytest.raises(RejectedError, match=r"didn't start: .* in 0\.05 s"):
        Uploader(process_server).submit("import time\ntime.sleep(20)", startup_ms=50)


def test_a_team_gets_no_longer_clock_than_an_open_tournament_has(process_server):
    team, organiser, cup = Uploader(process_server), process_server.organiser, unique("cup")
    for name, most in {"move_ms": "1,000", "margin_ms": "20", "startup_ms": "30,000"}.items():
        with pytest.raises(LimitError, match=f"{name} can be at most {most}, not 40,000"):
            team.submit(**{name: 40_000})
    with pytest.raises(LimitError, match="cpu clock only while an open tournament does"):
        team.submit(clock="cpu")
    with pytest.raises(NotFoundError, match="no tournament"):
        team.submit(tournament="never")
    with pytest.raises(InvalidError, match="move_ms must be from 1"):
        team.submit(move_ms=0)

    organiser.create_tournament(cup, target=1, bank_ms=9000)
    version = team.submit(tournament=cup)
    assert "a bank of 9,000 ms" in version.detail
    assert team.submit(tournament=cup) == version
    organiser.cancel(cup)
    with pytest.raises(LimitError, match="bank_ms can be at most 5,000, not 9,000"):
        team.submit(tournament=cup)
    with pytest.raises(LimitError, match="bank_ms can be at most 5,000, not 9,000"):
        team.client.challenge("bot", "house/random", bank_ms=9000)
    practice = team.client.challenge("bot", "house/random", 1, bank_ms=700, margin_ms=0)
    assert (practice.settings.bank_ms, practice.settings.margin_ms) == (700, 0)
    organiser.cancel(practice.name)


@pytest.mark.parametrize("database", ["sqlite"], indirect=True)
def test_a_running_ladders_clock_is_offered_as_it_still_takes_uploads(tmp_path, database):
    arena, clock = ScriptedArena(tmp_path, database), {"move_ms": 2000, "clock": "cpu"}
    arena.create("ladder", format="ladder", **clock)
    arena.start("ladder")
    asked = (chosen_conditions, "ladder", ClockChoice(), team_of("a/x"), arena.limits)
    assert arena(*asked).timing.move_ms == 2000
    arena(repairs.cancel, "ladder", "", arena.limits)
    with pytest.raises(LimitError):
        arena(*asked)
    arena.engine.dispose()
