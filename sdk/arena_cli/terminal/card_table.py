"""Draws the card table and a deal's score, within 80 columns."""

from collections.abc import Sequence
from typing import Final

from rich import box
from rich.console import Group, RenderableType
from rich.panel import Panel
from rich.table import Table
from rich.text import Text

from arena_cli.terminal.game_text import card_text, cards_text, short, side_name
from arena_core.referee.record import final_piles, leftovers_of
from arena_core.referee.seat import DealEnded
from scopone import DENARI, NO_CARDS, SETTEBELLO, Cards, Play, View, primiera

WIDTH: Final = 79

_SIDE_WIDTH: Final = 17
_CENTRE_WIDTH: Final = WIDTH - 2 * _SIDE_WIDTH - 2
_CENTRE_CARDS: Final = (_CENTRE_WIDTH - 2) // 4
_SIDE_CARDS: Final = 5


def draw_table(
    view: View,
    names: Sequence[str],
    *,
    hands: Sequence[Cards] | None = None,
    play: Play | None = None,
    ascii_only: bool = False,
) -> RenderableType:
    """The table from the view's seat. `hands` shows every hand; `play` marks the move to come."""

    def seat(offset: int, width: int, in_a_row: int) -> Text:
        number = (view.seat + offset) % 4
        hand = hands[number] if hands else view.hand if number == view.seat else None
        faces = _faces(number, view.hand_sizes[number], hand, play)
        rows = [Text(" ").join(faces[at : at + in_a_row]) for at in range(0, 10, in_a_row)]
        to_move = number == (view.dealer + 1 + len(view.plays)) % 4
        title = f"{'> ' * to_move}seat {number}{', dealer' * (number == view.dealer)}"
        label = [
            Text(title, "bold reverse" if to_move else "bold"),
            Text(short(names[number], width)),
        ]
        heading = [Text(": ").join(label)] if in_a_row == 10 else label
        return Text("\n", justify="center").join(heading + rows)

    middle = Table.grid(padding=(0, 1), collapse_padding=True)
    for width in (_SIDE_WIDTH, _CENTRE_WIDTH, _SIDE_WIDTH):
        middle.add_column(width=width, justify="center", vertical="middle", overflow="fold")
    centre = _table_cards(view.table, play.captured if play else NO_CARDS, ascii_only)
    middle.add_row(seat(3, _SIDE_WIDTH, _SIDE_CARDS), centre, seat(1, _SIDE_WIDTH, _SIDE_CARDS))

    whole = Table.grid()
    whole.add_column(width=WIDTH, justify="center")
    for row in (seat(2, _CENTRE_WIDTH, 10), middle, seat(0, _CENTRE_WIDTH, 10)):
        whole.add_row(row)
    return Group(_piles(view, names), Text(), whole)


def draw_score(ended: DealEnded, names: Sequence[str]) -> RenderableType:
    """Each item of a deal's score, with the counts that decided it."""
    piles, leftovers = final_piles(ended.plays), leftovers_of(ended.plays)
    counts = [
        (len(pile), len(pile & DENARI), "7D" * (SETTEBELLO in pile), primiera(pile) or "none", "")
        for pile in piles
    ]
    table = Table(box=box.ROUNDED, border_style="dim")
    table.add_column(f"Deal {ended.deal + 1}")
    for side in (0, 1):
        heading = Text(f"Side {side}\n{short(side_name(side, names), 28)}")
        table.add_column(heading, justify="right", min_width=12, overflow="fold")
    for item, name in enumerate(ended.tally[0]._fields):
        table.add_row(name, *(_item(counts[s][item], ended.tally[s][item]) for s in (0, 1)))
    table.add_section()
    table.add_row("this deal", *(str(tally.total) for tally in ended.tally))
    table.add_row("match", *map(str, ended.score), style="bold")
    if not leftovers:
        return table
    note = f" to side {int(leftovers <= piles[1])}, which captured last."
    return Group(Text.assemble("Left on the table: ", cards_text(leftovers), note), table)


def _item(count: object, points: int) -> Text:
    won = (f"+{points}", "bold") if points else (" -", "dim")
    return Text.assemble(f"{count}   ", won)


def _piles(view: View, names: Sequence[str]) -> Table:
    table = Table(box=None, pad_edge=False, header_style="dim", width=WIDTH)
    table.add_column(ratio=1, overflow="fold")
    for heading in ("points", "cards", "denari", "sevens", "7D", "scope"):
        table.add_column(heading, justify="right", min_width=3)
    for side, pile in enumerate(view.piles):
        who = short(side_name(side, names), 22)
        table.add_row(
            Text.assemble((f"Side {side} ({side}+{side + 2}) ", "bold"), who),
            Text(str(view.score[side]), "bold"),
            str(len(pile)),
            str(len(pile & DENARI)),
            str(sum(card.value == 7 for card in pile)),
            "yes" if SETTEBELLO in pile else "-",
            str(view.scope[side]),
        )
    return table


def _faces(seat: int, size: int, hand: Cards | None, play: Play | None) -> list[Text]:
    """A hand's cards, or their backs. The card being played is face up, in brackets."""
    played = play.card if play and play.seat == seat else None
    if hand is None:
        faces = [Text("##", "dim")] * (size - bool(played))
        hand = Cards(played.bit if played else 0)
    else:
        faces = []
    return faces + [
        Text.assemble("[", card_text(card), "]", style="bold")
        if card is played
        else card_text(card)
        for card in hand
    ]


def _table_cards(table: Cards, taken: Cards, ascii_only: bool) -> Panel:
    top, side, bottom = ("+--+", "|", "+--+") if ascii_only else ("╭──╮", "│", "╰──╯")
    cards, lines = list(table), list[Text]()
    for at in range(0, len(cards), _CENTRE_CARDS):
        row = cards[at : at + _CENTRE_CARDS]
        marks = Text("".join(" ^^ " if card in taken else "    " for card in row), "bold")
        faces = Text().join(Text.assemble(side, card_text(card), side) for card in row)
        lines += [Text(top * len(row)), faces, Text(bottom * len(row)), marks]
    lines = lines or [Text(), Text("empty", "dim"), Text(), Text()]
    for line in lines:
        # Centred here, as Rich would first strip the spaces that keep a mark under its card.
        line.pad_left((_CENTRE_WIDTH - 2 - line.cell_len) // 2)
    return Panel(Text("\n", justify="left").join(lines), padding=0, border_style="green")
