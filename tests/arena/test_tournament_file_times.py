from datetime import UTC, datetime, timedelta
from importlib.resources import files
from zoneinfo import ZoneInfo

import pytest

from arena import InvalidError
from arena.times import find_zone, local_zone, parse_duration_s, parse_time

ROME = ZoneInfo("Europe/Rome")
NOW = datetime(2030, 1, 15, 12, 0, tzinfo=ROME)  # a Tuesday


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("2030-01-31 18:00", "2030-01-31 18:00"),
        ("2030-01-31T18:00:30", "2030-01-31 18:00:30"),
        ("2030-01-31T17:00Z", "2030-01-31 18:00"),
        ("2030-01-31 19:00 GMT+2", "2030-01-31 18:00"),
        ("2030-01-31 1:30pm UTC-03:30", "2030-01-31 18:00"),
        ("2030-01-31 12:00-05:00", "2030-01-31 18:00"),
        ("2030-07-01 16:00 UTC", "2030-07-01 18:00"),
        ("31/01/2030 18.00", "2030-01-31 18:00"),
        ("1/31/2030 6:00 PM", "2030-01-31 18:00"),
        ("31 Jan 2030 at 6pm", "2030-01-31 18:00"),
        ("January 31st, 18:00", "2030-01-31 18:00"),
        ("2 jan 18:00", "2031-01-02 18:00"),
        ("18:00", "2030-01-15 18:00"),
        ("9:00", "2030-01-16 09:00"),
        ("today 12:30pm", "2030-01-15 12:30"),
        ("Tomorrow 12 am", "2030-01-16 00:00"),
        ("fri 18:00", "2030-01-18 18:00"),
        ("tuesday 11:00", "2030-01-22 11:00"),
        ("in 1h 30m", "2030-01-15 13:30"),
        ("+2 days", "2030-01-17 12:00"),
    ],
)
def test_times_are_read_as_people_type_them(typed, meant):
    assert parse_time(typed, ROME, NOW) == datetime.fromisoformat(meant).replace(tzinfo=ROME)


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("2030-03-31 02:30", "doesn't exist in Europe/Rome"),
        ("2030-10-27 02:30", r'happens twice.*"2030-10-27 02:30\+02:00"'),
        ("01/02/2030 18:00", "could mean 2030-01-02 or 2030-02-01"),
        ("2030-01-31", "not a time"),
        ("2030-02-30 18:00", "not a time"),
        ("25:00", "not a time"),
        ("13pm", "not a time"),
        ("in 999999999 days", "not a time"),
        ("9:30 - 10:30", "not a time"),
        ("soon", "not a time"),
    ],
)
def test_a_doubtful_time_is_refused_with_the_cause(typed, cause):
    with pytest.raises(InvalidError, match=cause):
        parse_time(typed, ROME, NOW)


def test_an_offset_picks_one_of_a_repeated_hour():
    expected = datetime(2030, 10, 27, 1, 30, tzinfo=UTC)
    assert parse_time("2030-10-27 02:30+01:00", ROME, NOW) == expected


def test_durations_take_units():
    assert [parse_duration_s(text) for text in ("90", "5m", "1h30m", "2 Hours")] == [
        90,
        300,
        5400,
        7200,
    ]
    with pytest.raises(InvalidError, match="not a duration"):
        parse_duration_s("500ms")


def test_a_zone_is_found_in_any_case_or_by_its_city():
    assert find_zone("europe/rome") == find_zone("Rome") == ROME
    with pytest.raises(InvalidError, match="IANA"):
        find_zone("Europe/Milan")


@pytest.mark.parametrize(
    ("typed", "hours"),
    [
        *[(typed, 2) for typed in ("GMT+2", "utc + 2", "+02:00", "UTC+0200", "Etc/GMT-2")],
        *[(typed, -5) for typed in ("GMT-5", "UTC\N{MINUS SIGN}05:00", "-5")],
        ("GMT+0", 0),
        ("UTC+14", 14),
    ],
)
def test_an_offset_means_what_people_mean_by_it(typed, hours):
    assert find_zone(typed).utcoffset(NOW) == timedelta(hours=hours)


def test_an_offset_with_no_fixed_zone_names_places_that_have_it():
    with pytest.raises(InvalidError, match=r"not a whole hour.*Asia/Kathmandu"):
        find_zone("UTC+5:45")


def test_the_local_zone_follows_tz(monkeypatch):
    monkeypatch.setenv("TZ", "Europe/Rome")
    assert local_zone() == ROME
    monkeypatch.setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3")
    assert local_zone() is None


@pytest.mark.parametrize(("tz", "name"), [(":Europe/Rome", "Europe/Rome"), ("Etc/UTC", "UTC")])
def test_the_local_zone_has_its_usual_name(monkeypatch, tz, name):
    monkeypatch.setenv("TZ", tz)
    assert local_zone().key == name


def test_a_zone_file_of_unknown_name_is_no_local_zone(monkeypatch, tmp_path):
    (tmp_path / "localtime").write_bytes((files("tzdata") / "zoneinfo/Europe/Rome").read_bytes())
    monkeypatch.setenv("TZ", str(tmp_path / "localtime"))
    assert local_zone() is None
