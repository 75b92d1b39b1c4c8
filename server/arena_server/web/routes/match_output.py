"""A replay with what the user's own bot printed at each move."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from starlette.requests import Request
from starlette.responses import Response

from arena.client import Client
from arena.errors import NotAllowedError
from arena.values import SeatOutput
from arena_core.viewer import replay_data
from arena_server.web.routing import MATCH, Routes
from arena_server.web.site import Site
from arena_server.web.users import User

routes = Routes()


class PrintedText(NamedTuple):
    """`deal` and `move` count from 1, and are 0 for what belongs to no move."""

    deal: int
    move: int
    seat: int
    text: str


@routes.get(MATCH + "/output")
async def replay_with_output(site: Site, request: Request) -> Response:
    user = await User.of(site, request)
    match, outputs = await user.ask(lambda client: _fetch(client, request.path_params["match"]))
    printed = sorted(
        (piece for output in outputs for piece in _pieces(output, match["id"])),
        key=lambda piece: (piece.deal, piece.move),
    )
    data = await site.in_thread(replay_data, match)
    private = await user.ask(lambda client: client.tournament(match["tournament"]).private)
    return await user.page(
        "replay_output.html", match=match, data=data, printed=printed, private=private
    )


def _fetch(client: Client, match_id: str) -> tuple[dict[str, Any], list[SeatOutput]]:
    [match] = (line for line in client.log(match_id=match_id) if line["type"] == "match")
    outputs = list[SeatOutput]()
    for bot in match["entrants"]:
        with suppress(NotAllowedError):  # the API says whose output this user may read
            of_round = client.output(bot, match["tournament"], match["round"])
            outputs += (each for each in of_round if _covers(each, match, bot))
    return match, outputs


def _covers(output: SeatOutput, match: dict[str, Any], bot: str) -> bool:
    seated = output.half == match["half"] and match["seats"][output.seat] == bot
    if output.marks:
        return seated and any(mark.match_id == match["id"] for mark in output.marks)
    return seated and match["board"] in output.boards


def _pieces(output: SeatOutput, match_id: str) -> Iterator[PrintedText]:
    if not output.marks:  # 0.1 kept none
        yield PrintedText(0, 0, output.seat, output.text)
        return
    ends = [mark.offset for mark in output.marks[1:]] + [len(output.text)]
    for mark, end in zip(output.marks, ends, strict=True):
        if mark.match_id == match_id:
            yield PrintedText(mark.deal, mark.move, output.seat, output.text[mark.offset : end])
