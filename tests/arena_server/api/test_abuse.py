"""One team misbehaves, while a tournament beside it keeps its clocks."""

import itertools
import os
import queue
import socket
import time
from contextlib import ExitStack, suppress

import grpc
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection_pb2, reflection_pb2_grpc

import arena
from arena.v1 import bots_pb2, bots_pb2_grpc, results_pb2, results_pb2_grpc
from arena.v1 import tournaments_pb2 as events_pb2
from arena.v1 import tournaments_pb2_grpc as events_grpc
from scopone import Rules
from tests.support.calls import call
from tests.support.raw import RawBot
from tests.support.server import Server, unique, wait_until
from tests.support.uploads import FIRST, LAST, Uploader

LIMITS = {
    "streams": 4,
    "calls_per_s": 20,
    "failed_logins": 5,
    "patience_s": 1,
    "uploads_at_once": 2,
    "uploads_per_day": 2,
    "stored_mb": 1,
    "practice_output_mb": 1,
    "connections": 50,
}
EXHAUSTED = grpc.StatusCode.RESOURCE_EXHAUSTED


@pytest.fixture(scope="module")
def strict(tmp_path_factory):
    flags = [f"--limit={name}={value}" for name, value in LIMITS.items()]
    server = Server(tmp_path_factory.mktemp("strict") / "data", "--sandbox=process", *flags)
    server.bystander = RawBot(server, script=lambda bot, turn: time.sleep(0.01) or bot.answer(turn))
    clocks = {"move_ms": 1000, "bank_ms": 0}
    server.cup = server.begin(server.bystander.name, "house/random", boards=100, **clocks)
    yield server
    server.close()


@pytest.fixture(autouse=True)
def _bystander_plays_on_without_a_fault(strict):
    yield
    turns = len(strict.bystander.heard)
    wait_until(lambda: len(strict.bystander.heard) > turns)
    assert not strict.bystander.all("fault")
    assert not strict.bystander.ended.is_set()


def test_streams_are_limited_for_each_team_and_its_bots_count_apart(strict):
    team = strict.add_team()
    endpoint, request = strict.client(team.token).endpoint, events_pb2.WatchTournamentRequest
    with endpoint.channel() as channel:

        def watch():
            method = events_grpc.TournamentServiceStub(channel).WatchTournament
            next(stream := method(request(tournament=strict.cup), metadata=endpoint.metadata))
            return stream

        streams = [watch() for _ in range(4)]
        with pytest.raises(grpc.RpcError, match="the limit streams"):
            watch()
        bots = [RawBot(strict, team, f"bot{number}") for number in range(5)]
        assert bots[4].ended.wait(20)
        assert [bot.status and bot.status[0] for bot in bots] == [None] * 4 + [EXHAUSTED]
        assert all(stream.is_active() for stream in streams)
    assert next(strict.client(strict.add_team().token).watch(strict.cup))


def test_flood_of_calls_is_refused_and_costs_nobody_else(strict):
    team = strict.add_team()
    client = strict.client(team.token)
    with pytest.raises(arena.LimitError, match="calls_per_s"):
        for _ in range(5000):
            client.standings(strict.cup)
    assert RawBot(strict, team).all("welcome")
    assert strict.client(strict.add_team().token).standings(strict.cup)


def test_flood_of_wrong_tokens_is_refused_and_right_ones_still_work(strict):
    codes = [call(strict, "GetCaller", "arena_wrong")[0] for _ in range(7)]
    assert codes[:5] == [grpc.StatusCode.UNAUTHENTICATED] * 5
    assert codes[-1] == EXHAUSTED
    assert strict.client(strict.add_team().token).caller().role == "team"


@pytest.mark.parametrize(
    ("method", "request_bytes", "code"),
    [
        ("EnterBots", b"\x12\x01x" * 30_000, "RESOURCE_EXHAUSTED"),
        ("EnterBots", b"\x7a\x80\x80\xc0\x02" + bytes(5 * 2**20), "RESOURCE_EXHAUSTED"),
        ("Play", b"\x7a\x80\x80\xc0\x02" + bytes(5 * 2**20), "RESOURCE_EXHAUSTED"),
        ("Play", b"\n\0" * 2**20, "RESOURCE_EXHAUSTED"),
        ("EnterBots", b"\x7b" * 20_000 + b"\x7c" * 20_000, "INVALID_ARGUMENT"),
        ("Play", b"\x7b" * 20_000 + b"\x7c" * 20_000, "INVALID_ARGUMENT"),
    ],
    ids=["large", "oversize", "oversize frame", "crowded frame", "nested", "nested frame"],
)
def test_oversize_or_deeply_nested_message_is_refused(strict, method, request_bytes, code):
    assert call(strict, method, strict.add_team().token, request_bytes)[0].name == code


def test_flood_of_replies_ends_only_the_flooders_stream(strict):
    bot = RawBot(strict)
    for _ in range(2000):
        bot.reply(1, card="7D")
    assert bot.ended.wait(20)
    assert bot.status[0] == EXHAUSTED


