"""Session credentials, each of which stands for a token for a while. A restart ends them all."""

import secrets
from collections import defaultdict, deque
from datetime import datetime, timedelta
from typing import NamedTuple

from arena.errors import TokenError
from arena.values import SessionCredential
from arena_server.store.models import utc_now
from arena_server.store.teams import token_hash

_PREFIX = "session_"
_SESSIONS_PER_TOKEN = 100


class SessionEndedError(TokenError):
    """Every session ends, so this is not counted as a wrong token."""

    def __init__(self) -> None:
        super().__init__("this session has ended. Sign in again.")


class _OpenSession(NamedTuple):
    token_hash: str
    expires_at: datetime


def is_session(credential: str) -> bool:
    return credential.startswith(_PREFIX)


class SessionRegistry:
    def __init__(self) -> None:
        self._open: dict[str, _OpenSession] = {}
        self._by_token = defaultdict[str, deque[str]](deque)

    def begin(self, token: str, lasting_s: float) -> SessionCredential:
        """A token that has too many sessions loses its oldest."""
        credential = _PREFIX + secrets.token_hex(24)
        session = _OpenSession(token_hash(token), utc_now() + timedelta(seconds=lasting_s))
        self._open[token_hash(credential)] = session
        siblings = self._by_token[session.token_hash]
        siblings.append(token_hash(credential))
        if len(siblings) > _SESSIONS_PER_TOKEN:
            self._open.pop(siblings.popleft(), None)
        return SessionCredential(credential, session.expires_at)

    def end(self, credential: str) -> None:
        self._open.pop(token_hash(credential), None)

    def token_hash_of(self, credential: str) -> str:
        """The hash of the token that began a session. That token may have been replaced since."""
        session = self._open.get(token_hash(credential))
        if session is None or session.expires_at <= utc_now():
            raise SessionEndedError
        return session.token_hash
