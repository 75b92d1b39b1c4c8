"""Turns plain functions into gRPC methods: who may call, and what an error becomes."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable, Collection
from contextlib import AbstractContextManager, aclosing, asynccontextmanager, nullcontext, suppress
from dataclasses import dataclass
from typing import Any, TypeAlias, TypeVar

import grpc
from google.protobuf.descriptor import MethodDescriptor, ServiceDescriptor
from google.protobuf.message import DecodeError, Message
from google.protobuf.message_factory import GetMessageClass

from arena.errors import (
    FROM_ARENA,
    ArenaError,
    InvalidError,
    LimitError,
    NotAllowedError,
    TokenError,
    TooSlowError,
)
from arena.values import Caller, Role
from arena_core.base.names import actor_of
from arena_core.base.tasks import ignore_failure
from arena_server.api.throttle import Throttle
from arena_server.results.reader import Reader, ViewerReader
from arena_server.services import Services
from arena_server.store.sessions import SessionEndedError, is_session

F = TypeVar("F", bound=Callable[..., Any])
M = TypeVar("M", bound=Message)
Context: TypeAlias = "grpc.aio.ServicerContext[bytes, bytes]"

ANYONE = frozenset(Role)
ORGANISER = frozenset({Role.ORGANISER})
STAFF = ORGANISER | {Role.ASSISTANT}
TEAMS = STAFF | {Role.TEAM}
OWNERS = ORGANISER | {Role.TEAM}
"""For calls that change a team's work or play in its name, which an assistant may not."""

_TRUSTED = STAFF | {Role.WORKER}
_WHOSE = {
    Role.TEAM: "a team's",
    Role.ORGANISER: "the organiser's",
    Role.ASSISTANT: "an assistant's",
    Role.WORKER: "a worker's",
}
_READING = ("Get", "List", "Watch", "Check")
_REFUSAL_S = 1
_LONGEST_ERROR = 900  # it travels as metadata, which is limited to 8 KiB once escaped
# Each gives what would outlast a session: a token, another session, or a bot's stream.
_NEED_A_TOKEN = ("SignIn", "CreateTeam", "ImportTeams", "RotateToken", "CreateAssistant", "Play")

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Call:
    """One call, from somebody who may make it."""

    services: Services
    caller: Caller
    context: Context
    throttle: Throttle
    client: str | None
    """Whose limits it counts against. None if it is exempt."""

    @property
    def by(self) -> str:
        """Who the call's acts are recorded as by."""
        return actor_of(self.caller)

    @property
    def reader(self) -> Reader:
        """Callers of one role share one, so that spectators can't keep a team waiting."""
        return ViewerReader(self.services.readers[self.caller.role], self.caller)

    def slot(self, *, stream: bool) -> AbstractContextManager[None]:
        """Counts against the client's limit of open calls or streams. Raises LimitError."""
        return self.throttle.call(self.client, stream=stream) if self.client else nullcontext()

    def count(self) -> None:
        """Counts a message of a stream as one more call. Raises LimitError."""
        if self.client:
            self.throttle.count(self.client)

    async def read(self) -> bytes | None:
        """The client's next message, within `patience_s`; None after its last."""
        patience_s = self.services.limits.patience_s
        # Not `wait_for`: cancelling a read would end the call before it is told why.
        reading = asyncio.ensure_future(self.context.read())
        reading.add_done_callback(ignore_failure)
        try:
            await asyncio.wait([reading], timeout=patience_s)
        except asyncio.CancelledError:
            reading.cancel()
            raise
        if not reading.done():
            raise TooSlowError(f"nothing came for {patience_s:g} s, the limit patience_s.")
        data = reading.result()
        return data if isinstance(data, bytes) else None

    async def write(self, response: Message) -> None:
        """Sends a response. The client has `patience_s` to read enough for it to fit."""
        patience_s = self.services.limits.patience_s
        try:
            async with asyncio.timeout(patience_s):
                await self.context.write(response.SerializeToString())
        except TimeoutError:
            raise TooSlowError(
                f"nothing was read for {patience_s:g} s, the limit patience_s."
            ) from None


class Service:
    """Collects the functions of one proto service. `get_team` serves the method GetTeam.

    A function takes the `Call` and the request, and returns or yields responses. One whose client
    streams takes only the `Call`, and reads and writes bytes through its context.
    """

    def __init__(self, descriptor: ServiceDescriptor) -> None:
        self.name: str = descriptor.full_name
        self._descriptor = descriptor
        self._functions: dict[str, tuple[Callable[..., Any], Collection[Role]]] = {}

    def open_to(self, roles: Collection[Role]) -> Callable[[F], F]:
        def register(function: F) -> F:
            self._functions[function.__name__.title().replace("_", "")] = function, roles
            return function

        return register

    def handler(self, services: Services, throttle: Throttle) -> grpc.GenericRpcHandler:
        declared = self._descriptor.methods_by_name
        methods = {
            name: _Method(services, throttle, declared[name], function, roles).handler()
            for name, (function, roles) in self._functions.items()
        }
        return grpc.method_handlers_generic_handler(self.name, methods)


