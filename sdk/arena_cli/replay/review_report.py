"""A log's review written out: as text, or as data."""

from pathlib import Path
from typing import Any

from rich.text import Text

from arena.printable import printable
from arena_cli.replay.move_review import KINDS
from arena_cli.replay.report import card_names, move_data, review_data
from arena_cli.replay.review_totals import BotLosses, LogReview, Mistake
from arena_cli.terminal.game_text import cards_text, move_text
from arena_cli.terminal.output import console, narrate, say
from arena_cli.terminal.render import print_table
from arena_core.base.phrases import command, count


def print_review(review: LogReview, log: Path) -> None:
    """The totals come last, where a terminal leaves them in sight."""
    if review.worst:
        say("The costliest moves, each judged by what its seat could see", "bold")
    else:
        say("No move is a clear mistake.", "bold")
    for number, mistake in enumerate(review.worst, 1):
        _print_mistake(number, mistake, log)

    bots = _least_loss_first(review)
    say(f"\nPoints lost for each decision, in {count(review.matches, 'match')}", "bold")
    print_table(
        ["Bot", ">Decisions", ">Mistakes", ">Loss", ">95% interval"],
        (
            [bot, f"{of.decisions:,}", f"{of.mistakes:,}", f"{of.loss:z.3f}", _interval(of)]
            for bot, of in bots
        ),
    )
    say("\nThat loss, by kind", "bold")
    print_table(
        ["Bot", *(">" + kind.replace(" ", "\n") for kind in KINDS)],
        ([bot, *(f"{points:z.3f}" for points in _kinds(of).values())] for bot, of in bots),
    )
    narrate("\nThis is advice, from simulations. Only matches show which bot is better.", "dim")


def as_data(review: LogReview, log: Path) -> dict[str, Any]:
    return {
        "matches": review.matches,
        "bots": [
            {
                "bot": bot,
                "decisions": of.decisions,
                "loss": round(of.loss, 4),
                "error": of.error and round(of.error, 4),
                "total": round(of.total, 4),
                "mistakes": of.mistakes,
                "kinds": {kind: round(points, 4) for kind, points in _kinds(of).items()},
            }
            for bot, of in _least_loss_first(review)
        ],
        "worst": [
            {
                "match": each.match,
                "deal": each.step.deal,
                "play": each.step.number,
                "bot": each.bot,
                "seat": each.step.play.seat,
                "hand": card_names(each.step.before.hands[each.step.play.seat]),
                "table": card_names(each.step.before.table),
                "played": move_data(each.review.played),
                **review_data(each.review),
                "replay": _replay_command(each, log),
            }
            for each in review.worst
        ],
    }


def _print_mistake(number: int, mistake: Mistake, log: Path) -> None:
    step, review = mistake.step, mistake.review
    loss = f"{review.loss:.1f} +/- {review.error:.1f} points"
    say(f"\n{number:2}. {printable(mistake.bot, keep='')} loses {loss}: {review.kind}", "bold")
    facts = {
        "hand": cards_text(step.before.hands[step.play.seat]),
        "table": cards_text(step.before.table, "empty"),
        "played": move_text(review.played),
        "better": move_text(review.best),
    }
    for label, text in facts.items():
        console.print(Text.assemble((f"    {label:8}", "dim"), text), soft_wrap=True)
    say(f"    {_replay_command(mistake, log)}", "dim")


def _replay_command(mistake: Mistake, log: Path) -> str:
    place = ["--deal", str(mistake.step.deal), "--play", str(mistake.step.number)]
    return command("replay", str(log), flags=["--match", mistake.choice, *place, "--review"])


def _least_loss_first(review: LogReview) -> list[tuple[str, BotLosses]]:
    return sorted(review.bots.items(), key=lambda pair: (not pair[1].decisions, pair[1].loss))


def _kinds(losses: BotLosses) -> dict[str, float]:
    return {kind: losses.for_a_decision(losses.kinds[kind]) for kind in KINDS}


def _interval(losses: BotLosses) -> str:
    if (error := losses.error) is None:
        return "too few deals"
    return f"{losses.loss - error:z.3f} to {losses.loss + error:z.3f}"
