"""The base of `Client`: its channel, its stubs, and calls that raise `ArenaError`."""

import os
from collections.abc import Iterable, Iterator
from typing import Any, Final, Self, TypeVar

import grpc

from arena.endpoint import Endpoint, find_endpoint
from arena.messages import from_message, to_message
from arena.v1.assistants_pb2_grpc import AssistantServiceStub
from arena.v1.bots_pb2_grpc import BotServiceStub
from arena.v1.grading_pb2_grpc import GradingServiceStub
from arena.v1.housekeeping_pb2_grpc import HousekeepingServiceStub
from arena.v1.results_pb2_grpc import ResultServiceStub
from arena.v1.site_pb2_grpc import SiteServiceStub
from arena.v1.status_pb2_grpc import StatusServiceStub
from arena.v1.teams_pb2_grpc import TeamServiceStub
from arena.v1.tournaments_pb2_grpc import TournamentServiceStub

T = TypeVar("T")

RETRY_S: Final = 0.25


class Calls:
    def __init__(
        self,
        server: str | Endpoint | None = None,
        token: str | None = None,
        *,
        tls: bool | None = None,
        ca: str | os.PathLike[str] | None = None,
        timeout_s: float = 60,
    ) -> None:
        if not isinstance(server, Endpoint):
            server = find_endpoint(server, token, tls, ca)
        elif (token, tls, ca) != (None, None, None):
            raise TypeError("an Endpoint holds its own token, tls and ca")
        self.endpoint = server
        self._timeout_s = timeout_s
        self._channel = self.endpoint.channel()
        self._teams = TeamServiceStub(self._channel)
        self._assistants = AssistantServiceStub(self._channel)
        self._bots = BotServiceStub(self._channel)
        self._tournaments = TournamentServiceStub(self._channel)
        self._site = SiteServiceStub(self._channel)
        self._grading = GradingServiceStub(self._channel)
        self._status = StatusServiceStub(self._channel)
        self._housekeeping = HousekeepingServiceStub(self._channel)
        self._results = ResultServiceStub(self._channel)

    def close(self) -> None:
        self._channel.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _call(self, method: Any, request: Any, /, **fields: Any) -> Any:
        message = to_message(request, **fields)
        try:
            return method(message, metadata=self.endpoint.metadata, timeout=self._timeout_s)
        except grpc.RpcError as failure:
            raise self.endpoint.error(failure) from None

    def _stream(self, method: Any, request: Any, /, **fields: Any) -> Iterator[Any]:
        call = method(to_message(request, **fields), metadata=self.endpoint.metadata)
        try:
            yield from call
        except grpc.RpcError as failure:
            raise self.endpoint.error(failure) from None
        finally:
            call.cancel()


def each(kind: type[T], messages: Iterable[Any]) -> list[T]:
    return [from_message(kind, message) for message in messages]