def parsed(kind: type[M], data: bytes) -> M:
    try:
        return kind.FromString(data)
    except DecodeError:
        raise InvalidError(f"that was not a {kind.DESCRIPTOR.full_name} message.") from None


def identify(services: Services, context: Context) -> Caller:
    return services.tokens.caller(credential_of(context))


def credential_of(context: Context) -> str:
    """The token or session credential that a call carries. A spectator's is empty."""
    for key, value in context.invocation_metadata() or ():
        if key == "authorization":
            scheme, _, token = str(value).strip().partition(" ")
            if scheme.lower() != "bearer":
                raise TokenError('send the token as "authorization: Bearer TOKEN".')
            return token.strip()
    return ""


@dataclass(frozen=True)
class _Method:
    services: Services
    throttle: Throttle
    descriptor: MethodDescriptor
    function: Callable[..., Any]
    roles: Collection[Role]

    def handler(self) -> "grpc.RpcMethodHandler[bytes, bytes]":
        if self.descriptor.client_streaming:
            return grpc.stream_stream_rpc_method_handler(self._client_stream)
        if self.descriptor.server_streaming:
            return grpc.unary_stream_rpc_method_handler(self._server_stream)
        return grpc.unary_unary_rpc_method_handler(self._unary)

    async def _unary(self, data: bytes, context: Context) -> bytes:
        async def answer(call: Call, slot: AbstractContextManager[None]) -> Message:
            with slot:
                response: Message = await self.function(call, self._request(call, data))
                return response

        async with self._refusing_errors(context):
            call = self._admit(context)
            # A client that hangs up must not cancel the steps that follow a committed change.
            answering = asyncio.ensure_future(answer(call, call.slot(stream=False)))
            answering.add_done_callback(ignore_failure)
            return (await asyncio.shield(answering)).SerializeToString()
        return b""

    async def _server_stream(self, data: bytes, context: Context) -> None:
        async with self._refusing_errors(context):
            call = self._admit(context)
            with call.slot(stream=True):
                async with aclosing(self.function(call, self._request(call, data))) as responses:
                    async for response in responses:
                        await call.write(response)

    async def _client_stream(self, _: object, context: Context) -> None:
        async with self._refusing_errors(context):
            call = self._admit(context)
            with call.slot(stream=True):
                await self.function(call)

    def _admit(self, context: Context) -> Call:
        try:
            caller = identify(self.services, context)
        except TokenError as error:
            if not isinstance(error, SessionEndedError):
                self.throttle.failed_login(_address(context))
            raise
        if self.descriptor.name in _NEED_A_TOKEN and is_session(credential_of(context)):
            raise NotAllowedError("this needs the token itself, not a session.")
        _check_role(caller, self.roles)
        if caller.role is Role.ASSISTANT and not self.descriptor.name.startswith(_READING):
            logger.info("%s called %s.", actor_of(caller), self.descriptor.name)
        return Call(self.services, caller, context, self.throttle, self._client(caller, context))

    @asynccontextmanager
    async def _refusing_errors(self, context: Context) -> AsyncIterator[None]:
        try:
            yield
        except ArenaError as error:
            await _refuse(context, error.status, str(error))
        except Exception as error:
            if isinstance(error, grpc.aio.BaseError) or context.cancelled() or context.done():
                return  # the client has gone, and writing to it failed
            logger.exception("%s failed unexpectedly.", self.descriptor.name)
            await _refuse(context, "INTERNAL", "the server failed; its log says why.")

    def _client(self, caller: Caller, context: Context) -> str | None:
        # Refusing these would cost as much as answering them. A refused health check would also
        # get the server restarted.
        if caller.role in _TRUSTED or self.descriptor.name in ("Check", "SignIn", "SignOut"):
            return None
        # A team's bots count apart, so that its runaway script can't keep them from reconnecting.
        apart = "/" if self.descriptor.name == "Play" else ""
        return (caller.team or f"@{_address(context)}") + apart

    def _request(self, call: Call, data: bytes) -> Message:
        most_kib = self.services.limits.request_kib
        if len(data) > most_kib * 1024 and call.client:
            raise LimitError(f"the request is over {most_kib} KiB, the limit request_kib.")
        return parsed(GetMessageClass(self.descriptor.input_type), data)


async def _refuse(context: Context, status: str, message: str) -> None:
    """Ends the call. A client that has stopped reading can't be told, and is cut off."""
    with suppress(TimeoutError, grpc.aio.InternalError):
        async with asyncio.timeout(_REFUSAL_S):
            await context.abort(grpc.StatusCode[status], message[:_LONGEST_ERROR], (FROM_ARENA,))


def _address(context: Context) -> str:
    return context.peer().rpartition(":")[0]


def _check_role(caller: Caller, roles: Collection[Role]) -> None:
    if caller.role in roles:
        return
    needed = [Role.TEAM] if Role.TEAM in roles else [role for role in _WHOSE if role in roles]
    token = f"{' or '.join(_WHOSE[role] for role in needed)} token"
    if caller.role is Role.SPECTATOR:
        raise TokenError(f"this needs {token}. Set ARENA_TOKEN, or run: arena login.")
    raise NotAllowedError(f"this needs {token}, and yours is {_WHOSE[caller.role]}.")
