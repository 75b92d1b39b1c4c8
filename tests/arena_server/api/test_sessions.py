"""A session stands for a token, until it expires or that token goes."""

from datetime import UTC, datetime, timedelta

import pytest

import arena
from arena.endpoint import Endpoint
from arena_server.store.sessions import SessionRegistry


def signed_in(server, token):
    return server.client(server.client(token).sign_in().credential)


def test_session_acts_as_its_token_until_it_signs_out(server):
    team = server.add_team()
    session = server.client(team.token).sign_in()
    assert timedelta(hours=11) < session.expires_at - datetime.now(UTC) <= timedelta(hours=12)
    assert session.credential not in repr(session)
    first, second = server.client(session.credential), signed_in(server, team.token)
    assert first.caller() == arena.Caller(arena.Role.TEAM, team.name)
    with pytest.raises(arena.NotAllowedError):
        first.status()
    first.sign_out()
    with pytest.raises(arena.TokenError, match="session has ended"):
        first.caller()
    assert second.caller().team == team.name


def test_session_ends_with_its_token_and_is_shut_out_with_its_team(server):
    team = server.add_team()
    client = signed_in(server, team.token)
    server.organiser.disable_team(team.name)
    with pytest.raises(arena.NotAllowedError, match="disabled"):
        client.caller()
    server.organiser.enable_team(team.name)
    server.organiser.rotate_token(team.name)
    with pytest.raises(arena.TokenError, match="session has ended"):
        client.caller()


def test_session_gets_nothing_that_would_outlast_it(server):
    client, team = signed_in(server, server.organiser_token), server.add_team()
    assert client.status().workers
    for act in (
        client.sign_in,
        lambda: client.rotate_token(team.name),
        lambda: client.add_team("x"),
    ):
        with pytest.raises(arena.NotAllowedError, match="not a session"):
            act()


def test_sessions_expire_and_one_token_has_only_so_many():
    sessions = SessionRegistry()
    expired, other = sessions.begin("a", 0), sessions.begin("a", 60)
    oldest, *kept = [sessions.begin("b", 60) for _ in range(101)]
    assert len({sessions.token_hash_of(each.credential) for each in [other, *kept]}) == 2
    for ended in (expired, oldest):
        with pytest.raises(arena.TokenError):
            sessions.token_hash_of(ended.credential)


def test_client_given_an_endpoint_looks_for_no_other_token(server, monkeypatch):
    monkeypatch.setenv("ARENA_DATA", str(server.data))
    monkeypatch.setenv("ARENA_TOKEN", server.organiser_token)
    with arena.Client(Endpoint(server.address)) as client:
        assert client.caller().role is arena.Role.SPECTATOR
