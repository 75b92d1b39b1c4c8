import pytest
from sqlmodel import Session

from arena.errors import RefusedError
from arena_server.results import overview
from arena_server.store import tournaments
from arena_server.store.models import Model
from arena_server.store.public_views import open_public_engine
from arena_server.tournaments import repairs, replays, reveals, rounds
from tests.arena_server.tournaments import embargoed
from tests.arena_server.tournaments.verifying import verified
from tests.support.server import unique, wait_until


@pytest.fixture
def public(scripted):
    """Gives every row that a caller's query could read."""
    engine = open_public_engine(scripted.engine.url)

    def rows():
        with engine.connect() as connection:
            return {
                table.name: connection.execute(table.select().order_by(*table.primary_key)).all()
                for table in Model.metadata.sorted_tables
            }

    rows.engine = engine
    yield rows
    engine.dispose()


def test_no_public_row_changes_while_it_is_played(scripted, public):
    embargoed.begin(scripted)
    at_the_start = public()
    embargoed.play_round(scripted)
    assert public() == at_the_start
    scripted.pair("cup")
    embargoed.play_round(scripted, absent=[f"{bot}@1" for bot in embargoed.BOTS])
    scripted(replays.replay_round, "cup", "", scripted.limits)
    scripted(repairs.deal_anew_after_restore)
    embargoed.play_out(scripted)
    assert public() == at_the_start


def test_ties_are_revealed_in_order_and_only_then_does_anything_follow(scripted, public):
    embargoed.begin(scripted)
    scripted.create("next", qualify_from="cup", qualify_top=2)
    with pytest.raises(RefusedError, match="not played out yet"):
        scripted(reveals.reveal, "cup", False)
    embargoed.play_out(scripted, absent=())
    for played, winner in enumerate("dabca"):
        assert (scripted.row("cup").state, scripted.field("next")) == ("running", [])
        with Session(public.engine) as session:
            t = overview.describe(session, tournaments.find(session, "cup"))
        assert (t.matches_played, t.secret) == (2 * played, None)
        _, (tie,) = scripted(reveals.reveal, "cup", False)
        assert tie.winner == f"{winner}/x@1"
    scripted(rounds.close_round, scripted.row("cup").id, (), scripted.limits)
    assert (scripted.row("cup").state, scripted.field("next")) == ("finished", ["a/x", "b/x"])
    with pytest.raises(RefusedError, match="nothing left to reveal"):
        scripted(reveals.reveal, "cup", False)


def test_it_admits_no_remote_bot(scripted):
    with pytest.raises(RefusedError, match="hosted bots only"):
        scripted.create("cup", "a/x", format="knockout", embargo=True)


def test_cancelling_lifts_it(scripted, public):
    embargoed.begin(scripted)
    embargoed.play_out(scripted, absent=())
    scripted(repairs.cancel, "cup", "", scripted.limits)
    assert len(public()["match"]) == 10


def test_a_killed_server_plays_on_unseen_and_remembers_what_was_revealed(start_server, tmp_path):
    server = start_server()
    organiser, cup = server.organiser, unique("cup")
    organiser.create_tournament(cup, format="knockout", embargo=True, boards=20, target=1)
    organiser.enter(cup, "house/greedy", "house/random")
    organiser.start(cup)
    wait_until(lambda: organiser.embargo(cup).round)
    server.kill()
    server.start()
    organiser = server.client(server.organiser_token)
    wait_until(lambda: organiser.embargo(cup).ready)
    assert (organiser.tournament(cup).matches_played, organiser.ratings()) == (0, [])
    (final,) = organiser.reveal(cup)
    server.kill()
    server.start()
    server.organiser = organiser = server.client(server.organiser_token)
    assert organiser.wait(cup).matches_played == final.top.wins + final.bottom.wins >= 40
    assert verified(server, cup, tmp_path).matches >= 40
    assert len(organiser.rating_history("house/random")) == 1
