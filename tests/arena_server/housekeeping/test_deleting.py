"""What may be deleted, and what stays."""

import pytest

from arena.errors import AlreadyExistsError, NotFoundError, RefusedError
from arena.values import Removal, Settings
from arena_server.housekeeping import deleting, pruning, renaming
from arena_server.store import bots, ratings, teams
from arena_server.store.models import utc_now
from arena_server.tournaments import practice, repairs, reveals
from tests.arena_server.tournaments.scripted_arena import ORGANISER
from tests.arena_server.uploads.test_deadlines import upload


def test_a_team_with_no_results_leaves_nothing_but_files_that_another_has(scripted):
    scripted.add_bots("a/x", "b/x")
    for bot, files in [("a/x", "own"), ("a/x", "shared"), ("b/x", "shared")]:
        upload(scripted, bot, files, utc_now())
    scripted.create("cup", "a/x", "b/x", invite=["a"])
    before, due = scripted.dump(), (Removal(deleted=("a", "a/x"), withdrawn_from=("cup",)), {"own"})
    assert scripted(deleting.delete_team, "A", True) == due
    assert scripted.dump() == before
    assert scripted(deleting.delete_team, "A", False) == due
    assert scripted.field("cup") == ["b/x"]
    assert scripted(teams.add, "a", 64).token


def test_a_retired_team_keeps_its_results_and_its_name(scripted):
    scripted.begin("cup", "a/x", "b/x")
    with pytest.raises(RefusedError, match='a/x has a pairing to finish in "cup"'):
        scripted(deleting.delete_team, "a", False)
    scripted.play_out("cup")
    scripted.add_bots("a/unused")
    standings = scripted.standings("cup")
    removal, _ = scripted(deleting.delete_team, "a", False)
    assert (removal.retired, removal.deleted) == (("a", "a/x"), ("a/unused",))
    assert scripted.standings("cup") == standings
    assert [team.name for team in scripted(teams.ordinary)] == ["b"]
    assert scripted(bots.listed, "a", {}) == []
    for error, attempt in [
        (AlreadyExistsError, lambda: scripted(teams.add, "a", 64)),
        (AlreadyExistsError, lambda: scripted(renaming.rename_team, "b", "A", "", scripted.limits)),
        (RefusedError, lambda: scripted(repairs.rotate_token, "a")),
        (RefusedError, lambda: scripted.add_bots("a/new")),
    ]:
        with pytest.raises(error):
            attempt()

    scripted(deleting.delete_bot, "b/x", ORGANISER, False)
    scripted.create("next")
    for attempt in (lambda: scripted.enter("next", "b/x"), lambda: scripted.add_bots("b/x")):
        with pytest.raises(RefusedError, match="is retired"):
            attempt()


def test_an_entry_in_a_tournament_that_never_started_is_no_result(scripted):
    scripted.create("cup", "a/x")
    scripted(repairs.cancel, "cup", "", scripted.limits)
    assert scripted(deleting.delete_team, "a", False).removal == Removal(deleted=("a", "a/x"))


def test_under_embargo_a_deletion_tells_no_winner_from_a_loser(scripted):
    house = ("house/greedy", "house/random")
    scripted.add_bots("a/x", "z/x")
    for bot in ("a/x", "z/x"):
        upload(scripted, bot, bot, utc_now())
    scripted.begin("cup", "a/x", "z/x", *house, format="knockout", embargo=True)
    scripted.play_round("cup")
    for step in (scripted.pair, scripted.play_round):
        step("cup")
        for team in "az":
            with pytest.raises(RefusedError, match='"cup", whose results are still withheld'):
                scripted(deleting.delete_team, team, True)
    scripted(reveals.reveal, "cup", True)
    scripted.play_round("cup")
    assert scripted(deleting.delete_team, "a", False).removal.retired == ("a", "a/x")


def test_prune_keeps_practice_that_a_tournament_qualifies_from(scripted):
    house = ("house/greedy", "house/random")
    scripted(practice.challenge, house, Settings(boards=1), ORGANISER, {}, scripted.limits)
    scripted.pair("practice-1")
    scripted.play_out("practice-1")
    assert scripted(pruning.old_practice, utc_now())
    scripted.create("final", qualify_from="practice-1", qualify_top=2)
    assert not scripted(pruning.old_practice, utc_now())


def test_a_renamed_teams_results_follow_it_and_not_its_old_name(scripted):
    scripted.begin("cup", "a/x", "ab/x")
    scripted.withdraw("cup", "a/x")
    scripted.play_out("cup")
    pool = scripted.row("cup").pool
    key = scripted(ratings.cache_key, pool)
    scripted(renaming.rename_team, "a", "z", "", scripted.limits)
    scripted.add_bots("a/x")
    assert scripted.standings("cup").keys() == {"z/x", "ab/x"}
    assert scripted.acts("cup") == [
        ("z", "withdraw", "z/x"),
        ("organiser", "rename-team", '"a" to "z"'),
    ]
    assert scripted(ratings.cache_key, pool) != key


def test_only_an_unplayed_tournament_goes_and_its_id_is_not_used_again(scripted):
    def delete(name):
        return scripted(deleting.delete_tournament, name, scripted.limits, False).deleted

    scripted.begin("played", "a/x", "b/x")
    scripted.play_out("played")
    scripted.create("heat", "a/x", invite=["b"])
    scripted.create("final", qualify_from="heat", qualify_top=2)
    last_id = scripted.row("final").id
    for name, said in [("played", "has results"), ("heat", '"final" takes its entrants')]:
        with pytest.raises(RefusedError, match=said):
            delete(name)
    assert delete("final") + delete("heat") == ("final", "heat")
    scripted.create("final", cron="0 0 * * *")
    run = scripted.row("final")
    assert run.id > last_id
    assert delete(run.name) == (run.name,)
    assert delete("final") != (run.name,)
    with pytest.raises(NotFoundError):
        scripted.row("final")
