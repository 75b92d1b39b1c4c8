"""Time zones and cron schedules."""

from datetime import UTC, datetime
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from cronsim import CronSim, CronSimError

from arena.errors import InvalidError
from arena_core.base.names import did_you_mean, quoted


def zone_named(name: str) -> str:
    """The proper spelling of an IANA time zone."""
    if zone := _zones().get(name.strip().lower()):
        return zone
    hint = did_you_mean(name, _zones().values()) or " Use a name such as Europe/Rome."
    raise InvalidError(f"there is no time zone {quoted(name)}.{hint}")


def next_run(cron: str, timezone: str, after: datetime) -> datetime:
    """The first time later than `after` that `cron` names, in UTC.

    A daily time that a clock change skips fires when the clocks have changed, and one that it
    repeats fires the first time only.
    """
    problem = "it needs five fields: minute, hour, day, month and weekday"
    if len(cron.split()) == 5:  # cronsim would read a sixth as seconds
        try:
            times = CronSim(cron, after.astimezone(ZoneInfo(timezone)))
            return next(time for time in (t.astimezone(UTC) for t in times) if time > after)
        except CronSimError as error:
            problem = str(error).lower()
        except StopIteration:
            problem = "it never fires"
    raise InvalidError(
        f'can\'t use the cron {quoted(cron)}: {problem}. Every night at 02:30 is "30 2 * * *".'
    )


def local_time(moment: datetime, timezone: str) -> str:
    return f"{moment.astimezone(ZoneInfo(timezone)):%Y-%m-%d %H:%M} {timezone}"


def run_name(event: str, starts_at: datetime, timezone: str) -> str:
    return f"{event}-{starts_at.astimezone(ZoneInfo(timezone)):%Y%m%d-%H%M}"


@cache
def _zones() -> dict[str, str]:
    return {zone.lower(): zone for zone in available_timezones()}
