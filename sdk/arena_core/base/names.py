"""The names of teams, bots and tournaments."""

import unicodedata
from collections.abc import Iterable

from arena import spelling
from arena.errors import InvalidError
from arena.printable import UNPRINTABLE
from arena.values import BotKind, Caller

HOUSE_TEAM = "house"
ORGANISER_TEAM = "organiser"
ARENA = "arena"
"""Who automatic acts are by."""
SEARCHERS = (f"{HOUSE_TEAM}/search", f"{HOUSE_TEAM}/master")
"""The house bots that need Numba, and think in other processes."""
NEEDS_NUMBA = (
    "{bot} needs Numba, which this server lacks. The organiser can run "
    "pip install 'scopone-arena[fast]' and start the server again"
)

_REASON_CHARS = 500
_RESERVED = (ARENA, HOUSE_TEAM, ORGANISER_TEAM, "organizer")
# What is drawn like each letter of the reserved names: digits, small capitals, Greek and Cyrillic.
_DRAWN_LIKE = {
    "a": "\u0251\u1d00\u0391\u03b1\u0410\u0430",
    "e": "\u1d07\u0395\u0415\u0435",
    "g": "\u0261\u0262",
    "h": "\u029c\u0397\u041d\u04bb",
    "i": "1l|\u0131\u026a\u0399\u03b9\u0406\u0456",
    "n": "\u0274\u039d\u043f",
    "o": "0\u1d0f\u039f\u03bf\u041e\u043e",
    "r": "\u0280\u0433",
    "s": "\ua731\u0405\u0455",
    "u": "\u1d1c\u03c5",
    "z": "\u1d22\u0396",
}
_AS_LATIN = {ord(other): letter for letter, others in _DRAWN_LIKE.items() for other in others}
_AS_LATIN |= dict.fromkeys((0x115F, 0x1160), "")  # Hangul fillers: letters, but invisible


def checked_name(text: str, what: str, longest: int) -> str:
    """`text` as the name of a new team, assistant, bot or tournament."""
    one = f"an {what}" if what[0] in "aeiou" else f"a {what}"
    name = unicodedata.normalize("NFC", text).strip()
    if not name_key(name):
        raise InvalidError(f"{one} needs a name.")
    if len(name) > longest:
        raise InvalidError(
            f"{one}'s name has at most {longest} characters, and {name[:20] + '…'!r} has "
            f"{len(name)}."
        )
    for character in name:
        if character in "/@" or UNPRINTABLE.match(character):
            raise InvalidError(f"{one}'s name can't hold {character!r}, as {name!r} does.")
    return name


def name_key(name: str) -> str:
    """What names are compared by: no regard to case, width, spacing or invisible characters."""
    folded = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", name).casefold())
    visible = "".join(c for c in folded if unicodedata.category(c) != "Cf" and c != "\0")
    return " ".join(visible.split())


def is_reserved(name: str) -> bool:
    """Whether a reader could take this team for the arena, the organiser or the house."""
    latin = unicodedata.normalize("NFKD", name).translate(_AS_LATIN).casefold()
    return "".join(filter(str.isalnum, latin)) in _RESERVED


def actor_name(team: str) -> str:
    """Who a team's acts are by. Older versions allowed reserved names, but never an "@"."""
    return f"team @{team}" if team != ORGANISER_TEAM and is_reserved(team) else team


def actor_of(caller: Caller) -> str:
    """Who a caller's acts are by. No team's name holds an "@", so none can pose as an assistant."""
    return f"assistant @{caller.assistant}" if caller.assistant else actor_name(caller.team or "")


def kind_of(entrant: str) -> BotKind:
    """Where a bot runs, from its name in the results: only a hosted one has a version."""
    if entrant.startswith(f"{HOUSE_TEAM}/"):
        return BotKind.HOUSE
    return BotKind.HOSTED if "@" in entrant else BotKind.REMOTE


def one_line(text: str) -> str:
    """Free text, such as a reason, cut short and with spaces for unprintable characters."""
    return UNPRINTABLE.sub(" ", text[:_REASON_CHARS]).strip()


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """A hint to append to an error, with names compared as the arena compares them."""
    return spelling.did_you_mean(name, known, name_key)


def quoted(name: str) -> str:
    """A name from a request, for an error message."""
    return f'"{one_line(name[:140])}"'
