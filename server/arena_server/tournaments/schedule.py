"""Cron schedules."""

from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from cronsim import CronSim, CronSimError

from arena.errors import InvalidError
from arena_core.base.names import quoted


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


def run_name(event: str, starts_at: datetime, timezone: str) -> str:
    return f"{event}-{starts_at.astimezone(ZoneInfo(timezone)):%Y%m%d-%H%M}"
