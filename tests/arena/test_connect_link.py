"""Orders of events that a real server can't be made to produce on demand."""

import threading
from concurrent.futures import ThreadPoolExecutor
from queue import Queue

import grpc
import pytest

import arena
from arena.v1 import play_pb2, play_pb2_grpc
from arena_server.remote.wire import WireEncoder
from scopone import Clock, Deal, Rules

WELCOME = play_pb2.PlayResponse(messages=[{"welcome": {"bot": "a/x"}}])


def turn(turn_id, move_ms=1000):
    view = Deal.shuffled(1, 0, Rules()).view(0)
    encoded = WireEncoder("m", 0).turn(turn_id, Clock(move_ms, 0), view)
    return play_pb2.PlayResponse.FromString(encoded)


def replies(requests):
    for frame in requests:
        yield from (message.reply for message in frame.messages if message.HasField("reply"))


@pytest.fixture
def connect_to():
    """Connects a bot to a server that runs one script for each connection, and then replaces it."""

    def connect_to(scripts, bot, **options):
        class Scripted(play_pb2_grpc.PlayServiceServicer):
            def Play(self, requests, context):
                if not scripts:
                    context.abort(grpc.StatusCode.ABORTED, "the scripts have ended.")
                yield from scripts.pop(0)(replies(requests), context)

        port = server.add_insecure_port("127.0.0.1:0")
        play_pb2_grpc.add_PlayServiceServicer_to_server(Scripted(), server)
        server.start()
        arena.connect(bot, name="x", server=f"127.0.0.1:{port}", token="t", tls=False, **options)

    server = grpc.server(ThreadPoolExecutor(2))
    yield connect_to
    server.stop(0).wait()


def test_work_from_a_lost_connection_is_finished_first_and_never_sent_on_the_next(connect_to):
    thinking, resent, calls, heard = threading.Event(), threading.Event(), [], []

    class Bot:
        def play(self, view):
            calls.append("start")
            if old := view.clock.move_ms == 1:
                thinking.set()
                resent.wait(10)
            calls.append("end")
            return list(view.hand)[0 if old else -1]

    def breaks(replies, context):
        yield WELCOME
        yield turn(7, move_ms=1)
        thinking.wait(10)
        context.abort(grpc.StatusCode.UNAVAILABLE, "stopping.")

    def reuses_the_id(replies, context):
        yield WELCOME
        yield turn(7)
        yield play_pb2.PlayResponse(messages=[{"fault": {"detail": "marker"}}])
        heard.append(next(replies))

    def on_status(line):
        if "marker" in line:
            resent.set()

    with pytest.raises(arena.ReplacedError):
        connect_to([breaks, reuses_the_id], Bot, capacity=4, on_status=on_status)
    assert [(reply.id, reply.card) for reply in heard] == [
        (7, turn(7).messages[0].turn.view.hand[-1])
    ]
    assert calls == ["start", "end", "start", "end"]


@pytest.mark.parametrize("batch", [False, True])
def test_a_bot_that_works_alone_runs_on_the_calling_thread_and_ctrl_c_ends_it(connect_to, batch):
    threads, hung_up = [], Queue()

    def play(view):
        threads.append(threading.current_thread())
        raise KeyboardInterrupt

    def script(replies, context):
        context.add_callback(lambda: hung_up.put(True))
        yield WELCOME
        yield play_pb2.PlayResponse(messages=[{}])  # A kind of message from a later version.
        yield turn(1)
        next(replies, None)

    connect_to([script], play, batch=batch)
    assert threads == [threading.current_thread()]
    assert hung_up.get(timeout=10)


def test_a_server_that_never_welcomes_is_given_up_on(connect_to, monkeypatch):
    monkeypatch.setattr("arena.link.WELCOME_S", 0.2)
    with pytest.raises(arena.UnavailableError, match="didn't answer"):
        connect_to([lambda replies, context: replies], lambda view: None)
