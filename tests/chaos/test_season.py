import pytest

from arena.values import CONTEST_FORMATS
from tests.chaos.acts import ACTS, FORMATS
from tests.chaos.faults import FAULTS
from tests.chaos.schedule import steps
from tests.chaos.season import Season


@pytest.mark.docker
@pytest.mark.postgres
@pytest.mark.temporal
@pytest.mark.timeout(900)
def test_season_with_one_fault_of_each_kind_has_no_problems(tmp_path, docker_api):
    season = Season(6, tmp_path, docker_api)
    season.play(len(FAULTS))
    assert not season.problems, season.summary()
    assert season.injected.keys() == FAULTS.keys()
    assert season.accepted and season.matches()


def test_every_format_is_played():
    assert FORMATS.keys() == set(CONTEST_FORMATS)


def test_schedule_follows_from_the_seed_and_has_every_fault_and_act():
    schedule = list(steps(7, 200))
    assert schedule == list(steps(7, 200)) != list(steps(8, 200))
    faults = [name for step in schedule for name in step.faults]
    assert (len(faults), set(faults)) == (200, FAULTS.keys())
    assert {name for step in schedule for name in step.acts} == ACTS.keys()
