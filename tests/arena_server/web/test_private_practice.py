"""Private practice is there for its two teams and the staff, and for nobody else."""

import itertools

import grpc
import pytest
from google.protobuf.message_factory import GetMessageClass

import arena
from arena_core.verify.log import verify_log
from scopone import Rules
from tests.arena_server.web.visiting import Visitor, events
from tests.support.access import ALLOWED, PUBLIC_PAGES
from tests.support.calls import METHODS
from tests.support.raw import RawBot

# These carry a bot's moves or files, or answer differently each time.
UNCOMPARED = ("Play", "SubmitBot", "SignIn", "Challenge", "/metrics")
FIELDS = {"tournament": "practice-1", "round": 1, "bot": "a/bot", "match_id": "1-1-0-0-0-1"}
PARTS = FIELDS | {"team": "a", "bot": "bot", "pairing": 0, "match": FIELDS["match_id"]}


def answers_to_calls(server, token):
    """Each call that a team may make, with each mix of its fields set and unset."""
    metadata, answers = [("authorization", f"Bearer {token}")], {}
    with grpc.insecure_channel(server.address, [("grpc.enable_http_proxy", 0)]) as channel:
        for name, method in METHODS.items():
            if name in UNCOMPARED or "team" not in ALLOWED.get(name, ()):
                continue
            ask = channel.unary_stream(f"/{method.containing_service.full_name}/{name}")
            known = (FIELDS | {"practice": True}).items()
            fitting = [each for each in known if each[0] in method.input_type.fields_by_name]
            for size in range(len(fitting) + 1):
                for fields in itertools.combinations(fitting, size):
                    request = GetMessageClass(method.input_type)(**dict(fields))
                    try:
                        said = list(ask(request.SerializeToString(), metadata=metadata, timeout=30))
                    except grpc.RpcError as error:
                        said = error.code(), error.details()
                    answers[name, fields] = said
    return answers


def answers_to_requests(server):
    paths = [r.format(**PARTS, file="", path="") for r in PUBLIC_PAGES if r not in UNCOMPARED]
    paths += ["/tournaments?show=practice", "/api/v1/tournaments?show=practice"]
    answers = {}
    for path in paths:
        # The sign-in form has a new CSRF token each time.
        if path != "/login":
            with Visitor(server).opened(path) as response:
                is_stream = path.endswith("/events") and response.status == 200
                said = next(events(response)) if is_stream else response.read()
                answers[path] = response.status, said
    return answers


def test_nothing_changes_for_others_and_its_teams_see_it_all(start_server, tmp_path):
    server = start_server("--limit", "calls_per_s=10000", web=True)
    a, b = (RawBot(server, server.add_team(name)) for name in "ab")
    rival = server.add_team("c").token

    def seen_by_others():
        metrics = Visitor(server).get("/metrics").text.splitlines()
        counted = [m for m in metrics if m.startswith(("arena_matches_total", "arena_faults"))]
        assert counted
        return answers_to_calls(server, rival) | answers_to_requests(server) | {"counts": counted}

    before, challenger = seen_by_others(), server.client(a.team.token)
    quick = Rules(target=1)
    practice = challenger.challenge("bot", b.name, 1, quick, private=True)
    assert (practice.name, practice.private) == ("practice-1", True)
    server.organiser.pause(practice.name)
    assert seen_by_others() == before

    server.organiser.resume(practice.name)
    a.play_on()
    b.play_on()
    challenger.wait(practice.name)
    assert seen_by_others() == before

    assistant = server.organiser.add_assistant("Anna").token
    for token in (a.team.token, b.team.token, assistant, server.organiser_token):
        client = server.client(token)
        assert [each.name for each in client.tournaments(practice=True)] == [practice.name]
        assert len(client.standings(practice.name)) == 2
        assert client.download_log(tmp_path / "log", match_id=FIELDS["match_id"]) == 1
        assert client.download_log(tmp_path / "log", bot=a.name) == 2
        assert verify_log(tmp_path / "log").matches == 2
    with pytest.raises(arena.InvalidError, match="is private practice"):
        server.organiser.create_tournament("final", qualify_from=practice.name, qualify_top=2)

    public = challenger.wait(challenger.challenge("bot", b.name, 1, quick).name)
    assert server.client().tournaments(practice=True) == [public]
    assert server.client().download_log(tmp_path / "log", bot=a.name) == 2


def test_the_organiser_can_make_all_practice_private(start_server):
    server = start_server("--private-practice")
    practice = server.organiser.challenge("house/random", "house/greedy", 1)
    assert practice.private
    with pytest.raises(arena.NotFoundError):
        server.client(server.add_team().token).tournament(practice.name)
