"""The SDK's errors.

Each message names the cause and, where there is one, the fix. `status` is the gRPC status code
that carries the error between server and client.
"""

from typing import ClassVar, Final

FROM_ARENA: Final = ("arena-error", "1")
"""The trailing metadata that tells an arena's error from one that gRPC itself reports."""


class ArenaError(Exception):
    """The base of every error that the SDK raises."""

    status: ClassVar[str] = "INTERNAL"


class InvalidError(ArenaError):
    """A name, setting or file makes no sense."""

    status = "INVALID_ARGUMENT"


class NotFoundError(ArenaError):
    """There is no such team, bot, tournament or match."""

    status = "NOT_FOUND"


class AlreadyExistsError(ArenaError):
    """The name is taken."""

    status = "ALREADY_EXISTS"


class TokenError(ArenaError):
    """The token is missing or wrong."""

    status = "UNAUTHENTICATED"


class NotAllowedError(ArenaError):
    """The token is good, but its holder may not do this."""

    status = "PERMISSION_DENIED"


class RefusedError(ArenaError):
    """This can't be done as things stand: entries have closed, say."""

    status = "FAILED_PRECONDITION"


class RejectedError(RefusedError):
    """An upload did not build, or failed its trial."""


class LimitError(ArenaError):
    """One of the organiser's limits would be passed."""

    status = "RESOURCE_EXHAUSTED"


class UnavailableError(ArenaError):
    """The server can't be reached, or can't serve just now. Trying again may work."""

    status = "UNAVAILABLE"


class TooSlowError(ArenaError):
    """An answer did not come in time."""

    status = "DEADLINE_EXCEEDED"


class ReplacedError(ArenaError):
    """A newer connection has taken this bot's name."""

    status = "ABORTED"


def error_for(status: str, message: str) -> ArenaError:
    """The error that a gRPC status code, by name, stands for."""
    kinds = {kind.status: kind for kind in ArenaError.__subclasses__()}
    return kinds.get(status, ArenaError)(message)
