"""Keeps running scores in step with the pairings, in a format that has them."""

from collections.abc import Iterator

from sqlmodel import Session

from arena.values import EntrantStatus
from arena_core.formats.continuous import ContinuousPlay, team_of
from arena_server.store import results, scores
from arena_server.store.models import EntrantRow, PairingRow, SummaryRow

# What a match costs a table besides its bots' thinking.
_MATCH_S = 0.2


def count(session: Session, play: ContinuousPlay, pairing: PairingRow) -> None:
    """For a pairing that has just finished."""
    totals, sides = results.totals_of(pairing), list(_sides(session, pairing))
    found = scores.of_entrants(session, [entrant.id for entrant, _ in sides])
    before = [found.get(entrant.id, play.unplayed) for entrant, _ in sides]
    rated = play.after([entrant.name for entrant, _ in sides], before, totals)
    for side, (entrant, thinking_s) in enumerate(sides):
        score = before[side].plus(totals, side, thinking_s)
        scores.put(session, entrant.id, score.rated(rated[side]))
        pairing.rated &= entrant.status != EntrantStatus.REPLACED
    challenger, thinking_s = sides[0]
    cost_s = thinking_s + _MATCH_S * totals.matches
    scores.charge(session, pairing.tournament_id, team_of(challenger.name), cost_s)


def uncount(session: Session, play: ContinuousPlay, pairing: PairingRow) -> None:
    """For a finished pairing whose matches are about to go. The next fit corrects the ratings."""
    for side, (entrant, thinking_s) in enumerate(_sides(session, pairing)):
        score = scores.of_entrants(session, [entrant.id])[entrant.id]
        score = score.plus(results.totals_of(pairing), side, thinking_s, times=-1)
        scores.put(session, entrant.id, score if score.matches else play.unplayed)


def _sides(session: Session, pairing: PairingRow) -> Iterator[tuple[EntrantRow, float]]:
    """Each entrant, with the seconds that it thought for."""
    for entrant_id in (pairing.first_id, pairing.second_id):
        summary = session.get_one(SummaryRow, (pairing.id, entrant_id))
        yield session.get_one(EntrantRow, entrant_id), summary.thinking_ms / 1000
