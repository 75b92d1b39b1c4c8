"""A stored match: whatever unpacks is an outcome that can be packed again and written to a log."""

import json
from pathlib import Path

from arena_core.match_log.lines import match_line
from arena_core.referee.plan import MatchPlan
from arena_core.referee.record import MatchRecord
from arena_server.store.packing import pack, unpack
from fuzz.mutation import Mutator
from fuzz.outcomes import lost_on_faults, never_begun, played_out
from scopone import Rules

_PLAN = MatchPlan(
    id="1",
    tournament="cup",
    round=1,
    pairing=0,
    board=0,
    half=0,
    attempt=1,
    duplicate=False,
    entrants=("a/x", "b/y"),
    seats=("a/x", "b/y") * 2,
    rules=Rules(target=3),
    seed=bytes(32),
)


def seeds() -> list[bytes]:
    seed, rules = _PLAN.seed, _PLAN.rules
    outcomes = (played_out(seed, rules), lost_on_faults(seed, rules), never_begun(rules))
    return [pack(outcome) for outcome in outcomes]


def mutate(data: bytes, mutator: Mutator) -> bytes:
    return mutator.text(data)


def check(data: bytes, folder: Path) -> bool:
    try:
        outcome = unpack(data)
    except ValueError as error:
        assert "stored" in str(error)
        return False
    assert unpack(pack(outcome)) == outcome
    line = json.loads(match_line(MatchRecord(_PLAN, outcome)))
    assert line["winner"] in (0, 1, None)
    assert all(deal["dealer"] in range(4) for deal in line["deals"])
    return True
