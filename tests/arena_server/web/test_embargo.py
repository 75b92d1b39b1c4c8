"""Two arenas differ only in how a knockout under embargo went. No public answer may differ."""

import itertools
import re
import shutil
import threading

import grpc
from google.protobuf.message_factory import GetMessageClass

from arena_core.verify.log import verify_log
from arena_server.base.signing_key import signing_key_in
from arena_server.jobs import queries
from arena_server.tournaments import repairs, replays
from arena_server.web.app import ROUTES
from tests.arena_server.tournaments import embargoed
from tests.arena_server.tournaments.scripted_arena import ScriptedArena
from tests.arena_server.web.visiting import Document, Visitor, events
from tests.support.access import ALLOWED
from tests.support.calls import METHODS
from tests.support.server import unique, wait_until

PATHS = [path for routes in ROUTES for path in routes.handlers]
CALLS = [name for name in METHODS if "team" in ALLOWED.get(name, ())]
# A withdrawal has its time, a session is random, and the others carry moves or files.
UNCOMPARED = ("WithdrawBot", "SignIn", "Play", "SubmitBot", "DownloadVersion")
RANDOM_CSRF = re.compile(b'name="csrf" value="[^"]*"')
FIELDS = {
    "tournament": ["cup"],
    "round": [1, 2, 3],
    "pairing": [0, 1],
    "bot": ["a/x"],
    "bots": [["a/x"]],
    "version": ["a/x@1"],
    "match_id": ["1-1-0-0-0-1", "1-2-0-0-0-1", "1-2-0-1-0-1", "1-3-1-0-0-1"],
}
PARTS = FIELDS | {"team": "ad", "bot": "x", "match": FIELDS["match_id"], "file": ["play.proto"]}


def choices(values):
    return [dict(zip(values, each, strict=True)) for each in itertools.product(*values.values())]


def answers_to_calls(server, token):
    """Each call, with each mix of its fields set and unset."""
    metadata, answers = [("authorization", f"Bearer {token}")], {}
    with grpc.insecure_channel(server.address, [("grpc.enable_http_proxy", 0)]) as channel:
        for method in (METHODS[name] for name in CALLS if name not in UNCOMPARED):
            names = FIELDS.keys() & method.input_type.fields_by_name.keys()
            ask = channel.unary_stream(f"/{method.containing_service.full_name}/{method.name}")
            for fields in choices({name: [None, *FIELDS[name]] for name in sorted(names)}):
                request = GetMessageClass(method.input_type)(**fields).SerializeToString()
                responses = ask(request, metadata=metadata, timeout=60)
                try:
                    said = list(itertools.islice(responses, 1 if "Watch" in method.name else None))
                except grpc.RpcError as error:
                    said = error.code(), error.details()
                responses.cancel()
                answers[method.name, str(fields)] = said
    return answers


def answers_to_requests(server):
    visitor, answers = Visitor(server), {}
    for route in PATHS:
        for parts in choices({key: PARTS[key] for key in PARTS if f"{{{key}}}" in route}):
            with visitor.opened(
                path := route.replace(":path", "").format(**parts, path="")
            ) as response:
                if not path.endswith("/events") or response.status != 200:
                    answers[path] = response.status, RANDOM_CSRF.sub(b"", response.read())
                elif "/pairings/" not in path:  # a table with nothing to show sends no event
                    answers[path] = next(events(response))
    return answers


def two_outcomes(folder):
    """Data folders that agree up to the end of the first tie, and the token of the top seed."""
    (first := folder / "first").mkdir()
    signing_key_in(first)
    one = ScriptedArena(first)
    embargoed.begin(one)
    token = one(repairs.rotate_token, "a").token
    embargoed.play_round(one)
    one.engine.dispose()
    other = ScriptedArena(shutil.copytree(first, folder / "second"))
    embargoed.play_out(one, absent=())

    # The top seed goes out, the other semi-final is level, a job fails and the round is replayed.
    other.pair("cup")
    claim = other(queries.claim, other.waiting("cup")[0])
    other(queries.fail, claim.job_id, claim.attempt, "the worker was lost")
    other(replays.replay_round, "cup", "", other.limits)
    embargoed.play_round(other, absent=("a/x@1", "b/x@1", "c/x@1"))
    other.pair("cup")
    embargoed.play_out(other)
    for each in (one, other):
        each.engine.dispose()
    return (one.data, other.data), token


def test_every_public_answer_is_the_same_for_two_outcomes(tmp_path, start_server):
    folders, token = two_outcomes(tmp_path)
    flags = ["--public-address", "arena.example:50051", "--limit", "calls_per_s=10000"]
    servers = [start_server(*flags, data=data, web=True) for data in folders]

    def differences():
        one, other = (answers_to_calls(s, token) | answers_to_requests(s) for s in servers)
        assert one["/api/v1/tournaments/cup/bracket"][0] == one["/metrics"][0] == 200
        return [key for key in one if one[key] != other[key]]

    assert differences() == []

    # Each reveal leaves a log that verifies, and the first of the differing ties shows.
    played = []
    for _ in range(5):
        played.append([server.organiser.reveal("cup") for server in servers])
        servers[1].client().download_log(tmp_path / "log", "cup")
        assert verify_log(tmp_path / "log").matches
    assert [one == other for one, other in played[:2]] == [True, False]


def test_nothing_moves_while_it_is_played(populated_server):
    server, visitor, cup = populated_server, Visitor(populated_server), unique("cup")
    organiser, seen = server.organiser, []
    pace = {"fixed_pace": True, "move_ms": 10, "margin_ms": 0, "target": 1, "boards": 1}
    organiser.create_tournament(cup, format="knockout", embargo=True, **pace)
    organiser.enter(cup, "house/greedy", "house/random")
    watcher = threading.Thread(target=seen.extend, args=[server.client().watch(cup)], daemon=True)
    watcher.start()
    organiser.start(cup)
    wait_until(lambda: organiser.embargo(cup).round)
    with visitor.opened(f"/tournaments/{cup}/rounds/1/pairings/0/events") as table:
        for part in ("", "/rounds/1", "/crosstable", "/rounds/1/pairings/0"):
            text = Document(visitor.get(f"/tournaments/{cup}{part}").text).text
            assert "To be revealed" in text
            assert "Watch live" not in text
            assert "0–0" not in text.replace("0–0–0", "")
        metrics = visitor.get("/metrics").text
        wait_until(lambda: organiser.embargo(cup).ready)
        assert visitor.get("/metrics").text == metrics
        assert len([each for each in seen if each.round]) <= 1
        organiser.reveal(cup)
        assert [name for name, _ in events(table)] == ["end"]
    watcher.join(30)
    assert seen[-1].state == "finished"