def test_client_that_never_reads_is_cut_off_and_its_streams_are_freed(strict):
    name = strict.begin("house/greedy", "house/random", boards=8, target=100)
    strict.organiser.wait(name)
    client = strict.client(strict.add_team().token)
    small_window = [("grpc.http2.bdp_probe", 0), ("grpc.http2.lookahead_bytes", 1024)]
    with grpc.insecure_channel(
        strict.address, [("grpc.enable_http_proxy", 0), *small_window]
    ) as ch:
        download = results_pb2_grpc.ResultServiceStub(ch).DownloadLog
        request = results_pb2.DownloadLogRequest(tournament=name)
        unread = [download(request, metadata=client.endpoint.metadata) for _ in range(4)]
        for stream in unread:
            next(stream)

        def has_room():
            try:
                return next(client.log(name))
            except arena.LimitError:
                return None

        assert not has_room()
        wait_until(has_room)
        with pytest.raises(grpc.RpcError):
            list(itertools.chain(*unread))


def test_uploads_that_never_finish_are_limited_and_given_up(strict):
    team = Uploader(strict)
    endpoint, stalled = team.client.endpoint, queue.Queue()
    with endpoint.channel() as channel:

        def stall():
            yield bots_pb2.SubmitBotRequest(bot=unique("bot"), size=100)
            stalled.get()

        submit = bots_pb2_grpc.BotServiceStub(channel).SubmitBot
        uploads = [submit.future(stall(), metadata=endpoint.metadata) for _ in range(3)]
        codes = sorted(upload.code().name for upload in uploads)
        for _ in uploads:
            stalled.put(None)
    assert codes == ["DEADLINE_EXCEEDED", "DEADLINE_EXCEEDED", "RESOURCE_EXHAUSTED"]


def test_stored_bytes_and_uploads_a_day_are_limited(strict):
    team = Uploader(strict)
    team.submit({"bot.py": FIRST, "weights": os.urandom(600_000)}, wait=False)
    with pytest.raises(arena.LimitError, match="stored_mb"):
        team.submit({"bot.py": FIRST, "weights": os.urandom(600_000)})
    team.submit(LAST)
    with pytest.raises(arena.LimitError, match="uploads_per_day"):
        team.submit(FIRST)


def test_upload_in_tiny_pieces_is_refused(strict):
    endpoint = strict.client(strict.add_team().token).endpoint
    crumbs = itertools.repeat(bots_pb2.SubmitBotRequest(bot="bot", size=100_000, data=b"x"))
    with endpoint.channel() as channel, pytest.raises(grpc.RpcError, match=r"calls_per_s.*KiB"):
        bots_pb2_grpc.BotServiceStub(channel).SubmitBot(crumbs, metadata=endpoint.metadata)


def test_what_a_build_leaves_counts_as_stored(strict):
    team = Uploader(strict)
    build = "head -c 1100000 /dev/zero > ballast"
    team.submit({"bot.py": FIRST, "bot.toml": f'runtime="python"\nrun="bot.py"\nbuild="{build}"'})
    with pytest.raises(arena.LimitError, match="stored_mb"):
        team.submit(LAST)


def test_only_the_latest_practice_output_is_kept_and_a_rival_cannot_push_it_out(strict):
    team, rival = Uploader(strict), Uploader(strict)
    team.submit(f"import os, sys\nprint(os.urandom(160_000).hex(), file=sys.stderr)\n{FIRST}")
    RawBot(strict, rival.team, script=RawBot.answer)

    def challenge(by, opponent):
        return by.client.wait(by.client.challenge("bot", opponent, 1, Rules(target=1)).name).name

    earlier, later = challenge(team, "house/random"), challenge(team, "house/random")
    unasked = challenge(rival, team.bot)
    # Of a challenge's four seats, each takes about 180 kB compressed: there is room for five.
    assert [len(team.output(name)) // 320_000 for name in (earlier, later, unasked)] == [1, 4, 4]


def test_health_and_reflection_streams_are_limited_like_any_other(strict):
    endpoint = strict.client(strict.add_team().token).endpoint
    with endpoint.channel() as channel:
        questions = itertools.repeat(reflection_pb2.ServerReflectionRequest(list_services=""))
        reflect = reflection_pb2_grpc.ServerReflectionStub(channel).ServerReflectionInfo
        watch = health_pb2_grpc.HealthStub(channel).Watch
        streams = []
        with pytest.raises(grpc.RpcError, match="the limit streams"):
            for _ in range(5):
                streams.append(watch(health_pb2.HealthCheckRequest(), metadata=endpoint.metadata))
                assert next(streams[-1]).status == health_pb2.HealthCheckResponse.SERVING
        other = strict.client(strict.add_team().token).endpoint.metadata
        with pytest.raises(grpc.RpcError, match="calls_per_s"):
            list(reflect(questions, metadata=other))
        check = health_pb2_grpc.HealthStub(channel).Check
        for _ in range(20):
            check(health_pb2.HealthCheckRequest(), metadata=other)


def test_connections_that_say_nothing_are_few_and_soon_closed(strict):
    def is_greeted(connection):
        with suppress(ConnectionError):
            return bool(connection.recv(4096))
        return False

    with ExitStack() as stack:
        silent = [
            stack.enter_context(socket.create_connection(("127.0.0.1", strict.port), timeout=20))
            for _ in range(LIMITS["connections"] + 1)
        ]
        assert {is_greeted(connection) for connection in silent} == {True, False}
        wait_until(lambda: not any(map(is_greeted, silent)))
    assert strict.client().standings(strict.cup)
