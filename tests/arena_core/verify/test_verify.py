"""`arena verify` on a real log, whole and tampered with. Line 1 is the tournament's."""

import gzip
import json
import subprocess

import pytest

from arena.errors import InvalidError
from arena.log_lines import LogError
from arena_core.verify.log import verify_log
from tests.support.server import ARENA


@pytest.fixture
def lines(server, played):
    return list(server.organiser.log(played[0]))


@pytest.fixture
def path(tmp_path):
    return tmp_path / "log.jsonl"


@pytest.fixture
def verify(path):
    def verify(lines, *commitments):
        path.write_text(text_of(lines))
        return verify_log(path, *commitments)

    return verify


def text_of(lines):
    return "".join(json.dumps(line) + "\n" for line in lines)


def first_deal(match):
    return match["deals"][0]


def trade_cards(match):
    hands = first_deal(match)["hands"]
    hands[0][0], hands[1][0] = hands[1][0], hands[0][0]


def play_anothers_card(match):
    first_deal(match)["plays"][0]["card"] = first_deal(match)["plays"][1]["card"]


def renumber_as_the_first(header):
    header["pairings"][1].update(round=1, pairing=0)


def turn_a_pairing_into_byes(header):
    pairing = header["pairings"].pop()
    header["byes"] += [{"round": pairing["round"], "bot": bot} for bot in pairing["entrants"]]


def test_a_whole_log_with_faults_and_a_forfeit_verifies(verify, lines):
    assert any(match["forfeit"] for match in lines[1:])
    report = verify(lines, f" {lines[0]['commitment'].upper()} ")
    assert (report.matches, report.unchecked) == (12, [])


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        (trade_cards, r"deals\[0\].hands\[0\]"),
        (play_anothers_card, r"deals\[0\].plays\[0\]"),
        (lambda m: m.update(score=[99, 0]), r"score is \[99, 0\]"),
        (lambda m: m.update(winner=1 - m["winner"]), "winner is"),
        (lambda m: m.update(seed="00" * 32), "seed is"),
        (lambda m: m.update(attempt=2), "attempt 1 of this board is not listed as discarded"),
        (lambda m: m.update(board=2), "the tournament has no round"),
        (lambda m: m["entrants"].reverse(), "entrants is"),
        (lambda m: m["rules"].update(target=4), "rules.target is 4"),
        (lambda m: first_deal(m).update(points=[9, 9]), r"deals\[0\].points"),
        (lambda m: first_deal(m)["plays"].pop(), r"deals\[0\] stops after 35 plays"),
        (lambda m: m["deals"].append(first_deal(m)), "after the end of the match"),
        (lambda m: m.pop("deals"), "'deals' is missing"),
        (lambda m: m.update(deals=7), "deals is malformed .*valid list"),
        (lambda m: m.update(board=True), "board is malformed .*valid integer"),
        (lambda m: m["rules"].update(jokers=2), "rules is malformed .*unknown switch 'jokers'"),
        (lambda m: first_deal(m)["plays"][2].update(ms=-1), r"plays\[2\].ms is malformed"),
        (lambda m: first_deal(m)["plays"][2].pop("card"), r"plays\[2\].card' is missing"),
        (lambda m: first_deal(m)["plays"].extend(first_deal(m)["plays"]), "already over"),
    ],
)
def test_a_changed_match_is_caught_on_its_line(verify, lines, change, complaint):
    change(lines[-1])
    with pytest.raises(LogError, match=f"line 13: .*{complaint}"):
        verify(lines)


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        (lambda h: h["standings"][0].update(points=9), r"standings\[0\].points is 9"),
        (lambda h: h["standings"].reverse(), r"standings\[0\]"),
        (lambda h: h["pairings"][0].update(wins=[9, 0]), "wins is"),
        (lambda h: h.update(secret="00" * 32), "not the one that was committed to"),
        (lambda h: h.update(secret=None), "its secret is left out"),
        (lambda h: h.update(secret=""), "its secret is left out"),
        (lambda h: h["byes"].pop(), "no pairing or bye in round 3"),
        (lambda h: h["byes"].append(h["byes"][0] | {"round": 0}), "from 1 to 3: one is 0"),
        (lambda h: h["entrants"].append(h["entrants"][0]), "listed twice"),
        (lambda h: h["entrants"][0].update(seed=9), "round 1 doesn't follow the pairing rules"),
        (lambda h: h["settings"].update(rounds=4), "rounds is 3, but should be 4"),
        (lambda h: h["settings"].update(rounds=10**9), "can't have 1000000000 rounds"),
        (lambda h: h["pairings"][0].update(state="abandoned"), "pairing 0 is abandoned"),
        (lambda h: h["entrants"][0].update(status="disqualified"), "no act records that"),
        (renumber_as_the_first, "round 1 are not numbered 0, 1, 2"),
        (turn_a_pairing_into_byes, "round 3 has 3 byes"),
        (lambda h: h.update(settings=None), "settings is malformed"),
        (lambda h: h["standings"][0].update(won="1"), r"standings\[0\].won is malformed"),
        (lambda h: h["pairings"][0]["wins"].pop(), "pairing 0 is malformed"),
        (lambda h: h.update(secret="xyz"), "secret is malformed"),
    ],
)
def test_a_changed_tournament_line_is_caught(verify, lines, change, complaint):
    change(lines[0])
    with pytest.raises(LogError, match=f"line 1: .*{complaint}"):
        verify(lines)


