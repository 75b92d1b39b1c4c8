"""Cards, plays and results as lines of text. The words are ASCII, and colour only repeats them."""

from collections.abc import Iterable, Sequence
from typing import Final

from rich.text import Text

from arena.printable import printable
from scopone import SETTEBELLO, Card, Move, Play

_SUIT_STYLES: Final = {"D": "yellow", "C": "red", "S": "cyan", "B": "green"}
_NAME_WIDTH: Final = 20


def short(name: str, width: int = _NAME_WIDTH) -> str:
    """A name in at most `width` columns. Its end is kept: that tells paths and versions apart."""
    text = printable(name, keep="")
    if Text(text).cell_len <= width:
        return text
    text = text[-width:]
    while Text(text).cell_len > width - 2:
        text = text[1:]
    return ".." + text


def card_text(card: Card) -> Text:
    style = _SUIT_STYLES[card.suit]
    return Text.assemble((str(card), f"bold {style}" if card is SETTEBELLO else style))


def cards_text(cards: Iterable[Card], empty: str = "none") -> Text:
    return Text(" ").join(map(card_text, cards)) or Text(empty, "dim")


def move_text(move: Move, scopa: bool = False) -> Text:
    text = card_text(move.card)
    if move.captured:
        text += Text(" takes ") + cards_text(move.captured)
    if scopa:
        text.append("  SCOPA!", "bold magenta")
    return text


def play_text(number: int, play: Play, names: Sequence[str]) -> Text:
    """One line of a list of plays, which lines up with the others."""
    who = Text(short(names[play.seat]))
    who.align("left", max(Text(short(name)).cell_len for name in names))
    lead = Text.assemble((f"{number:2}. ", "dim"), f"seat {play.seat} ", who, "  ")
    return lead + move_text(play.move, play.scopa)


def side_name(side: int, names: Sequence[str]) -> str:
    return " & ".join(dict.fromkeys(names[side::2]))


def result_text(
    score: tuple[int, int], winner: int | None, forfeit: bool, names: Sequence[str]
) -> Text:
    if winner is None:
        return Text("Both sides were absent, and nobody wins.", "bold")
    how = " by forfeit" if forfeit else ""
    who = printable(f"Side {winner} ({side_name(winner, names)})", keep="")
    return Text(f"{who} wins{how}, {score[winner]}-{score[1 - winner]}.", "bold")
