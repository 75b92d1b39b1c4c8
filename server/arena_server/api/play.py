"""PlayService: a remote bot's stream."""

import asyncio
import logging
import math

from arena.errors import ArenaError, InvalidError, LimitError
from arena.v1 import play_pb2 as pb
from arena.values import BotKind
from arena_core.base.tasks import ignore_failure
from arena_core.referee.clock import Arrival
from arena_core.seats.turn_queue import TurnQueue
from arena_server.api.calls import OWNERS, Call, Context, Service, identify, parsed
from arena_server.remote.registry import RemoteBot
from arena_server.remote.send_buffer import SendBuffer
from arena_server.remote.tcp_stamps import TcpStamps
from arena_server.remote.wire import framed
from arena_server.store import bots
from arena_server.store.database import StoreError

service = Service(pb.DESCRIPTOR.services_by_name["PlayService"])
logger = logging.getLogger(__name__)

# A frame, a message, and each 256 bytes cost one unit.
_UNIT_BYTES = 256
_UNITS_A_TURN = 12
_SPARE_UNITS = 300
_MOST_SAVED_UNITS = 16_000
_MESSAGES_A_PASS = 256
# The kernel's stamps are no finer than this, so asking sooner would only slow quick bots.
_STAMP_AFTER_S = 0.002
_DATABASE_WAIT_S = 0.5


@service.open_to(OWNERS)
async def play(call: Call) -> None:
    services, context = call.services, call.context
    ready = await _ready(call)
    capacity = ready.capacity if ready.HasField("capacity") else 1
    if capacity < 1:
        raise InvalidError("a bot's capacity is at least 1.")
    if capacity > services.limits.capacity:
        raise LimitError(f"{capacity:,} is past {services.limits.capacity:,}, the limit capacity.")
    name, version = await _registered(call, ready.name)
    identify(services, context)  # the token may have been revoked meanwhile

    stamps = TcpStamps(context.peer())
    bot, connection = services.remote_bots.bot(name), SendBuffer()
    welcome = pb.Welcome(bot=name)
    if version is not None:
        welcome.note = (
            f"The upload {name}@{version} plays in this bot's place wherever entries have "
            "yet to close. To enter this connection, give it another name."
        )
    connection.send(framed(pb.ArenaMessage(welcome=welcome)))
    sent_before = bot.turn_queue.turns_sent
    bot.connect(connection, capacity)
    services.directors.bots_changed()
    logger.info("%s has connected, with capacity %d.", bot.name, capacity, extra={"bot": bot.name})
    # gRPC allows one read and one write at a time, so each has a task of its own.
    writer = asyncio.create_task(_write(context, connection, bot.turn_queue))
    reader = asyncio.create_task(_read(context, connection, bot, stamps, sent_before))
    try:
        why = await asyncio.shield(connection.closed)
        # Sending the status while a write is under way would lose the status.
        await asyncio.wait([writer], timeout=1)
    finally:
        if bot.connection is connection:
            bot.drop(None)
        reader.cancel()
        writer.cancel()
        logger.info("A connection of %s has ended.", bot.name, extra={"bot": bot.name})
    if why is not None:
        raise why


async def _ready(call: Call) -> pb.Ready:
    data = await call.read()
    if data and len(data) > call.services.limits.request_kib * 1024:
        raise LimitError("a stream's first frame is past the limit request_kib. Send only Ready.")
    messages = parsed(pb.PlayRequest, data).messages if data else ()
    if not messages or not messages[0].HasField("ready"):
        raise InvalidError("a stream's first message must be Ready, with the bot's name.")
    return messages[0].ready


async def _registered(call: Call, name: str) -> tuple[str, int | None]:
    """The bot's full name, and the number of the upload that has that name too, if any has.

    A bot that this server knows may be using up its allowance for absence, so it is let in even if
    the database fails or hangs.
    """
    services, full = call.services, bots.in_full(name, call.caller)
    bots.check_owner(call.caller, full)
    storing = asyncio.create_task(
        services.store.write(bots.find_or_add, name, call.caller, services.limits, BotKind.REMOTE)
    )
    storing.add_done_callback(ignore_failure)
    try:
        while True:
            await asyncio.wait([storing], timeout=_DATABASE_WAIT_S)
            unavailable = not storing.done() or isinstance(storing.exception(), StoreError)
            if unavailable and (known := services.remote_bots.find(full)):
                return known.name, None
            if storing.done():
                return storing.result().name, storing.result().version
    finally:
        storing.cancel()


async def _read(
    context: Context, connection: SendBuffer, bot: RemoteBot, stamps: TcpStamps, sent_before: int
) -> None:
    why, spent, turns = None, 0, bot.turn_queue
    try:
        while isinstance(data := await context.read(), bytes) and bot.connection is connection:
            received_s = stamps.last_received_s() if turns.oldest_s() > _STAMP_AFTER_S else None
            # Reading takes the loop from others, so a bot may send little more than it is asked.
            allowed = _SPARE_UNITS + _UNITS_A_TURN * (turns.turns_sent - sent_before)
            spent = max(spent, allowed - _MOST_SAVED_UNITS) + 1 + len(data) // _UNIT_BYTES
            messages = parsed(pb.PlayRequest, data).messages if spent <= allowed else ()
            if (spent := spent + len(messages)) > allowed:
                raise LimitError(
                    "the bot sent far more than its turns call for. Reply once to each."
                )
            arrival = None
            if received_s is not None:
                # The stamp is of the connection's latest data, which may be another turn's reply.
                arrival = Arrival(received_s if turns.in_flight == 1 else -math.inf, received_s)
            for count, message in enumerate(messages, 1):
                if message.HasField("reply"):
                    reply = message.reply
                    turns.reply(reply.id, reply.card, reply.captured, reply.error, arrival)
                if not count % _MESSAGES_A_PASS:
                    await asyncio.sleep(0)
                    if bot.connection is not connection:
                        return
            if turns.capacity == 1:
                # No reply can come yet, so let the match and then the writer run before reading.
                await asyncio.sleep(0)
                await asyncio.sleep(0)
    except ArenaError as error:
        why = error
    except Exception:
        logger.debug("Reading from %s failed.", bot.name, exc_info=True)
    if bot.connection is connection:
        bot.drop(why)


async def _write(context: Context, connection: SendBuffer, turns: TurnQueue) -> None:
    written = turns.turns_sent
    try:
        while frame := await connection.frame():
            turns.departed(turns.turns_sent - written)
            written = turns.turns_sent
            await context.write(frame)
    except Exception:  # gRPC has no one type for "the peer has gone"
        connection.close(None)
