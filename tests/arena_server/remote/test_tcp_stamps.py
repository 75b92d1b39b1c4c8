import socket
import time

import pytest

from arena_server.remote.tcp_stamps import TcpStamps


def test_kernel_says_when_unread_data_arrived():
    with (
        socket.create_server(("127.0.0.1", 0)) as listener,
        socket.create_connection(listener.getsockname()) as bot,
    ):
        accepted, (host, port) = listener.accept()
        with accepted:
            stamps = TcpStamps(f"ipv4:{host}:{port}")
            time.sleep(0.05)
            sent_s = time.monotonic()
            bot.send(b"reply")
            time.sleep(0.2)
            assert sent_s - 0.002 <= stamps.last_received_s() < time.monotonic() - 0.15
        assert stamps.last_received_s() is None


@pytest.mark.parametrize("peer", ["ipv4:127.0.0.1:1", "ipv6:%5B::1%5D:1"])
def test_connection_that_has_gone_has_no_stamps(peer):
    assert TcpStamps(peer).last_received_s() is None
