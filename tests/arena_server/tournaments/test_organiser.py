"""The organiser's acts, and practice, on a real server."""

import pytest

from arena.errors import NotAllowedError, RefusedError, TokenError
from tests.arena_server.tournaments.remotes import HOUSE, Gate
from tests.arena_server.tournaments.verifying import verified
from tests.support.server import unique, wait_until


@pytest.fixture
def under_way(server, connect):
    """A tournament of two rounds, whose first is waiting on a remote bot's turn."""
    gate = Gate()
    remote = connect(server, gate)
    cup = server.begin(remote.name, "house/greedy", rounds=2, target=1, move_ms=60_000)
    gate.reached.wait(30)
    yield cup, remote, gate
    gate.opened.set()


def acts(server, cup):
    return [(act.kind, act.reason) for act in server.organiser.details(cup).acts]


def test_a_pause_lets_running_jobs_finish_and_pairs_no_round(server, under_way):
    (cup, _, gate), organiser = under_way, server.organiser
    assert organiser.pause(cup, "fire drill").reason == "paused by the organiser: fire drill"
    organiser.pause(cup, "again")
    gate.opened.set()
    wait_until(lambda: organiser.tournament(cup).matches_played == 2)
    assert (organiser.tournament(cup).state, organiser.tournament(cup).round) == ("paused", 1)

    organiser.resume(cup, "all clear")
    assert len(server.matches(cup)) == 4
    assert acts(server, cup) == [("pause", "fire drill"), ("resume", "all clear")]
    with pytest.raises(RefusedError, match="is finished, so it can't be paused"):
        organiser.pause(cup)


def test_cancelling_abandons_open_pairings_and_reveals_the_secret(server, under_way, tmp_path):
    cup, _, _ = under_way
    cancelled = server.organiser.cancel(cup, "wrong rules")

    assert cancelled.state == "cancelled"
    assert cancelled.secret
    assert [pairing.state for pairing in server.organiser.pairings(cup)] == ["abandoned"]
    assert acts(server, cup) == [("cancel", "wrong rules")]
    assert verified(server, cup, tmp_path).unchecked == ["pairings that had not finished: 1"]
    with pytest.raises(RefusedError, match="it was cancelled"):
        server.organiser.replay_round(cup)


def test_a_disqualified_bot_forfeits_what_is_unplayed_and_is_last(server, under_way, tmp_path):
    cup, remote, _ = under_way
    server.organiser.disqualify(cup, remote.name, "shared its cards")
    server.organiser.replay_round(cup)

    assert [(m["forfeit"], m["deals"]) for m in server.matches(cup)] == [(True, [])] * 2
    standings = [(line.bot, line.points, line.status) for line in server.organiser.standings(cup)]
    assert standings == [("house/greedy", 1, "active"), (remote.name, 0, "disqualified")]
    assert acts(server, cup)[0] == ("disqualify", "shared its cards")
    assert verified(server, cup, tmp_path).unchecked == []


def test_a_replayed_round_gets_new_cards_and_lists_what_it_discarded(server, under_way, tmp_path):
    cup, _, gate = under_way
    server.organiser.replay_round(cup, "the network failed")
    gate.opened.set()

    attempts = [(match["round"], match["attempt"]) for match in server.matches(cup)]
    assert attempts == [(1, 2), (1, 2), (2, 1), (2, 1)]
    [gone] = next(server.organiser.log(cup))["discarded"]
    assert (gone["round"], gone["attempt"]) == (1, 1)
    assert "replayed" in gone["cause"]
    assert acts(server, cup) == [("replay", "the network failed")]
    assert verified(server, cup, tmp_path).unchecked == []


def test_a_replay_after_the_finish_draws_a_new_secret(server, tmp_path):
    cup = server.begin(*HOUSE, rounds=2, target=2, figure_sums=True, must_capture=False)
    before, rules = server.matches(cup), server.organiser.tournament(cup).settings.rules
    assert server.organiser.ratings(rules)[0].matches == 4
    server.organiser.replay_round(cup)

    after, header = server.matches(cup), next(server.organiser.log(cup))
    assert after[:2] == before[:2]
    assert after[2]["seed"] != before[2]["seed"]
    assert header["reseeding"]["secret"] not in (None, header["secret"])
    assert header["reseeding"]["commitment"] in header["acts"][0]["subject"]
    [caveat] = verified(server, cup, tmp_path).unchecked
    assert header["reseeding"]["commitment"] in caveat
    history = [p for p in server.organiser.rating_history(HOUSE[0]) if p.tournament == cup]
    assert [(point.round, point.rating.matches) for point in history] == [(1, 2), (2, 4)]


def test_rotating_a_token_ends_the_old_one_and_its_bots(server, connect):
    remote, cup = connect(server), unique("cup")
    server.organiser.create_tournament(cup)
    remote.client.enter(cup, "bot")
    rotated = server.organiser.rotate_token(remote.team.name)

    remote.wait_until_gone()
    with pytest.raises(TokenError):
        remote.client.caller()
    assert server.client(rotated.token).caller().team == remote.team.name
    assert acts(server, cup) == [("rotate-token", "")]


def test_a_disabled_team_is_shut_out_and_withdrawn_until_enabled(server, connect):
    remote, cup = connect(server), unique("cup")
    server.organiser.create_tournament(cup)
    remote.client.enter(cup, "bot")
    server.organiser.disable_team(remote.team.name, "unpaid")

    remote.wait_until_gone()
    with pytest.raises(NotAllowedError, match="disabled"):
        remote.client.enter(cup, "bot")
    with pytest.raises(RefusedError, match="is disabled"):
        server.organiser.enter(cup, remote.name)
    assert acts(server, cup) == [("disable-team", "unpaid"), ("withdraw", "its team was disabled")]

    server.organiser.enable_team(remote.team.name)
    assert remote.client.enter(cup, "bot").entrants == 1


def test_a_challenge_is_played_unrated_and_listed_apart(server, connect):
    remote = connect(server)
    practice = remote.client.challenge("bot", "house/greedy", boards=1)

    assert len(server.matches(practice.name)) == 2
    assert server.organiser.rating_history(remote.name) == []
    assert remote.name not in [rating.bot for rating in server.organiser.ratings("automatic")]
    assert practice.name in [each.name for each in server.organiser.tournaments(practice=True)]
    assert practice.name not in [each.name for each in server.organiser.tournaments()]
