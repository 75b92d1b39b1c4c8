"""Takes the most valuable cards, and is wary of leaving a scopa. `tune.py` finds its weights."""

import os

from scopone import DENARI, SETTEBELLO, Card, Move, View, sweepers

# On a server no parameter is set, so write the best values here before you submit.
DENARO = float(os.environ.get("PARAM_DENARO", 0.05))
SEVEN = float(os.environ.get("PARAM_SEVEN", 0.05))
CAUTION = float(os.environ.get("PARAM_CAUTION", 0.0))


def worth(card: Card) -> float:
    return 0.1 + DENARO * (card in DENARI) + SEVEN * (card.rank == "7") + (card is SETTEBELLO)


def value(view: View, move: Move) -> float:
    taken = sum(map(worth, move.captured)) + view.is_scopa(move)
    threats = len(sweepers(view.table_after(move), view.rules) & view.unseen)
    return (taken + worth(move.card) if move.captured else -worth(move.card)) - CAUTION * threats


def play(view: View) -> Move:
    return max(view.legal, key=lambda move: value(view, move))
