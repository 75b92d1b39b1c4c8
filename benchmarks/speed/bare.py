"""A bare `grpc.aio` stream between two processes that does nothing but pass turns and replies."""

import asyncio
import sys
import time
from contextlib import suppress
from typing import Any

import grpc

from arena.v1 import play_pb2 as pb
from arena.v1.play_pb2_grpc import PlayServiceStub
from arena_server.remote.wire import WireEncoder
from benchmarks.harness import python
from scopone import Clock, Deal, Rules, View

_SECONDS = 3


def typical_view() -> View:
    """Halfway through a deal."""
    deal = Deal.shuffled(0, 0, Rules())
    for _ in range(18):
        deal = deal.after(deal.legal[0])
    return deal.view(2)


def turns_per_s(in_flight: int, *, shared_frames: bool = False) -> float:
    return asyncio.run(_serve(in_flight, shared_frames))


async def _serve(in_flight: int, shared_frames: bool) -> float:
    encoded = WireEncoder("1-1-0-0-0-1", 2).turn(1, Clock(1000, 5000), typical_view())
    turn = pb.PlayResponse.FromString(encoded).messages[0]
    rate: asyncio.Future[float] = asyncio.get_running_loop().create_future()

    async def play(_: object, context: Any) -> None:
        owed: asyncio.Queue[pb.ArenaMessage] = asyncio.Queue()

        async def write() -> None:
            while True:
                turns = [await owed.get()]
                while shared_frames and not owed.empty():
                    turns.append(owed.get_nowait())
                await context.write(pb.PlayResponse(messages=turns))

        for _ in range(in_flight):
            owed.put_nowait(turn)
        writer, began, replies = asyncio.create_task(write()), time.perf_counter(), 0
        while (seconds := time.perf_counter() - began) < _SECONDS:
            for _ in (await context.read()).messages:
                owed.put_nowait(turn)
                replies += 1
        rate.set_result(replies / seconds)
        writer.cancel()

    handler: Any = grpc.stream_stream_rpc_method_handler(
        play, pb.PlayRequest.FromString, pb.PlayResponse.SerializeToString
    )
    service = grpc.method_handlers_generic_handler("arena.v1.PlayService", {"Play": handler})
    server = grpc.aio.server(handlers=[service])
    port = server.add_insecure_port("127.0.0.1:0")
    await server.start()
    with python("-m", __name__, port):
        await rate
    await server.stop(0)
    return rate.result()


async def _answer(port: str) -> None:
    async with grpc.aio.insecure_channel(
        f"127.0.0.1:{port}", [("grpc.enable_http_proxy", 0)]
    ) as ch:
        call = PlayServiceStub(ch).Play()
        async for frame in call:
            turns = (message.turn for message in frame.messages)
            replies = (pb.Reply(id=turn.id, card=turn.view.legal[0].card) for turn in turns)
            await call.write(pb.PlayRequest(messages=[pb.BotMessage(reply=r) for r in replies]))


if __name__ == "__main__":
    with suppress(grpc.RpcError, asyncio.InvalidStateError):
        asyncio.run(_answer(sys.argv[1]))
