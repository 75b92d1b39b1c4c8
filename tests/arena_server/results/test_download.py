"""Logs by tournament, bot and match."""

import gzip
import hashlib
import hmac

import pytest

from arena.errors import InvalidError, NotFoundError
from arena.v1.results_pb2 import DownloadLogRequest
from arena.v1.results_pb2_grpc import ResultServiceStub
from arena.v1.tournaments_pb2 import FORMAT_ROUND_ROBIN, FORMAT_SWISS, ListTournamentsRequest
from arena.v1.tournaments_pb2_grpc import TournamentServiceStub
from tests.arena_server.tournaments.remotes import HOUSE
from tests.support.server import unique


def test_a_tournaments_log_is_its_line_and_then_every_match(server, played):
    header, *matches = server.client().log(played[0])
    assert (header["type"], header["name"], header["selection"]) == ("tournament", played[0], None)
    assert (len(header["pairings"]), len(header["byes"]), len(matches)) == (3, 3, 12)
    assert [line["bot"] for line in header["standings"]] == [
        line.bot for line in server.organiser.standings(played[0])
    ]


def test_the_requests_of_a_released_client_get_only_what_it_can_read(server, played):
    ladder = server.organiser.create_tournament(unique("ladder"), format="ladder").name
    assert ladder in [each.name for each in server.client().tournaments()]
    with server.client().endpoint.channel() as channel:
        listed = TournamentServiceStub(channel).ListTournaments(ListTournamentsRequest())
        chunks = ResultServiceStub(channel).DownloadLog(DownloadLogRequest(tournament=played[0]))
        log = b"".join(chunk.data for chunk in chunks)
    server.organiser.cancel(ladder)
    assert FORMAT_SWISS in (formats := {each.settings.format for each in listed.tournaments})
    assert formats <= {FORMAT_SWISS, FORMAT_ROUND_ROBIN}
    assert log.count(b"\n") == 13 and b"sign" not in log


def test_the_commitment_and_the_seeds_follow_the_published_recipe(server, played):
    header, *matches = server.organiser.log(played[0])
    secret = bytes.fromhex(header["secret"])
    assert hashlib.sha256(secret).hexdigest() == header["commitment"]
    for m in matches:
        half = 0 if m["duplicate"] else m["half"]
        place = f"{m['round']}:{m['pairing']}:{m['board']}:{half}:{m['attempt']}"
        assert m["seed"] == hmac.digest(secret, place.encode(), "sha256").hex()


def test_a_bots_log_holds_its_matches_and_no_others(server, played):
    cup, bot = played
    own = [match for match in server.matches(cup) if bot in match["entrants"]]
    assert len(own) == 8
    assert list(server.organiser.log(bot=bot.upper()))[1:] == own
    assert list(server.organiser.log(cup, bot=bot))[1:] == own


def test_one_match_is_found_by_its_id(server, played):
    match = server.matches(played[0])[5]
    assert list(server.organiser.log(match_id=match["id"]))[1:] == [match]


@pytest.mark.parametrize(
    ("asked", "error"),
    [
        ({}, InvalidError),
        ({"tournament": "no such cup"}, NotFoundError),
        ({"bot": "no/body"}, NotFoundError),
        ({"match_id": "yesterday's"}, NotFoundError),
        ({"match_id": "999999-1-0-0-0-1"}, NotFoundError),
    ],
)
def test_a_failed_download_leaves_no_file(server, tmp_path, asked, error):
    with pytest.raises(error):
        server.organiser.download_log(tmp_path / "log.jsonl", **asked)
    assert list(tmp_path.iterdir()) == []


def test_a_download_of_5000_matches_has_5000_match_lines(server, tmp_path):
    cup, path, progress = server.begin(*HOUSE, boards=2500, target=1), tmp_path / "log.gz", []
    server.organiser.wait(cup)
    count = server.organiser.download_log(path, cup, on_progress=lambda *p: progress.append(p))

    with gzip.open(path) as file:
        starts = [line.partition(b',"tournament"')[0] for line in file][1:-1]
    assert all(start.startswith(b'{"type":"match"') for start in starts)
    assert count == len(starts) == len(set(starts)) == 5000
    assert progress == sorted(progress)
    assert (progress[0], progress[-1]) == ((0, 5000), (5000, 5000))
