"""Listening sockets, with errors that name the flag to change."""

import errno
import os
import socket

from arena.errors import RefusedError
from arena_core.base.phrases import host_and_port


def bind(host: str, port: int, flag: str) -> socket.socket:
    try:
        family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        both = address[0] == "::" and socket.has_dualstack_ipv6()
        return socket.create_server((str(address[0]), port), family=family, dualstack_ipv6=both)
    except (socket.gaierror, UnicodeError) as error:
        cause = getattr(error, "strerror", error)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            fix = f"Choose another {flag}, or stop what is using it"
            raise RefusedError(f"port {port} on {host} is in use. {fix}.") from None
        cause = os.strerror(error.errno or 0)
    raise RefusedError(
        f"can't listen on {host_and_port(host, port)}: {cause}. Check --host and {flag}."
    )
