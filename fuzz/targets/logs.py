"""Logs: a refusal names its cause, and only results that follow from the cards are accepted."""

import gzip
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from arena.errors import InvalidError
from arena.log_lines import read_known_lines
from arena.values import (
    Act,
    Entrant,
    EntrantStatus,
    Pairing,
    PairingState,
    Settings,
    TournamentState,
)
from arena_core.formats.standings import rank
from arena_core.match_log.lines import Bye, DiscardedAttempt, LogHeader, header_line, match_line
from arena_core.referee.plan import PairingPlan, commitment_to
from arena_core.referee.record import MatchRecord
from arena_core.referee.totals import PairingResult, PairingTotals
from arena_core.verify.log import verify_log
from fuzz.mutation import Mutator
from fuzz.outcomes import lost_on_faults, never_begun, played_out
from scopone import Deal, Rules, card, cards

_RULES = Rules(target=1)
_AT = datetime(2030, 1, 31, tzinfo=UTC)
_HAS_BYE = "house/random"
_PAIRING = PairingPlan(
    tournament_id=1,
    tournament="cup",
    round=1,
    pairing=0,
    entrants=("però/x", "b/y@2"),
    partner=None,
    duplicate=False,
    rules=_RULES,
    secret=bytes(32),
)


def seeds() -> list[bytes]:
    first, second = (_PAIRING.match(0, half, attempt=2) for half in (0, 1))
    whole = MatchRecord(first, played_out(first.seed, _RULES))
    faulty = MatchRecord(second, lost_on_faults(second.seed, _RULES))
    unplayed = [MatchRecord(plan, never_begun(_RULES)) for plan in (first, second)]
    loose = match_line(faulty)
    return [
        _tournament([whole, faulty]),
        _tournament(unplayed),
        loose + b'{"type": "comment"}\n',
        gzip.compress(loose, mtime=0),
        match_line(unplayed[0]).decode().encode("utf-16"),
    ]


def mutate(data: bytes, mutator: Mutator) -> bytes:
    return mutator.json_lines(data)


def check(data: bytes, folder: Path) -> bool:
    path = folder / "log.jsonl"
    path.write_bytes(data)
    try:
        report = verify_log(path)
    except InvalidError as error:
        assert str(error).startswith(str(path))
        return False
    matches = [line for _, line in read_known_lines(path) if line["type"] == "match"]
    assert report.matches == len(matches)
    for match in matches:
        if not match["forfeit"]:
            points = list(_points(match))
            score = [sum(each[side] for each in points) for side in (0, 1)]
            assert match["score"] == score
            assert match["winner"] == score.index(max(score))
    return True


def _points(match: dict[str, Any]) -> Iterator[tuple[int, int]]:
    """Of each deal, by the engine alone."""
    for number, logged in enumerate(match["deals"]):
        deal = Deal.shuffled(bytes.fromhex(match["seed"]), number, Rules(**match["rules"]))
        for play in logged["plays"]:
            deal = deal.after(deal.resolve(card(play["card"]), cards(play["captured"])))
        yield deal.points


def _tournament(records: list[MatchRecord]) -> bytes:
    """A Swiss of three and one round, which was replayed."""
    first, second = _PAIRING.entrants
    totals = PairingTotals.of(records)
    wins = (totals.first_wins, totals.second_wins)
    statuses = dict.fromkeys((first, second, _HAS_BYE), EntrantStatus.ACTIVE)
    results = [PairingResult(first, second, totals), PairingResult(_HAS_BYE, None, PairingTotals())]
    header = LogHeader(
        id=_PAIRING.tournament_id,
        name=_PAIRING.tournament,
        state=TournamentState.FINISHED,
        settings=Settings(rounds=1, boards=1, rules=_RULES),
        commitment=commitment_to(_PAIRING.secret),
        secret=_PAIRING.secret.hex(),
        reseeding=None,
        selection=None,
        rounds=1,
        entrants=tuple(Entrant(*each, seed) for seed, each in enumerate(statuses.items(), 1)),
        pairings=(Pairing(1, 0, (first, second), PairingState.FINISHED, wins, False, True),),
        byes=(Bye(1, _HAS_BYE),),
        discarded=(DiscardedAttempt(1, 0, (0,), 1, "replayed", _AT),),
        acts=(Act(_AT, "organiser", "replay", "round 1", "a power cut", 1),),
        standings=tuple(rank(statuses, results)),
    )
    return header_line(header) + b"".join(map(match_line, records))
