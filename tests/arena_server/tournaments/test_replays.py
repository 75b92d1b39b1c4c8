"""Replaying one pairing."""

import pytest

from arena.errors import NotFoundError
from arena_server.tournaments import replays
from tests.arena_server.tournaments.remotes import HOUSE, Gate
from tests.arena_server.tournaments.verifying import verified
from tests.support.server import wait_until


def test_one_pairing_gets_new_cards_and_the_other_plays_on(server, connect, tmp_path):
    client, gate = server.organiser, Gate()
    field = [connect(server, gate).name, connect(server).name, *HOUSE]
    cup = server.begin(*field, rounds=1, boards=1, target=1, move_ms=60_000)
    assert gate.reached.wait(30)
    [done] = wait_until(lambda: [p for p in client.pairings(cup) if p.state == "finished"])
    old = {line["seed"] for line in client.log(cup) if line["type"] == "match"}
    client.replay_pairing(cup, done.pairing, "a faulty host")
    gate.opened.set()
    client.wait(cup)
    header, *matches = client.log(cup)
    assert {each["pairing"] for each in header["discarded"]} == {done.pairing}
    assert len(matches) == 4
    assert not old & {match["seed"] for match in matches}

    client.replay_pairing(cup, 1 - done.pairing)  # after the finish, when the secrets are public
    assert client.wait(cup).state == "finished"
    assert verified(server, cup, tmp_path).matches == 4


def test_a_bye_is_no_pairing(scripted):
    scripted.begin("cup", "a/x", *HOUSE)
    with pytest.raises(NotFoundError, match="no pairing 1: its pairings are 0 to 0"):
        scripted(replays.replay_pairing, "cup", 1, "", scripted.limits)
