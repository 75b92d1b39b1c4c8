"""A knockout's bracket: its tree of ties, with the pairings that are stored for them."""

from sqlmodel import Session

from arena.values import Bracket, PairingState, Tie, TieSide, TournamentState
from arena_core.formats.knockout_tree import TieNode, knockout_rounds, tree
from arena_core.formats.registry import FORMATS
from arena_server.store import results, tournaments
from arena_server.store.models import TournamentRow


def bracket(session: Session, row: TournamentRow) -> Bracket:
    """It has no ties until the first round is paired, and none in another format."""
    settings = row.settings
    format = FORMATS[settings.format]
    if not format.eliminates:
        return Bracket(0, ())
    field = tournaments.entrants(session, row) if row.round else []
    names = {entrant.id: entrant.name for entrant in field}
    seeds = {entrant.name: seed for seed, entrant in enumerate(field, 1)}
    pairings = {
        (each.round, names[each.first_id]): each
        for each in results.pairing_rows(session, row)
        if each.second_id is not None
    }

    def tie(node: TieNode) -> Tie:
        stored = (pairings.get((node.round, bot or "")) for bot in node.sides)
        pairing, wins = next(filter(None, stored), None), {}
        if pairing and pairing.second_id:
            wins[names[pairing.first_id]] = pairing.first_wins
            wins[names[pairing.second_id]] = pairing.second_wins
        top, bottom = (TieSide(b, seeds[b], wins.get(b, 0)) if b else None for b in node.sides)
        return Tie(
            round=node.round,
            third_place=node.third_place,
            top=top,
            bottom=bottom,
            pairing=pairing.number if pairing else None,
            state=PairingState(pairing.state) if pairing else None,
            boards=format.boards(settings, node.round, row.rounds),
            extra_boards=pairing.extra_boards if pairing else 0,
            winner=node.winner,
        )

    nodes = tree(list(seeds), results.finished(session, row), third_place=settings.third_place)
    return Bracket(knockout_rounds(len(field)), tuple(map(tie, nodes)))


def planned_matches(session: Session, row: TournamentRow) -> int:
    """Of the ties that have been paired, and of those in later rounds."""
    goes_on = not TournamentState(row.state).over
    return sum(
        2 * (tie.boards + tie.extra_boards)
        for tie in bracket(session, row).ties
        if tie.pairing is not None or (goes_on and tie.round > row.round)
    )


def bracket_by_id(session: Session, tournament_id: int) -> Bracket:
    return bracket(session, tournaments.get(session, tournament_id))
