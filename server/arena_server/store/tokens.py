"""Who holds which token. It is all in memory, so that checking a call costs no query."""

from pathlib import Path

from arena.errors import InvalidError, NotAllowedError, TokenError
from arena.files import TOKEN_BYTES, read_bytes, replacing
from arena.values import Assistant, Caller, Role, Team
from arena_core.base.names import ORGANISER_TEAM
from arena_server.store.models import AssistantRow, TeamRow
from arena_server.store.privacy import SPECTATOR
from arena_server.store.sessions import SessionEndedError, SessionRegistry, is_session
from arena_server.store.teams import new_token, token_hash

_SHORTEST_TOKEN = 16


class TokenRegistry:
    def __init__(self, data: Path, teams: list[TeamRow], assistants: list[AssistantRow]) -> None:
        self._callers = {
            token_hash(_token_in(data / "organiser.token")): Caller(Role.ORGANISER, ORGANISER_TEAM),
            token_hash(_token_in(data / "worker.token")): Caller(Role.WORKER),
        }
        self._hashes = {team.name: team.token_hash for team in teams if team.token_hash}
        self._callers |= {hashed: Caller(Role.TEAM, name) for name, hashed in self._hashes.items()}
        self._callers |= {a.token_hash: _assistant(a.name) for a in assistants if a.token_hash}
        self._disabled = {team.name for team in teams if team.disabled}
        self.sessions = SessionRegistry()

    def caller(self, token: str) -> Caller:
        if not token:
            return SPECTATOR
        if is_session(token):
            if (caller := self._callers.get(self.sessions.token_hash_of(token))) is None:
                raise SessionEndedError
        elif (caller := self._callers.get(token_hash(token))) is None:
            raise TokenError(
                "this server doesn't know that token. Check ARENA_TOKEN or run arena login; "
                "the organiser can issue a new one."
            )
        if caller.team in self._disabled:
            raise disabled_error(caller.team)
        return caller

    def update(self, team: Team) -> None:
        """Follows a change that has been stored."""
        if team.token is not None:
            self._callers.pop(self._hashes.get(team.name, ""), None)
            self._hashes[team.name] = token_hash(team.token)
            self._callers[self._hashes[team.name]] = Caller(Role.TEAM, team.name)
        if team.disabled:
            self._disabled.add(team.name)
        else:
            self._disabled.discard(team.name)

    def rename_team(self, old: str, new: str) -> None:
        if hashed := self._hashes.pop(old, None):
            self._hashes[new], self._callers[hashed] = hashed, Caller(Role.TEAM, new)
        self._disabled = {new if each == old else each for each in self._disabled}

    def remove_team(self, name: str) -> None:
        self._callers.pop(self._hashes.pop(name, ""), None)
        self._disabled.discard(name)

    def update_assistant(self, assistant: Assistant) -> None:
        """Follows an addition or a revocation that has been stored."""
        caller = _assistant(assistant.name)
        self._callers = {hashed: each for hashed, each in self._callers.items() if each != caller}
        if assistant.token is not None:
            self._callers[token_hash(assistant.token)] = caller


def disabled_error(team: str) -> NotAllowedError:
    return NotAllowedError(f"the organiser has disabled {team}.")


def _assistant(name: str) -> Caller:
    return Caller(Role.ASSISTANT, assistant=name)


def _token_in(path: Path) -> str:
    if not path.exists():
        with replacing(path, private=True) as file:
            file.write(f"{new_token()}\n".encode())
    token = read_bytes(path, TOKEN_BYTES).decode("utf-8-sig", errors="replace").strip()
    if len(token) < _SHORTEST_TOKEN or not token.isascii():
        raise InvalidError(f"{path} holds no usable token. Delete it to have a new one made.")
    return token
