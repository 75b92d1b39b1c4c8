"""The names of teams, bots and tournaments."""

import unicodedata
from collections.abc import Iterable

from arena import spelling
from arena.errors import InvalidError
from arena.printable import UNPRINTABLE
from arena.values import BotKind

HOUSE_TEAM = "house"
ORGANISER_TEAM = "organiser"
SEARCH = f"{HOUSE_TEAM}/search"
NEEDS_NUMBA = (
    f"{SEARCH} needs Numba, which this server lacks. The organiser can run "
    "pip install 'scopone-arena[fast]' and start the server again"
)

_REASON_CHARS = 500


def checked_name(text: str, what: str, longest: int) -> str:
    """`text` as the name of a new team, bot or tournament."""
    name = unicodedata.normalize("NFC", text).strip()
    if not name_key(name):
        raise InvalidError(f"a {what} needs a name.")
    if len(name) > longest:
        raise InvalidError(
            f"a {what}'s name has at most {longest} characters, and {name[:20] + '…'!r} has "
            f"{len(name)}."
        )
    for character in name:
        if character in "/@" or UNPRINTABLE.match(character):
            raise InvalidError(f"a {what}'s name can't hold {character!r}, as {name!r} does.")
    return name


def name_key(name: str) -> str:
    """What names are compared by: no regard to case, width, spacing or invisible characters."""
    folded = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", name).casefold())
    visible = "".join(c for c in folded if unicodedata.category(c) != "Cf" and c != "\0")
    return " ".join(visible.split())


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
