"""Values in the words that the pages use."""

from arena.values import Pairing, PairingState, Settings, Tie, Tournament, TournamentState
from arena_core.base.phrases import count
from arena_core.formats.adaptive_plan import AdaptivePlan
from arena_core.formats.field_words import awaits_auto_entry, field_size
from arena_core.formats.registry import FORMATS, is_continuous

PACES = {
    "under_1_ms": "Under 1 ms",
    "under_10_ms": "1 to 10 ms",
    "under_100_ms": "10 to 100 ms",
    "under_1000_ms": "0.1 to 1 s",
    "slower": "1 s or more",
}


def progress(t: Tournament) -> str:
    """Where a tournament has got to. It changes seldom enough to be read aloud."""
    if t.state is TournamentState.OPEN:
        return field_size(t).capitalize() if awaits_auto_entry(t) else f"{field_size(t)} so far"
    if t.state is TournamentState.FINISHED:
        return f"{count(t.round, 'round')} played"
    if t.round and is_continuous(t.settings):
        return f"Round {t.round:,}"
    if t.round:
        return f"Round {t.round:,} of {t.rounds:,}"
    return "Never started" if t.state.over else "Starting"


def no_entrants(t: Tournament) -> str:
    if awaits_auto_entry(t):
        return "None yet. Teams’ bots are entered for them when entries close."
    return "Nobody has entered."


def format_name(t: Tournament) -> str:
    if t.practice:
        return "Unrated practice"
    if t.settings.against:
        return "Unrated grading"
    return FORMATS[t.settings.format].label.capitalize()


def unrevealed(settings: Settings, pairing: Pairing | Tie) -> bool:
    """Under embargo, a tie reads as running, with no wins, until it is revealed."""
    return settings.embargo and pairing.state is PairingState.RUNNING


def withheld(settings: Settings) -> str:
    """What stands in place of an `unrevealed` result."""
    return "Shown at the end" if settings.against else "To be revealed"


def budget(t: Tournament) -> str:
    return str(AdaptivePlan.of(t.settings))


def part(number: int, parts: int) -> str:
    return f", {number} of {parts}" if parts > 1 else ""


def points(value: float) -> str:
    """Halves as a chess crosstable writes them."""
    whole, half = divmod(round(value * 2), 2)
    return f"{whole:,}{'½' * half}" if whole or not half else "½"


def signed(value: int) -> str:
    return f"{value:+,}".replace("-", "−") if value else "0"


def milliseconds(ms: float) -> str:
    if ms < 0.1:
        return "<0.1 ms"
    if ms >= 1000:
        return f"{ms / 1000:,.2f}".rstrip("0").rstrip(".") + " s"
    return f"{round(ms, 1 if ms < 10 else 0):g} ms"


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:]