def test_the_first_wrong_line_is_the_one_named(verify, lines):
    lines[3]["score"] = lines[8]["score"] = [99, 0]
    with pytest.raises(LogError, match="line 4: "):
        verify(lines)


def test_a_missing_match_is_named(verify, lines):
    del lines[7]
    with pytest.raises(LogError, match="missing: round 2, pairing 0, board 1, half 0"):
        verify(lines)


def test_a_doubled_match_is_caught(verify, lines):
    with pytest.raises(LogError, match=r"line 14: .* twice"):
        verify([*lines, lines[1]])


def test_the_commitment_must_be_the_published_one(verify, lines):
    with pytest.raises(LogError, match=r"line 1: .* not the published one"):
        verify(lines, "ab" * 32)
    with pytest.raises(InvalidError, match="64 hex digits"):
        verify(lines, "abc")
    assert "--commitment" in verify(lines).unchecked[0]


def test_a_partial_log_says_what_could_not_be_checked(server, played, verify, lines):
    for part in ({"bot": played[1]}, {"match_id": lines[1]["id"]}):
        report = verify(server.organiser.log(**part), lines[0]["commitment"])
        assert report.unchecked == [
            "the standings, and that no match is missing: the log is partial"
        ]
    assert "no tournament line" in verify(lines[1:3]).unchecked[0]


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: gzip.compress(text.encode()),
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: text.replace("\n", '\n\n{"type": "weather"}\n').rstrip().encode(),
    ],
    ids=["gzip", "BOM and CRLF", "UTF-16", "blank lines and unknown types"],
)
def test_a_log_reads_the_same_however_it_was_saved(verify, lines, path, saved):
    plain = verify(lines)
    path.write_bytes(saved(text_of(lines)))
    assert verify_log(path) == plain


@pytest.mark.parametrize(
    ("damaged", "complaint"),
    [
        (lambda data: data[:-100], "line 13: .*cut short"),
        (lambda data: gzip.compress(data)[:-100], "gzip file is cut short"),
        (lambda data: data + b"\xff\xfe\n", "line 14: this is not a line of JSON"),
        (lambda data: data.replace(b'"format": 1', b'"format": 2'), "reads format 1, not 2"),
        (lambda data: b"", "holds no tournament and no match"),
    ],
)
def test_a_damaged_file_gets_a_clear_error(lines, path, damaged, complaint):
    path.write_bytes(damaged(text_of(lines).encode()))
    with pytest.raises(InvalidError, match=complaint):
        verify_log(path)


def test_the_command_needs_no_server_and_fails_on_a_wrong_log(lines, path):
    def run():
        path.write_text(text_of(lines))
        return subprocess.run([*ARENA, "verify", path, "--json"], capture_output=True, text=True)

    assert json.loads(run().stdout)["matches"] == 12
    lines[2]["score"] = [99, 0]
    failed = run()
    assert (failed.returncode, failed.stdout) == (1, "")
    assert "line 3: score is [99, 0]" in " ".join(failed.stderr.split())
