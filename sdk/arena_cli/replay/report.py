"""A replay written out whole: as text, or as data."""

from collections.abc import Iterator
from typing import Any

from rich.console import RenderableType
from rich.text import Text

from arena.plain import to_plain
from arena.printable import printable
from arena_cli.replay.move_review import MoveReview
from arena_cli.replay.steps import BotAnswer, Replay, ReplayedDeal, ReplayStep
from arena_cli.terminal.card_table import WIDTH, draw_score
from arena_cli.terminal.game_text import (
    cards_text,
    move_text,
    play_text,
    result_text,
    short,
)
from arena_core.base.phrases import count
from arena_core.referee.seat import FaultKind
from scopone import Cards, Move


def whole_match(replay: Replay) -> Iterator[RenderableType]:
    plan, outcome = replay.record.plan, replay.record.outcome
    yield Text(f"Match {printable(plan.id, keep='')}, rules: {plan.rules}", "bold")
    for number, deal in enumerate(replay.deals, 1):
        start = deal.start
        yield Text(f"\nDeal {number}, dealt by seat {start.dealer}", "bold")
        for seat, hand in enumerate(start.hands):
            if replay.seat in (None, seat):
                yield Text.assemble(
                    f"    seat {seat} ", cards_text(hand), f"  {short(plan.seats[seat], 36)}"
                )
        yield Text.assemble("    table  ", cards_text(start.table, "empty"), "\n")
        for step in deal.steps:
            line = play_text(step.number, step.play, plan.seats)
            line.pad_right(max(2, 52 - line.cell_len))
            left = step.before.view(0).table_after(step.play.move)
            yield Text.assemble(line, ("table ", "dim"), cards_text(left, "empty"))
            yield from remarks(step)
            if step.review and step.is_mistake:
                yield from review_lines(step.review)
        yield Text()
        yield draw_score(deal.ended, plan.seats) if deal.ended else Text("The deal is not scored.")
    yield Text("\n") + result_text(outcome.score, outcome.winner, outcome.forfeit, plan.seats)


def remarks(step: ReplayStep) -> Iterator[Text]:
    """A logged fault, and the local bot's move if it differs."""
    if step.fault:
        yield Text(
            f"    ! fault: {step.fault}{_lateness(step)}. The referee made this move.", "bold red"
        )
    if step.bot_answer and step.differs:
        yield Text.assemble(("    * differs: your bot ", "bold"), _answer_text(step.bot_answer))


def review_lines(review: MoveReview) -> Iterator[Text]:
    """The verdict on a mistake, and then what each move was worth."""
    if review.is_mistake:
        verdict = f"    ? loses {review.loss:.1f} +/- {review.error:.1f} ({review.kind}). Better: "
        yield Text.assemble((verdict, "bold"), move_text(review.best))
    first, *others = (move_text(move) + f" {worth:+z.1f}" for move, worth in review.worth.items())
    line = Text.assemble(("    worth: ", "dim"), first)
    for other in others:
        if len(line) + len(other) + 2 < WIDTH:
            line += Text(", ") + other
        else:
            yield line + ","
            line = Text(" " * 11) + other
    yield line


def review_data(review: MoveReview) -> dict[str, Any]:
    return {
        "better": move_data(review.best),
        "loss": round(review.loss, 4),
        "error": round(review.error, 4),
        "mistake": review.is_mistake,
        "kind": review.kind if review.is_mistake else None,
        "moves": [
            {**move_data(move), "worth": round(points, 4)} for move, points in review.worth.items()
        ],
    }


def time_text(step: ReplayStep) -> str:
    """The time charged, and what else explains it."""
    if step.excused_ms:
        return f"{step.ms:,.1f} ms, {step.excused_ms:,.0f} excused"
    if step.wall_ms is not None and abs(step.wall_ms - step.ms) >= 1:
        return f"{step.ms:,.1f} ms, {step.wall_ms:,.0f} real"
    return f"{step.ms:,.1f} ms"


def _lateness(step: ReplayStep) -> str:
    if step.fault is not FaultKind.TIMEOUT or step.wall_ms is None:
        return ""
    if step.late_reply_ms is None:
        return " (no reply seen)"
    return f" (reply after {step.late_reply_ms:,.1f} ms)"


def differences(replay: Replay) -> Iterator[Text]:
    """Where the local bot, if there is one, would not have played as the log did."""
    if replay.bot is None:
        return
    turns = [(step, step.bot_answer) for step in replay.steps if step.bot_answer]
    differing = [(step, bot_answer) for step, bot_answer in turns if step.differs]
    of_turns = f"{len(differing)} of seat {replay.seat}'s {count(len(turns), 'turn')}"
    yield Text(
        f"{printable(replay.bot, keep='')} differs on {of_turns}{':' if differing else '.'}", "bold"
    )
    for step, bot_answer in differing:
        logged = f" (after a fault: {step.fault})" if step.fault else ""
        place = f"  deal {step.deal}, play {step.number:2}: logged "
        yield Text.assemble(
            place, move_text(step.play.move), logged, "; it ", _answer_text(bot_answer)
        )


def as_data(replay: Replay) -> dict[str, Any]:
    """What `--json` prints. It leaves out the seed, from which every hand would follow."""
    plan, outcome = replay.record.plan, replay.record.outcome
    return {
        "id": plan.id,
        "tournament": plan.tournament,
        "seats": plan.seats,
        "rules": to_plain(plan.rules),
        "score": outcome.score,
        "winner": outcome.winner,
        "forfeit": outcome.forfeit,
        "seat": replay.seat,
        "bot": replay.bot,
        "deals": [_deal_data(deal, replay.seat) for deal in replay.deals],
        "differences": [
            _difference_data(step, step.bot_answer)
            for step in replay.steps
            if step.bot_answer and step.differs
        ],
    }


def _answer_text(bot_answer: BotAnswer) -> Text:
    if bot_answer.move is None:
        return Text(f"faults ({bot_answer.fault}): {printable(bot_answer.detail, keep='')}")
    return Text("plays ") + move_text(bot_answer.move)


def _deal_data(deal: ReplayedDeal, shown: int | None) -> dict[str, Any]:
    start, ended = deal.start, deal.ended
    return {
        "dealer": start.dealer,
        "hands": [
            card_names(h) if shown in (None, seat) else None for seat, h in enumerate(start.hands)
        ],
        "table": card_names(start.table),
        "plays": [
            {
                "seat": step.play.seat,
                **move_data(step.play.move),
                "scopa": step.play.scopa,
                "ms": step.ms,
                "wall_ms": step.wall_ms,
                "excused_ms": step.excused_ms,
                "late_reply_ms": step.late_reply_ms,
                "fault": str(step.fault or ""),
                "table": card_names(step.before.view(0).table_after(step.play.move)),
                **({"review": review_data(step.review)} if step.review else {}),
            }
            for step in deal.steps
        ],
        "tally": [tally._asdict() for tally in ended.tally] if ended else None,
        "score": ended.score if ended else start.score,
    }


def _difference_data(step: ReplayStep, bot_answer: BotAnswer) -> dict[str, Any]:
    return {
        "deal": step.deal,
        "play": step.number,
        "logged": move_data(step.play.move),
        "bot": move_data(bot_answer.move) if bot_answer.move else None,
        "fault": str(bot_answer.fault or ""),
        "detail": bot_answer.detail,
    }


def move_data(move: Move) -> dict[str, Any]:
    return {"card": str(move.card), "captured": card_names(move.captured)}


def card_names(cards: Cards) -> list[str]:
    return [str(card) for card in cards]
