"""Steps through a replay by key, on the terminal's alternate screen."""

from collections.abc import Callable, Iterator
from contextlib import closing
from typing import Final

from rich.console import Group, RenderableType
from rich.text import Text

from arena_cli.replay.report import remarks, review_lines, time_text
from arena_cli.replay.steps import Replay, ReplayStep
from arena_cli.terminal.card_table import WIDTH, draw_score, draw_table
from arena_cli.terminal.game_text import play_text, result_text, short
from arena_cli.terminal.keys import key_presses
from arena_cli.terminal.output import console

_QUIT: Final = ("q", "Q", "\x1b", "\x03", "\x04")
_EARLIER_PLAYS: Final = 2
_REMARKS: Final = 2
_HEIGHT: Final = 24


def fits() -> bool:
    return console.width >= WIDTH and console.height >= _HEIGHT


def browse(cursor: "ReplayCursor") -> None:
    with console.screen(), closing(key_presses()) as keys:
        while True:
            with console:  # One write, so that nothing flickers.
                console.clear()
                console.print(cursor.page(), width=WIDTH)
                console.print(cursor.help(), end="", no_wrap=True, overflow="crop")
            if (key := next(keys, "q")) in _QUIT:
                return
            cursor.press(key)


class ReplayCursor:
    """A place in a replay, and whose cards are showing."""

    def __init__(
        self, replay: Replay, start: ReplayStep | None = None, *, ascii_only: bool = False
    ) -> None:
        self._replay = replay
        self._ascii_only = ascii_only
        self._seat = replay.seat
        # A page is a deal's index with one of its steps, or with None for its score.
        self._pages = [
            (index, step) for index, deal in enumerate(replay.deals) for step in (*deal.steps, None)
        ]
        self._at = self._pages.index((start.deal - 1, start)) if start else 0
        self._notice = ""

    def press(self, key: str) -> None:
        self._notice = ""
        match key:
            case "right" | "l" | " " | "\n" | "\r":
                self._at = min(self._at + 1, len(self._pages) - 1)
            case "left" | "h" | "\x7f" | "\b":
                self._at = max(self._at - 1, 0)
            case "down" | "j" | "up" | "k":
                ends = [
                    at for at, (_, step) in enumerate(self._pages) if not step or step.number == 1
                ]
                self._jump(ends, forwards=key in ("down", "j"))
            case "home" | "g":
                self._at = 0
            case "end" | "G":
                self._at = len(self._pages) - 1
            case "s" | "S":
                self._find("scopa", lambda step: step.play.scopa, forwards=key.islower())
            case "f" | "F":
                self._find("fault", lambda step: bool(step.fault), forwards=key.islower())
            case "d" | "D":
                self._find("difference", lambda step: step.differs, forwards=key.islower())
            case "m" | "M" if self._replay.reviewed:
                self._find("mistake", lambda step: step.is_mistake, forwards=key.islower())
            case "0" | "1" | "2" | "3":
                self._seat = int(key)
            case "a" | "A":
                self._seat = None

    def page(self) -> RenderableType:
        index, step = self._pages[self._at]
        plan = self._replay.record.plan
        place = f"play {step.number} of {4 * plan.rules.hand_size}" if step else "score"
        shown = "all hands" if self._seat is None else f"seat {self._seat}'s view"
        title = Text(f" Deal {index + 1} of {len(self._replay.deals)}, {place}, {shown}", "reverse")
        about = Text(short(f"{plan.id}, {plan.rules}", WIDTH - title.cell_len - 3) + " ")
        title.pad_right(WIDTH - title.cell_len - about.cell_len)
        return Group(title + about, *(self._play(step) if step else self._score(index)))

    def help(self) -> Text:
        if self._notice:
            return Text(self._notice, "bold")
        finds = "s/f/d scopa/fault/diff" if self._replay.bot else "s/f scopa/fault"
        if self._replay.reviewed:
            return Text(f"arrows step  m mistake  {finds}  0-3/a view  q quit", "dim")
        return Text(f"left/right play  up/down deal  {finds}  0-3/a view  q quit", "dim")

    def _play(self, step: ReplayStep) -> Iterator[RenderableType]:
        names = self._replay.record.plan.seats
        yield draw_table(
            step.before.view(self._seat or 0),
            names,
            hands=step.before.hands if self._seat is None else None,
            play=step.play,
            ascii_only=self._ascii_only,
        )
        yield Text()
        said = self._remarks(step)
        # A long review takes the place of the earlier plays.
        for number in range(step.number - _EARLIER_PLAYS + len(said) - _REMARKS, step.number):
            earlier = step.before.plays[number - 1] if number > 0 else None
            yield Text("  ") + play_text(number, earlier, names) if earlier else Text()
        took = (f"  {time_text(step)}", "dim")
        yield Text.assemble("> ", play_text(step.number, step.play, names), took, style="bold")
        yield from said

    def _remarks(self, step: ReplayStep) -> list[Text]:
        said = [*remarks(step)]
        if self._seat not in (None, step.play.seat):
            said = said[: bool(step.fault)]  # Another move would give a card away.
        elif step.review:
            said += review_lines(step.review)
        for line in said:
            line.truncate(WIDTH)
        return said[: _REMARKS + _EARLIER_PLAYS] + [Text()] * (_REMARKS - len(said))

    def _score(self, index: int) -> Iterator[RenderableType]:
        record, ended = self._replay.record, self._replay.deals[index].ended
        names, outcome = record.plan.seats, record.outcome
        yield Text()
        yield draw_score(ended, names) if ended else Text("The deal is not scored.")
        if index == len(self._replay.deals) - 1:
            yield Text("\n") + result_text(outcome.score, outcome.winner, outcome.forfeit, names)
        yield Text()

    def _find(self, what: str, wanted: Callable[[ReplayStep], bool], *, forwards: bool) -> None:
        places = [at for at, (_, step) in enumerate(self._pages) if step and wanted(step)]
        if not self._jump(places, forwards=forwards):
            self._notice = f"There is no {'later' if forwards else 'earlier'} {what}."

    def _jump(self, places: list[int], *, forwards: bool) -> bool:
        ahead = [at for at in places if (at > self._at if forwards else at < self._at)]
        if ahead:
            self._at = ahead[0 if forwards else -1]
        return bool(ahead)
