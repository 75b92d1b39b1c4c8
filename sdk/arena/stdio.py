"""`python -m arena.stdio bot.py`: plays a Python bot in one seat, over stdin and stdout.

Nothing here may import gRPC or protobuf: a hosted bot's runtime has neither.
"""

import json
import os
import sys
from contextlib import suppress
from typing import BinaryIO, Final

from arena import json_views
from arena.errors import InvalidError
from arena.files import too_long
from arena.loading import load_bot
from arena.players import Players, to_stderr
from arena.results import DealResult, Fault, MatchResult

_LINE_BYTES: Final = 2**20
_NEWS: Final = {
    "deal_result": (DealResult, json_views.read_deal_result),
    "match_result": (MatchResult, json_views.read_match_result),
    "fault": (Fault, json_views.read_fault),
}


def main() -> int:
    if len(sys.argv) < 2:
        to_stderr("error: name the bot to play: python -m arena.stdio bot.py")
        return 2
    del sys.argv[0]  # The bot sees the arguments that it would as a script.
    incoming, outgoing = _take_streams()
    try:
        with suppress(KeyboardInterrupt, BrokenPipeError):
            _play(Players(load_bot(sys.argv[0])), incoming, outgoing)
    except InvalidError as error:
        to_stderr(f"error: {error}")
        return 1
    return 0


def _take_streams() -> tuple[BinaryIO, BinaryIO]:
    """Moves the protocol to descriptors of its own, out of reach of `print`, C code and children.

    They find stdin empty, and their stdout leads to stderr.
    """
    incoming, outgoing = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb", buffering=0)
    nothing = os.open(os.devnull, os.O_RDONLY)
    os.dup2(nothing, 0)
    os.close(nothing)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    return incoming, outgoing


def _play(players: Players, incoming: BinaryIO, outgoing: BinaryIO) -> None:
    heard = {name: read for name, (kind, read) in _NEWS.items() if players.hears(kind)}
    outgoing.write(b'{"ready":{}}\n')
    while line := incoming.readline(_LINE_BYTES + 1):
        if len(line) > _LINE_BYTES:
            raise too_long("a line of stdin", _LINE_BYTES)
        if line.isspace():
            continue
        message = _decode(line)
        if turn := message.get("turn"):
            answer = players.play(turn["match_id"], json_views.read_view(turn))
            outgoing.write(json_views.reply_line(turn["id"], answer))
        else:
            for name in heard.keys() & message.keys():
                players.tell(heard[name](message[name]))


def _decode(line: bytes) -> json_views.Json:
    try:
        message = json.loads(line)
    except (ValueError, RecursionError):
        message = None
    if not isinstance(message, dict):
        start = line[:60].decode(errors="replace").strip()
        raise InvalidError(f"each line of stdin must be one JSON object, not {start!r}.")
    return message


if __name__ == "__main__":
    sys.exit(main())
