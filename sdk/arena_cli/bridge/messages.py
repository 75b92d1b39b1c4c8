"""Between a stream's messages and a bot's lines of JSON."""

import json

from google.protobuf.json_format import MessageToDict
from google.protobuf.message import Message

from arena.players import Answer, Crash
from arena.v1 import play_pb2
from arena.views import read_view
from arena_core.processes.json_lines import JsonEncoder
from arena_core.processes.reply_reader import Reply
from scopone import Clock, Move, card, cards


def turn_line(turn: play_pb2.Turn) -> bytes:
    """`MessageToDict` is too slow to call on every view."""
    encoder = JsonEncoder(turn.match_id, turn.view.seat)
    return encoder.turn(turn.id, Clock(turn.move_ms, turn.bank_ms), read_view(turn))


def notice_line(kind: str, notice: Message) -> bytes:
    unset = {field.name: None for field in notice.DESCRIPTOR.fields}
    fields = MessageToDict(
        notice, always_print_fields_with_no_presence=True, preserving_proto_field_name=True
    )
    return json.dumps({kind: unset | fields}, separators=(",", ":")).encode() + b"\n"


def read_answer(reply: Reply) -> Answer:
    if reply.error:
        return Crash.because(reply.error)
    try:
        return Move(card(reply.card), cards(reply.captured))
    except ValueError as error:
        return Crash.because(f"the reply has no move: {error}")
