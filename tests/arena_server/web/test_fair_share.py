"""One client can't keep the others out, whether or not a proxy stands between."""

import asyncio
import socket
from contextlib import ExitStack, suppress
from http.client import IncompleteRead

import pytest

from arena_server.web.fair_share import PerAddressLimit, address_of
from tests.arena_server.web.visiting import Visitor, events
from tests.support.server import Server, wait_until

STREAMS, CONNECTIONS = 3, 303
EVENTS = "/tournaments/cup/events"
GREEDY, MODEST = "192.0.2.1", "192.0.2.2"
NO_PROXY = "127.0.0.2"


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    server = Server(
        tmp_path_factory.mktemp("small") / "data", f"--limit=web_streams={STREAMS}", web=True
    )
    server.organiser.create_tournament("cup")
    yield server
    server.close()
    assert "ERROR" not in server.log()


def watch(visitor, held):
    """Opens a stream, once those of earlier tests have been given up."""

    def opened():
        response = held.enter_context(visitor.opened(EVENTS))
        return response.status == 200 and response

    response = wait_until(opened)
    next(events(response))
    return response


def test_address_with_every_stream_gives_one_to_a_newcomer_and_cannot_take_it_back(small):
    greedy, modest = Visitor(small, behind=GREEDY), Visitor(small, behind=MODEST)
    with ExitStack() as held:
        *_, newest = [watch(greedy, held) for _ in range(STREAMS)]
        assert greedy.get(EVENTS, "HEAD").status == 503
        with modest.opened(EVENTS) as stream:
            next(events(stream))
            with pytest.raises((IncompleteRead, ConnectionError)):  # so no log looks whole
                newest.read()
            assert greedy.get(EVENTS, "HEAD").status == 503
            assert modest.get(EVENTS, "HEAD").status == 503


def test_only_a_proxy_is_believed_about_who_is_asking(small):
    with ExitStack() as held:
        for _ in range(STREAMS):
            watch(Visitor(small, behind=GREEDY, source=NO_PROXY), held)
        assert Visitor(small, behind=MODEST, source=NO_PROXY).get(EVENTS, "HEAD").status == 503


@pytest.mark.parametrize("proxied", [False, True])
def test_address_with_every_connection_gives_one_to_a_newcomer(small, proxied):
    port, source = ("127.0.0.1", small.web_port), ("127.0.0.1" if proxied else NO_PROXY, 0)
    asking = f"HEAD /static/icon.svg HTTP/1.1\r\nHost: arena\r\nX-Forwarded-For: {GREEDY}\r\n\r\n"
    with ExitStack() as held:
        for _ in range(CONNECTIONS + 1):
            last = held.enter_context(socket.create_connection(port, 30, source))
            if proxied:
                with suppress(ConnectionError):
                    last.sendall(asking.encode())
                    last.recv(4096)
                    last.sendall(b"H")  # or it would be closed for being idle
        assert Visitor(small, behind=MODEST).get("/").status == 200


def test_flood_waits_behind_itself_and_is_not_served_once_it_has_gone():
    async def flood():
        begun, go_on, gone = [], asyncio.Event(), False

        async def app(scope, receive, send):
            begun.append(scope["client"][0])
            if scope["client"][0] == GREEDY:
                await go_on.wait()

        async def receive():
            return {"type": "http.disconnect" if gone else "http.request"}

        def ask(address):
            return asyncio.create_task(
                site({"type": "http", "method": "GET", "client": (address, 0)}, receive, None)
            )

        site = PerAddressLimit(app)
        waiting = [ask(GREEDY) for _ in range(50)]
        await ask(MODEST)
        gone = True
        go_on.set()
        await asyncio.gather(*waiting)
        assert begun == [GREEDY] * 6 + [MODEST]

    asyncio.run(asyncio.wait_for(flood(), 30))


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("2001:db8::1", "2001:db8::ffff:2", True),
        ("2001:db8::1", "2001:db8:0:1::1", False),
        ("::ffff:192.0.2.1", "192.0.2.1", True),
        ("::ffff:192.0.2.1", "::ffff:192.0.2.2", False),
    ],
)
def test_addresses_of_one_machine_count_as_one(one, other, same):
    assert (address_of((one, 1)) == address_of((other, 2))) == same
