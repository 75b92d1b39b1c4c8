"""A bracket in the words that the terminal and the site share."""

from arena.values import Bracket, Settings, Tie
from arena_core.base.phrases import count

_LAST_ROUNDS = ("Final", "Semi-finals", "Quarter-finals")

RANKING_NOTE = "Entrants are ranked by the rounds that they got through."


def round_name(bracket: Bracket, round: int) -> str:
    left = bracket.rounds - round
    return _LAST_ROUNDS[left] if left < len(_LAST_ROUNDS) else f"Round of {2 << left:,}"


def tie_name(bracket: Bracket, tie: Tie) -> str:
    return "Third place" if tie.third_place else round_name(bracket, tie.round).removesuffix("s")


def seeds(bracket: Bracket) -> dict[str, int]:
    return {side.bot: side.seed for tie in bracket.ties for side in (tie.top, tie.bottom) if side}


def how_decided(tie: Tie) -> str:
    """What the score alone doesn't say, if anything."""
    if tie.winner and tie.top and tie.bottom and tie.pairing is not None:
        if tie.top.wins == tie.bottom.wins:
            return "level, so by seed"
        return "after extra boards" if tie.extra_boards else ""
    if tie.winner:
        return "walkover" if tie.round > 1 else "bye"
    return "extra boards" if tie.extra_boards else ""


def outcome(tie: Tie) -> str:
    """Of a tie that was played."""
    sides = sorted(filter(None, (tie.top, tie.bottom)), key=lambda side: side.bot != tie.winner)
    (won, lost), how = sides, how_decided(tie)
    if won.wins == lost.wins:
        return f"{won.bot} wins as the better seed, after {won.wins}-{lost.wins} with {lost.bot}."
    return f"{won.bot} beat {lost.bot} {won.wins}-{lost.wins}{f' ({how})' if how else ''}."


def pairing_length(settings: Settings) -> str:
    """In any format, though only a knockout's pairings grow."""
    boards = count(settings.boards, "board")
    if settings.more_boards:
        return f"{boards} a tie at first, and {settings.more_boards:,} more each round"
    return f"{boards} a pairing"


def tie_rules(settings: Settings) -> str:
    """How a tie is decided, and what else was chosen for the bracket."""
    extra = settings.extra_boards
    boards = "as many boards again" if extra is None else count(extra, "extra board")
    sentences = [
        f"Each round adds {count(settings.more_boards, 'board')}." if settings.more_boards else "",
        f"A level tie goes to {f'{boards}, and then to ' if extra != 0 else ''}the better seed.",
        "The losing semi-finalists play for third place." if settings.third_place else "",
        "It is played in advance, and revealed a tie at a time." if settings.embargo else "",
    ]
    return " ".join(filter(None, sentences))
