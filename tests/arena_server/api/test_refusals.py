"""A refusal that can't be delivered ends its call quietly."""

import asyncio
from types import SimpleNamespace
from unittest.mock import AsyncMock, Mock

import grpc
import pytest

from arena.errors import TokenError
from arena_server.api import play


@pytest.mark.parametrize("failure", [grpc.aio.InternalError, TimeoutError])
def test_client_with_a_wrong_token_hangs_up_or_stops_reading(failure):
    services = Mock(**{"tokens.caller.side_effect": TokenError("this token is not known.")})
    context = Mock(invocation_metadata=tuple, peer=lambda: "ipv4:127.0.0.1:1", abort=AsyncMock())
    context.abort.side_effect = failure
    details = SimpleNamespace(method=f"/{play.service.name}/Play")
    handler = play.service.handler(services, Mock()).service(details)
    asyncio.run(handler.stream_stream(None, context))
    assert context.abort.await_args.args[0] is grpc.StatusCode.UNAUTHENTICATED
