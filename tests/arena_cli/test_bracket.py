from arena.values import Bracket, PairingState, Tie, TieSide
from arena_cli.terminal.bracket import print_bracket


def tie(round, top, bottom, winner, extra_boards=0):
    played = top and bottom
    return Tie(
        round=round,
        third_place=False,
        top=top and TieSide(*top),
        bottom=bottom and TieSide(*bottom),
        pairing=0 if played else None,
        state=PairingState.FINISHED if played else None,
        boards=1,
        extra_boards=extra_boards,
        winner=winner,
    )


def test_the_lines_meet_whatever_the_width_of_a_name(capsys):
    ties = (
        tie(1, ("a/x", 1, 0), None, "a/x"),
        tie(1, ("東京/x", 2, 1), ("c/x", 3, 3), "c/x", extra_boards=1),
        tie(2, ("a/x", 1, 2), ("c/x", 3, 0), "a/x"),
    )
    print_bracket(Bracket(2, ties))
    assert capsys.readouterr().out.splitlines()[1:] == [
        "Semi-finals            Final",
        "(1) a/x            ─┐",
        "               bye  ├─ (1) a/x      2 ─┐",
        "·················· ─┘                  │",
        "                                       ├─ a/x",
        "(2) 東京/x       1 ─┐                  │",
        "after extra boards  ├─ (3) c/x      0 ─┘",
        "(3) c/x          3 ─┘",
    ]
