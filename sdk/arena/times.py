"""Times, durations and zones as people type them."""

import re
import warnings
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, timezone
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

import tzlocal

from arena.errors import InvalidError
from arena.spelling import did_you_mean

_UNITS_S = {"d": 86_400, "h": 3_600, "m": 60, "s": 1}
_SPAN = r"(\d{1,9})\s*(d|days?|h|hours?|hrs?|m|mins?|minutes?|s|secs?|seconds?)(?![a-z])\s*"
_OFFSET = r"(?:utc|gmt)? ?(?P<hours>[+-]\d\d?)(?::?(?P<minutes>[0-5]\d))?"
_MOMENT = re.compile(
    r"(?:(?P<day>[^:]*?)(?:,? at |,? |(?<=\d)t))??"
    r"(?P<hour>\d\d?)(?:[:.](?P<minute>\d\d)(?::(?P<second>\d\d)(?:\.\d+)?)?)?"
    rf" ?(?P<half>am|pm)? ?(?P<offset>z|utc|gmt|{_OFFSET})?"
)
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_DATE_FORMATS = ("%Y %m %d", "%d %m %Y", "%m %d %Y", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y")
_EXAMPLES = '"2030-01-31 18:00", "18:00", "tomorrow 9am" or "in 30m"'


def find_zone(name: str) -> ZoneInfo:
    """The IANA zone of this name, in any letter case; a city alone will do.

    "GMT+2", "UTC+2" and "+02:00" are two hours ahead of UTC, which IANA calls "Etc/GMT-2".
    """
    words = name.strip().lower().replace("\N{MINUS SIGN}", "-")
    if offset := re.fullmatch(_OFFSET, words.replace(" ", "")):
        return _fixed_zone(name, _utc_offset(offset))
    wanted, zones = words.replace(" ", "_"), _zones()
    cities = [zone for key, zone in zones.items() if key.endswith(f"/{wanted}")]
    if wanted not in zones and len(cities) != 1:
        hint = did_you_mean(name, zones.values())
        raise InvalidError(
            f"unknown time zone {name[:100]!r}.{hint} Use an IANA name or an offset, such as "
            "Europe/Rome or UTC+2."
        )
    return ZoneInfo(zones.get(wanted) or cities[0])


def local_zone() -> ZoneInfo | None:
    """This machine's zone, if it has a name that can be found."""
    # tzlocal warns where it has to guess, and a guess could start a tournament at the wrong hour.
    with (
        suppress(Warning, ValueError, KeyError, OSError, InvalidError),
        warnings.catch_warnings(action="error", category=UserWarning),
    ):
        return find_zone(str(tzlocal.reload_localzone()).replace("Etc/UTC", "UTC"))
    return None


def parse_duration_s(text: str) -> int:
    """Seconds from "90", "5m", "1h30m" or "2 hours"."""
    words = text.strip().lower()
    if re.fullmatch(r"\d{1,9}", words):
        return int(words)
    if not re.fullmatch(f"(?:{_SPAN})+", words):
        raise InvalidError(f'{text!r} is not a duration. Write one like "90s", "5m" or "1h30m".')
    return sum(int(count) * _UNITS_S[unit[0]] for count, unit in re.findall(_SPAN, words))


def parse_time(text: str, zone: ZoneInfo, now: datetime, on: date | None = None) -> datetime:
    """The moment that `text` names in `zone`.

    A time of day alone falls `on` that date if there is one, and is otherwise the next to come.
    """
    words, now = " ".join(text.lower().split()), now.astimezone(zone)
    try:
        # Converting to the zone first refuses a time that would overflow the year 9999 there.
        return _moment(words, zone, now, on).astimezone(zone).astimezone(UTC)
    except (ValueError, OverflowError):
        raise InvalidError(f"{text!r} is not a time. Write one like {_EXAMPLES}.") from None


def in_zone(wall: datetime, zone: ZoneInfo) -> datetime:
    """The one moment at which the clocks of `zone` show `wall`."""
    early, late = wall.replace(tzinfo=zone), wall.replace(tzinfo=zone, fold=1)
    shown = f"{wall:%Y-%m-%d %H:%M}"
    if early.astimezone(UTC).astimezone(zone).replace(tzinfo=None) != wall:
        raise InvalidError(
            f"{shown} doesn't exist in {zone}: the clocks go forward then. Choose another time."
        )
    if early.utcoffset() != late.utcoffset():
        first, second = (each.isoformat(" ", "minutes") for each in (early, late))
        raise InvalidError(
            f"{shown} happens twice in {zone}: the clocks go back then. "
            f'Write "{first}" for the first or "{second}" for the second.'
        )
    return early.astimezone(UTC)


@cache
def _zones() -> dict[str, str]:
    return {zone.lower(): zone for zone in available_timezones() - {"localtime"}}


def _utc_offset(match: re.Match[str]) -> timedelta:
    hours = match["hours"]
    return timedelta(hours=int(hours), minutes=int(hours[0] + (match["minutes"] or "0")))


def _fixed_zone(typed: str, offset: timedelta) -> ZoneInfo:
    if not offset:
        return ZoneInfo("UTC")
    if zone := _zones().get(f"etc/gmt{-offset / timedelta(hours=1):+g}"):
        return ZoneInfo(zone)
    now = datetime.now(UTC)
    places = [z for z in _zones().values() if now.astimezone(ZoneInfo(z)).utcoffset() == offset]
    examples = " or ".join(sorted(z for z in places if "/" in z)[:3]) or "Europe/Rome"
    raise InvalidError(
        f"{typed!r} is not a whole hour from UTC-12 to UTC+14. Name the place, as {examples}."
    )


def _moment(words: str, zone: ZoneInfo, now: datetime, on: date | None) -> datetime:
    if span := re.fullmatch(rf"(?:in |\+)((?:{_SPAN})+)", words):
        return now.astimezone(UTC) + timedelta(seconds=parse_duration_s(span[1]))
    match = _MOMENT.fullmatch(words)
    if not match or not (match["minute"] or match["half"]):
        raise ValueError
    clock = _time_of_day(match)
    if clock.tzinfo:
        now = now.astimezone(clock.tzinfo)
    passed = clock.replace(tzinfo=None) <= now.time()
    if match["day"]:
        day = _day(match["day"], now.date(), passed)
    else:
        day = on or now.date() + timedelta(days=passed)
    moment = datetime.combine(day, clock)
    return moment if clock.tzinfo else in_zone(moment, zone)


def _time_of_day(match: re.Match[str]) -> time:
    hour = int(match["hour"])
    if match["half"]:
        if not 1 <= hour <= 12:
            raise ValueError
        hour = hour % 12 + 12 * (match["half"] == "pm")
    zone = timezone(_utc_offset(match)) if match["hours"] else UTC if match["offset"] else None
    return time(hour, int(match["minute"] or 0), int(match["second"] or 0), tzinfo=zone)


def _day(words: str, today: date, passed: bool) -> date:
    if words in ("today", "tomorrow"):
        return today + timedelta(days=words == "tomorrow")
    for number, weekday in enumerate(_WEEKDAYS):
        if words in (weekday, weekday[:3]):
            return today + timedelta(days=(number - today.weekday()) % 7 or 7 * passed)
    plain = " ".join(re.findall(r"\d+|[a-z]{3,}", words))
    readings = _dates(plain)
    for year in (today.year, today.year + 1):
        readings = readings or [day for day in _dates(f"{plain} {year}") if day >= today]
    if len(readings) > 1:
        options = " or ".join(map(str, readings))
        raise InvalidError(f"{words!r} could mean {options}. Write the one that you mean.")
    if not readings:
        raise ValueError
    return readings[0]


def _dates(words: str) -> list[date]:
    readings = set()
    for form in _DATE_FORMATS:
        with suppress(ValueError):
            readings.add(datetime.strptime(words, form).replace(tzinfo=UTC).date())
    return sorted(readings)
