"""Whatever the organiser does, and whenever the log is taken, it verifies."""

import json
from contextlib import suppress

import pytest

from arena.errors import NotFoundError, RefusedError
from arena.values import CONTEST_FORMATS
from arena_core.formats.registry import FORMATS
from arena_core.match_log.lines import LogSelection
from arena_core.verify.log import verify_log
from tests.arena_core.verify.season import BOTS, Season

pytestmark = pytest.mark.parametrize("database", ["sqlite"], indirect=True)
EVENTS = [name for name in vars(Season) if name.startswith("do_")]
SEASONS, STEPS = 4, 24


def verify(season, selection=None):
    lines, path = season.log(selection), season.arena.data / "log"
    path.write_text("\n".join(map(json.dumps, lines)))
    return verify_log(path, *(each["commitment"] for each in lines[0]["secrets"]))


@pytest.mark.parametrize("format", CONTEST_FORMATS)
def test_every_log_of_a_random_season_verifies(scripted, format):
    matches = 0
    for seed in range(SEASONS):
        season = Season(scripted, format, seed, field=2 + seed % 4)
        for _ in range(STEPS):
            event = season.random.choice(EVENTS + ["step"] * (len(EVENTS) // 2))
            print(season.name, event)  # shown on a failure
            with suppress(RefusedError, NotFoundError):
                getattr(season, event)()
            verify(season)
        with suppress(RefusedError):
            season.cancel()
        matches += verify(season).matches
        verify(season, LogSelection(bot=season.random.choice(BOTS).upper()))
        verify(season, LogSelection(round=season.row.round or None))
    assert matches


@pytest.mark.parametrize(
    "format", [each for each in CONTEST_FORMATS if not FORMATS[each].continuous]
)
def test_a_tournament_that_ended_before_its_first_round_verifies(scripted, format):
    season = Season(scripted, format, 0, field=2)
    season.step()
    scripted.withdraw(season.name, BOTS[0])
    season.step()
    assert (season.row.state, season.row.round) == ("finished", 0)
    assert verify(season).unchecked == []
