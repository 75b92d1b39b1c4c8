"""A seat held by a person at the terminal, who is shown only what the referee sends that seat."""

import signal
import sys
import time
from collections.abc import Sequence
from types import FrameType
from typing import Final

from rich.columns import Columns
from rich.console import Console, Group, RenderableType
from rich.rule import Rule
from rich.text import Text

from arena.errors import InvalidError
from arena_cli.play.move_input import meant_move
from arena_cli.terminal.card_table import WIDTH, draw_score, draw_table
from arena_cli.terminal.game_text import move_text, play_text, result_text
from arena_core.referee.seat import Answer, DealEnded, FaultKind, FinalScore, Notice
from scopone import Move, Play, Rules, View

_HOW_TO_TYPE: Final = """\
Type a move's number, or its card: 7d. Where a card has a choice, add what it
takes: 7d 3c 4s. Enter alone plays your only move. Type quit to leave.
Ranks: A 2 3 4 5 6 7 J Q K are worth 1 to 10.
Suits: D denari, C coppe, S spade, B bastoni.
A point each for most cards, most denari, the 7D, the primiera (sevens count
most), and every scopa: a capture that clears the table."""


class HumanSeat:
    """Takes as long as they like. One who leaves is absent, and so forfeits."""

    def __init__(self, names: Sequence[str], console: Console) -> None:
        self.left = False
        self.interrupted = False
        self._names = names
        self._console = console
        self._deal = 1
        self._plays_shown = 0
        self._heading_shown = False
        self._typing = False

    async def join_match(self, match_id: str, bot_seed: bytes) -> str | None:
        return None

    async def ask(self, view: View) -> Answer:
        # This blocks the event loop, which is harmless: no bot's clock is running.
        began = time.monotonic()
        move = None if self.interrupted else self._choose(view)
        elapsed_ms = (time.monotonic() - began) * 1000
        if move is None:
            self.left = True
            return Answer(0, elapsed_ms, fault=FaultKind.ABSENT, detail="left the table")
        return Answer(0, elapsed_ms, *move)

    def tell(self, notice: Notice) -> None:
        if self.left:
            return
        if isinstance(notice, DealEnded):
            self._show_new_plays(notice.plays)
            self._show(Text(), draw_score(notice, self._names), Text())
            self._deal, self._plays_shown, self._heading_shown = self._deal + 1, 0, False
        elif isinstance(notice, FinalScore):
            self._show(result_text(notice.score, notice.winner, notice.forfeit, self._names))

    async def leave(self) -> None:
        pass

    def interrupt(self, number: int, frame: FrameType | None) -> None:
        """Handles Ctrl-C: the person leaves now, or on their next turn. A second one can't wait."""
        self.interrupted = True
        signal.signal(number, signal.default_int_handler)
        if self._typing:
            raise KeyboardInterrupt

    def _choose(self, view: View) -> Move | None:
        # Without a pause, the next table would push the last deal's score off the screen unread.
        pause = self._deal > 1 and not self._heading_shown and sys.stdin.isatty()
        if pause and self._read("Press Enter for the next deal. ") is None:
            return None
        self._show_new_plays(view.plays)
        self._show_turn(view)
        while (typed := self._read("Your move: ")) is not None:
            if typed.strip().lower() in ("help", "h", "?"):
                self._show(Text(f"{_HOW_TO_TYPE}\n{_rules_in_words(view.rules)}"))
                continue
            try:
                return meant_move(typed, view)
            except InvalidError as error:
                self._show(Text(str(error), "bold"))
        return None

    def _read(self, prompt: str) -> str | None:
        """A line, or None if the person has left."""
        try:
            self._typing = True
            # Not `input(prompt)`, which misses a Ctrl-C that comes just as the prompt is written.
            print(prompt, end="", flush=True)
            typed = "quit" if self.interrupted else input()
        except UnicodeDecodeError:
            typed = "help"
        except (EOFError, KeyboardInterrupt):
            self._show(Text())
            return None
        finally:
            self._typing = False
        self._show(Text())
        return None if typed.strip().lower() in ("quit", "exit") else typed

    def _show_new_plays(self, plays: Sequence[Play]) -> None:
        if not self._heading_shown:
            self._show(Rule(f"Deal {self._deal}", style="dim"))
        for at in range(self._plays_shown, len(plays)):
            self._show(play_text(at + 1, plays[at], self._names))
        self._plays_shown, self._heading_shown = len(plays), True

    def _show_turn(self, view: View) -> None:
        table = draw_table(view, self._names, ascii_only=self._console.options.ascii_only)
        moves = [
            Text.assemble((f"{number:2}) ", "bold"), move_text(move, view.is_scopa(move)))
            for number, move in enumerate(view.legal, 1)
        ]
        self._show(table, Text(), Columns(moves, padding=(0, 3)))

    def _show(self, *parts: RenderableType) -> None:
        self._console.print(Group(*parts), width=WIDTH)


def _rules_in_words(rules: Rules) -> str:
    return "\n".join(
        [
            "A card takes every card of its value, and all the sums that it can, at once."
            if rules.take_all
            else "A card takes one card of its value; if there is none, one sum of your choice.",
            "J, Q and K take sums too." if rules.figure_sums else "J, Q and K take no sums.",
            "If any of your cards can capture, you must play one that does."
            if rules.must_capture
            else "You may lay down a card that takes nothing, even if another could capture.",
            f"The match goes to {rules.target} points.",
        ]
    )
