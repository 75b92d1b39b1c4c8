"""The site's addresses, which work whatever a name holds, and what is read back from them."""

import hashlib
import re
from urllib.parse import quote

from starlette.requests import Request

from arena.errors import InvalidError, NotFoundError
from arena.values import Pairing, Pool, Tie, Version
from arena_core.base.names import quoted
from arena_server.store.paging import PageRequest
from arena_server.store.ratings import pool_key

API = "/api/v1"
_NUMBER = re.compile("[0-9]{1,9}")


def tournament(name: str) -> str:
    return f"/tournaments/{_segment(name)}"


def round(name: str, number: int) -> str:
    return f"{tournament(name)}/rounds/{number}"


def pairing(name: str, of: Pairing | Tie) -> str:
    return f"{round(name, of.round)}/pairings/{of.pairing}"


def bot(name: str) -> str:
    """All the versions of a bot share a page."""
    team, _, own = name.partition("@")[0].partition("/")
    return f"/bots/{_segment(team)}/{_segment(own)}"


def version(of: Version) -> str:
    return f"{bot(of.bot)}/versions/{of.number}"


def manual(page: str) -> str:
    return f"/manual/docs/{page}.md"


def pool_id(pool: Pool) -> str:
    return hashlib.sha256(pool_key(pool).encode()).hexdigest()[:8]


def path_name(request: Request, key: str) -> str:
    return str(request.path_params[key]).removeprefix("@")


def path_bot(request: Request) -> str:
    return f"{path_name(request, 'team')}/{path_name(request, 'bot').partition('@')[0]}"


def is_number(text: str) -> bool:
    return bool(_NUMBER.fullmatch(text))


def path_number(request: Request, key: str) -> int:
    text = request.path_params[key]
    if not is_number(text):
        raise NotFoundError(f"there is no {key} {quoted(text)}: it should be a number.")
    return int(text)


def query_number(request: Request, key: str, default: int = 1) -> int:
    text = request.query_params.get(key, str(default))
    if not is_number(text) or int(text) == 0:
        raise InvalidError(f"{key} must be a whole number from 1, not {quoted(text)}.")
    return int(text)


def query_flag(request: Request, key: str) -> bool:
    text = request.query_params.get(key, "false")
    if text.lower() not in ("true", "false"):
        raise InvalidError(f"{key} must be true or false, not {quoted(text)}.")
    return text.lower() == "true"


def paging(request: Request, size: int, key: str = "page") -> PageRequest:
    return PageRequest(query_number(request, key), size)


def _segment(name: str) -> str:
    # Browsers resolve "." and ".." even when they are escaped. No name holds an "@".
    return f"@{name}" if name in (".", "..") else quote(name, safe="")
