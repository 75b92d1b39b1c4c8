"""Starting a grading, and choosing its field. Each public function runs in one transaction."""

from dataclasses import replace
from datetime import datetime

from sqlmodel import Session

from arena.errors import InvalidError, LimitError
from arena.grades import Submission
from arena.times import find_zone
from arena.values import BotKind, Caller, Format, Settings, TournamentState, VersionState
from arena_core.base.limits import Limits
from arena_core.base.names import actor_of, checked_name
from arena_core.base.phrases import local_time
from arena_core.formats.grading import can_be_baseline
from arena_server.store import bots, teams, tournaments, versions
from arena_server.store.models import BotRow, TournamentRow, utc_now
from arena_server.tournaments import auto_entry, entrant_versions, lifecycle
from arena_server.tournaments.admission import EntrantList
from arena_server.tournaments.settings import checked


def start(
    session: Session, name: str | None, settings: Settings, caller: Caller, limits: Limits
) -> int:
    """Its entries closed at `as_of`. The teams join once the uploads before that are tried."""
    now = utc_now()
    settings = checked(replace(settings, format=Format.GRADING, embargo=True), now)
    baselines = dict(_baseline(session, each, caller) for each in settings.against)
    if len({bot.id for bot in baselines.values()}) < len(settings.against):
        raise InvalidError("a baseline is named twice. Name each bot once.")
    if len(teams.ordinary(session)) + len(baselines) > limits.entrants:
        raise LimitError(f"teams and baselines are over {limits.entrants:,}, the limit entrants.")
    settings = replace(
        settings,
        against=tuple(baselines),
        as_of=_passed(settings.as_of, settings.timezone),
        partner=settings.partner and bots.find_partner(session, settings.partner),
    )
    if name is None:
        today = now.astimezone(find_zone(settings.timezone)).date()
        name = lifecycle.free_name(session, f"grading-{today}")
    lifecycle.check_free(session, name := checked_name(name, "grading", limits.name_length))

    row = lifecycle.add(session, name, settings, None)
    row.pool, row.closes_at, row.entries_closed = None, settings.as_of, True
    row.state, row.started_at = TournamentState.RUNNING, now
    field = EntrantList(session, row, limits)
    for full, bot in baselines.items():
        entrant = field.admit(bot, asked_for=True)
        if number := full.partition("@")[2]:
            entrant.named_version = int(number)
            entrant_versions.pin_fixed(session, entrant)
    tournaments.record_act(session, row, actor_of(caller), "grade")
    return row.id


def admit_teams(session: Session, row: TournamentRow, limits: Limits) -> None:
    field, chosen = (
        EntrantList(session, row, limits),
        auto_entry.choices(session, (), row.closes_at),
    )
    graded = [chosen[team.id] for team in teams.ordinary(session) if team.id in chosen]
    field.admit_eligible(graded)
    for bot in graded:
        if entrant := field.entrants.get(bot.id):
            entrant_versions.pin_anew(session, row, entrant, row.closes_at)


def submissions(session: Session, as_of: datetime | None) -> list[Submission]:
    chosen, found = auto_entry.choices(session, (), as_of := _passed(as_of, "UTC")), []
    for team in teams.ordinary(session):
        bot = chosen.get(team.id)
        version = bot and versions.current(session, bot, as_of)
        described = versions.describe(bot, version) if bot and version else None
        found.append(Submission(team.name, described))
    return found


def _passed(as_of: datetime | None, zone: str) -> datetime:
    if as_of and not 1 < as_of.year < 9000:
        raise InvalidError(f"as_of is in the year {as_of.year}. Check the date.")
    if as_of and as_of > utc_now():
        raise InvalidError(
            f"as_of is still to come: {local_time(as_of, zone)}. "
            'Give a time that has passed, with its date: "2030-01-31 18:00".'
        )
    return as_of or utc_now()


def _baseline(session: Session, name: str, caller: Caller) -> tuple[str, BotRow]:
    """Its name in the results, which for an upload holds a version."""
    bot_name, at, _ = name.partition("@")
    bot = bots.find(session, bot_name, caller)
    if bot.kind == BotKind.HOUSE and not at:
        return bot.name, bot
    number = bot.version
    if at:
        _, version = versions.find(session, name, caller)
        number = version.number if version.state == VersionState.PASSED else None
    if number is None or not can_be_baseline(bot.name):
        raise InvalidError(
            f"{name.strip()} can't be a baseline. Name a house bot, or an upload of the "
            "organiser's that has passed its trial."
        )
    return bots.versioned(bot.name, number), bot
