"""Standings and brackets, cut into parts that can be read from the back of a hall."""

from collections.abc import Sequence

from arena.values import Bracket, Standing

MOST_STANDINGS = 300
_ROWS_ALONE, _ROWS_BESIDE = 12, 15
_ROUNDS, _FIRST_TIES, _MOST_PARTS = 4, 8, 16


def standings_slides(lines: Sequence[Standing]) -> list[list[Sequence[Standing]]]:
    """Each slide's columns, which are as even as can be."""
    lines = lines[:MOST_STANDINGS]
    if len(lines) <= _ROWS_ALONE:
        return [[lines]]
    slides = -(-len(lines) // (2 * _ROWS_BESIDE))
    rows = -(-len(lines) // (2 * slides))
    columns = [lines[start : start + rows] for start in range(0, len(lines), rows)]
    return [columns[start : start + 2] for start in range(0, len(columns), 2)]


def bracket_slides(bracket: Bracket, round: int) -> list[Bracket]:
    """Four rounds, from the one before `round` or the last four, in parts of 16 entrants."""
    if not bracket.ties:
        return []
    first = max(1, min(round - 1, bracket.rounds - _ROUNDS + 1))
    rounds = [[t for t in bracket.ties if t.round == r] for r in range(first, first + _ROUNDS)]
    parts = max(1, len(rounds[0]) // _FIRST_TIES)

    def part(number: int) -> Bracket:
        shares = (ties[len(ties) * number // parts :][: len(ties) // parts] for ties in rounds)
        return Bracket(bracket.rounds, tuple(tie for share in shares for tie in share))

    return [part(number) for number in range(min(parts, _MOST_PARTS))]
