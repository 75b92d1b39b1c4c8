"""A tournament's progress and settings, in words."""

from arena.client import Client
from arena.errors import ArenaError
from arena.values import Settings, Tournament, TournamentState
from arena_cli.terminal.estimate import DurationEstimate
from arena_cli.terminal.output import warn
from arena_core.base.phrases import count, duration, moment, zone_label
from arena_core.formats.adaptive_plan import AdaptivePlan
from arena_core.formats.field_words import field_size
from arena_core.formats.knockout_words import pairing_length, tie_rules
from arena_core.formats.registry import FORMATS, is_continuous
from arena_core.referee.plan import Timing

_QUEUE_NOTE = "longer if hosted bots have to wait for a table"


def status(t: Tournament) -> str:
    """Where a tournament has got to, in a line."""
    if t.state is TournamentState.OPEN:
        line = f"{t.name} is open, with {field_size(t)}"
        if t.starts_at:
            line += f"; it starts {moment(t.starts_at, t.settings.timezone)}"
    elif t.state is TournamentState.FINISHED:
        played = count(t.matches_played, "match")
        line = f"{t.name} has finished: {count(t.round, 'round')}, {played}"
    elif t.round and is_continuous(t.settings):
        played = f"{count(t.entrants, 'entrant')}, {count(t.matches_played, 'match')}"
        line = f"{t.name} is {t.state}: {played}, round {t.round}"
    elif t.round:
        line = (
            f"{t.name} is {t.state}: round {t.round} of {t.rounds}, "
            f"{t.matches_played:,} of {count(t.matches_planned, 'match')}"
        )
    else:
        line = f"{t.name} is {'starting' if t.state is TournamentState.RUNNING else t.state}"
    return " ".join(filter(None, [f"{line}.", notice(t)]))


def notice(t: Tournament) -> str:
    """Why nothing is being played, if there is a reason."""
    parts = [f"Reason: {t.reason}"] if t.reason else []
    if t.next_round_at:
        at = moment(t.next_round_at, t.settings.timezone)
        parts.append(f"The next round starts {at}.")
    return " ".join(parts)


def facts(
    t: Tournament, estimate: DurationEstimate | None = None, key: str | None = None
) -> list[tuple[str, str]]:
    s = t.settings
    is_bounded, end = not (t.state.over or is_continuous(s)), t.ended_at or s.ends_at
    lines = [
        ("Format", _format(t)),
        ("Budget", str(AdaptivePlan.of(s)) if s.matches else None),
        ("Ties", tie_rules(s) if FORMATS[s.format].eliminates else None),
        ("Rules", f"{s.rules.name}, to {s.rules.target} points" if s.rules.name else str(s.rules)),
        ("Clock", str(Timing.of(s))),
        ("Partner", s.partner),
        ("Baselines", ", ".join(s.against)),
        ("Entry", None if t.practice or s.against else _entry(s)),
        ("Repeats", s.cron and f"{s.cron} ({zone_label(s.timezone)})"),
        ("Entries end", t.closes_at and moment(t.closes_at, s.timezone)),
        ("Start", moment(t.starts_at, s.timezone) if t.starts_at else "when the organiser says"),
        ("Pause", f"{duration(s.pause_s)} between rounds" if s.pause_s else None),
        ("End", end and moment(end, s.timezone)),
        ("End", "when the organiser says" if is_continuous(s) and not end else None),
        ("Likely", str(estimate) if estimate else None),
        ("", estimate.assumptions if estimate else None),
        ("Worst case", worst_case(t) if is_bounded else None),
        ("", _QUEUE_NOTE if is_bounded and not t.practice else None),
        ("Commitment", t.commitment),
        ("Secret", t.secret),
        ("Signing key", key),
    ]
    return [(label, text) for label, text in lines if text]


def signing_key(client: Client) -> str | None:
    try:
        return client.signing_key()
    except ArenaError as error:  # A server before 0.2.0 has none, and the other facts still hold.
        warn(f"No signing key to show: {error}")
        return None


def worst_case_s(t: Tournament) -> float | None:
    """The longest that it can take, or `None` while there is no field to count rounds from."""
    rounds = _rounds(t)
    return rounds * t.worst_round_s + (rounds - 1) * t.settings.pause_s if rounds else None


def worst_case(t: Tournament) -> str:
    total_s = worst_case_s(t)
    if total_s is None:
        each = duration(t.worst_round_s + t.settings.pause_s)
        return f"{each} a round; the number of rounds depends on the field"
    if _depends_on_field(t):
        return f"{duration(total_s)} with these entrants; it depends on the field"
    return f"{duration(total_s)}, if every clock runs down"


def _rounds(t: Tournament) -> int:
    if is_continuous(t.settings):
        return 0
    if _depends_on_field(t):
        return t.rounds if t.entrants > 1 else 0
    return t.rounds if t.round else t.settings.rounds or 0


def _depends_on_field(t: Tournament) -> bool:
    return t.state is TournamentState.OPEN and t.settings.rounds is None


def _format(t: Tournament) -> str:
    parts = [FORMATS[t.settings.format].label]
    if t.practice:
        parts = ["private, unrated practice" if t.private else "unrated practice"]
    elif not _depends_on_field(t) and _rounds(t):
        parts.append(count(_rounds(t), "round"))
    return ", ".join([*parts, pairing_length(t.settings)])


def _entry(s: Settings) -> str:
    parts = [
        f"{count(s.per_team, 'bot')} a team",
        "hosted bots only" if s.hosted_only else "",
        "by invitation" if s.invite_only else "",
        f"the top {s.qualify_top} of {s.qualify_from}" if s.qualify_from else "",
        "in the versions that qualified" if s.keep_versions else "",
        "active bots enter by themselves" if s.auto_enter else "",
    ]
    return ", ".join(filter(None, parts))
