"""The two transports carry the same messages."""

import json

import pytest
from google.protobuf.json_format import MessageToDict, Parse

from arena.v1 import play_pb2
from arena_core.processes.json_lines import JsonEncoder
from arena_core.processes.output import OutputBuffer
from arena_core.processes.reply_reader import Ready, Reply, ReplyReader
from arena_core.referee.seat import DealEnded, Faulted, FaultKind, FinalScore
from arena_server.remote.wire import WireEncoder
from scopone import RULE_SETS, Clock, Deal


def agree(line, frame):
    """Holds a line to the frame, as protobuf itself writes that in JSON with every field."""
    [message] = play_pb2.PlayResponse.FromString(frame).messages
    expected = MessageToDict(
        message, always_print_fields_with_no_presence=True, preserving_proto_field_name=True
    )
    if message.HasField("match_result"):
        expected["match_result"].setdefault("winner", None)
    assert line.count(b"\n") == 1
    assert line.endswith(b"\n")
    assert json.loads(line) == expected
    assert Parse(line, play_pb2.ArenaMessage()) == message
    return message.WhichOneof("kind")


@pytest.mark.parametrize("rules", RULE_SETS.values(), ids=RULE_SETS)
def test_json_messages_and_the_proto_agree(rules):
    pairs = [(JsonEncoder('m"1', seat), WireEncoder('m"1', seat)) for seat in range(4)]
    notices, kinds = [], set()
    for number in range(3):
        deal = Deal.shuffled(5, number, rules, (number, 0))
        while deal.turn is not None:
            turn = (2**31 - 1, Clock(1000, 0), deal.view(deal.turn))
            kinds.add(agree(*(encoder.turn(*turn) for encoder in pairs[deal.turn])))
            deal = deal.after(deal.legal[-1])
        notices.append(DealEnded(number, deal.tally, (0, 7), deal.plays))
    notices += [FinalScore((0, 11), winner, not winner) for winner in (0, 1, None)]
    notices.append(Faulted(FaultKind.ILLEGAL, 'a "quote",\na line, è', 2))
    for notice in notices:
        for pair in pairs:
            kinds.add(agree(*(encoder.notice(notice) for encoder in pair)))
    assert kinds | {"welcome"} == set(play_pb2.ArenaMessage.DESCRIPTOR.fields_by_name)


def test_every_field_of_a_reply_is_read():
    reply = play_pb2.Reply(id=7, card="7D", captured=["3C", "4S"], error="no")
    assert len(reply.ListFields()) == len(reply.DESCRIPTOR.fields)
    line = json.dumps(MessageToDict(play_pb2.BotMessage(reply=reply))).encode()
    [read], _ = sort(line + b"\n")
    assert play_pb2.Reply(**read._asdict()) == reply


def sort(*pieces, longest=200, kept=10_000):
    output = OutputBuffer(kept)
    reader = ReplyReader(output, longest)
    messages = [message for piece in pieces for message in reader.feed(piece)]
    return messages, output.text()


def test_other_output_is_stored_and_messages_are_read_however_the_bytes_are_cut():
    data = b'hi\n{"ready":{}}\r\n"reply" is a word\n[1]\n{"reply": {"id": 3, "card": "7d"}}\nbye\n'
    for size in (1, 2, 7, len(data)):
        messages, text = sort(*(data[at : at + size] for at in range(0, len(data), size)))
        assert messages == [Ready(), Reply(3, "7d", [], "")]
        assert text == 'hi\n"reply" is a word\n[1]\nbye\n'


@pytest.mark.parametrize("number", ["17", "17.0", "1.7e1", '"17"'])
def test_id_may_be_written_as_any_language_writes_a_number(number):
    line = f'\ufeff{{"reply":{{"id":{number},"card":"7D","captured":null}}}}\n'
    assert sort(line.encode())[0] == [Reply(17, "7D", [], "")]


def test_malformed_move_is_still_a_reply():
    [reply], _ = sort(b'{"reply":{"id":1,"card":7,"captured":{"a":1},"error":"\\ud800"}}\n')
    assert reply == Reply(1, "<int>", ["<dict>"], "?")


def test_endless_line_is_bounded_and_the_next_line_is_read():
    messages, text = sort(*[b"x" * 150] * 1000, b'"reply"\n{"ready":{}}\n', kept=1000)
    assert messages == [Ready()]
    assert len(text) < 1100
    assert "longer than 200 bytes" in text
    assert "bytes are left out" in text


def test_deeply_nested_line_is_plain_output():
    line = b'{"reply":' + b"[" * 30_000 + b"\n"
    assert sort(line, longest=65_536, kept=100_000) == ([], line.decode())
