"""Assistants: their tokens, their reach, and the record of what they do."""

import hashlib

import pytest

import arena
from arena_core.verify.log import verify_log
from tests.support.raw import RawBot
from tests.support.server import unique
from tests.support.uploads import Uploader


@pytest.fixture
def assistant(server):
    return server.organiser.add_assistant(unique("Anna"))


def test_revoked_token_ends_and_the_name_can_have_a_new_one(server, assistant):
    organiser, own = server.organiser, server.client(assistant.token)
    assert own.caller() == arena.Caller(arena.Role.ASSISTANT, None, assistant.name)
    with pytest.raises(arena.AlreadyExistsError, match="arena assistant revoke"):
        organiser.add_assistant(assistant.name.upper())

    signed_in = server.client(own.sign_in().credential)
    assert signed_in.caller() == own.caller()

    revoked = organiser.revoke_assistant(assistant.name.lower())
    assert revoked.revoked_at >= assistant.added_at
    assert organiser.revoke_assistant(assistant.name) == revoked
    assert revoked in organiser.assistants()

    again = organiser.add_assistant(assistant.name)
    assert server.client(again.token).caller().assistant == assistant.name
    for ended in (own, signed_in):
        with pytest.raises(arena.TokenError):
            ended.caller()
    assert not any(each.token for each in organiser.assistants())


def test_bad_names_are_refused(server, assistant):
    with pytest.raises(arena.InvalidError, match="an assistant needs a name"):
        server.organiser.add_assistant(" ")
    with pytest.raises(arena.NotFoundError, match="Did you mean"):
        server.organiser.revoke_assistant(assistant.name + "x")


def test_refusal_says_whose_token_is_needed(server, assistant):
    with pytest.raises(arena.NotAllowedError, match="organiser's token, and yours is an assist"):
        server.client(assistant.token).add_assistant("Bice")
    with pytest.raises(arena.NotAllowedError, match="the organiser's or an assistant's token"):
        server.client(server.add_team().token).status()


def test_acts_name_the_assistant_and_the_log_verifies(server, assistant, tmp_path):
    own, name, by = server.client(assistant.token), unique("cup"), f"assistant @{assistant.name}"
    bot = RawBot(server)
    own.create_tournament(name, invite=[server.add_team().name], rounds=3, boards=1, move_ms=60_000)
    own.invite(name, bot.team.name)
    own.enter(name, bot.name, "house/random")
    own.start(name)
    bot.next_turn()
    assert own.pause(name, "lunch").reason == f"paused by {by}: lunch"
    own.enter(name, "house/greedy")
    own.withdraw(name, "house/greedy")
    own.replay_round(name)
    own.resume(name)
    own.disqualify(name, "house/greedy")
    own.cancel(name)

    kinds = "invite invite pause late-entry withdraw replay resume disqualify cancel"
    assert [(act.kind, act.by) for act in own.details(name).acts] == [
        (k, by) for k in kinds.split()
    ]
    assert f"{by} called StartTournament." in server.log()
    own.download_log(tmp_path / "log.jsonl", name)
    verify_log(tmp_path / "log.jsonl")


def test_assistant_reads_a_teams_work_also_after_a_restart(start_server, tmp_path):
    server = start_server("--sandbox", "process")
    kept, revoked = (server.organiser.add_assistant(name) for name in ("Anna", "Bice"))
    server.organiser.revoke_assistant("Bice")
    team = Uploader(server)
    version = team.submit(wait=False)
    server.stop()
    server.start()

    own = server.client(kept.token)
    assert [each.sha256 for each in own.versions(team.bot)] == [version.sha256]
    own.download_version(str(version), tmp_path / "bundle")
    assert hashlib.sha256((tmp_path / "bundle").read_bytes()).hexdigest() == version.sha256
    with pytest.raises(arena.TokenError):
        server.client(revoked.token).versions(team.bot)
