from datetime import UTC, datetime

import pytest

from arena import Format, InvalidError, Settings
from arena.tournament_file import Plan, make_plan, read_plan
from scopone import Rules

CUP = """\
name = "Coppa Città"
format = "round-robin"
move-ms = 200
timezone = "Europe/Rome"
starts_at = 2030-01-31 18:00:00
closes_at = "17:00"
pause_s = "5m"
invite = ["rossi"]

[rules]
name = "traditional"
target = 21
"""


@pytest.fixture
def path(tmp_path):
    return tmp_path / "cup.toml"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
def test_a_file_describes_a_tournament(path, encoding):
    path.write_text(CUP, encoding, newline="\r\n")
    settings = Settings(
        format=Format.ROUND_ROBIN,
        move_ms=200,
        timezone="Europe/Rome",
        starts_at=datetime(2030, 1, 31, 17, tzinfo=UTC),
        closes_at=datetime(2030, 1, 31, 16, tzinfo=UTC),
        pause_s=300,
        rules=Rules.named("traditional", target=21),
    )
    assert read_plan(path) == Plan("Coppa Città", settings, ("rossi",))


def test_overrides_win_and_the_files_times_follow_their_zone(path):
    path.write_text(CUP, "utf-8")
    plan = read_plan(path, name="other", target=16, timezone="UTC")
    assert (plan.name, plan.settings.rules) == ("other", Rules.named("traditional", target=16))
    assert plan.settings.starts_at == datetime(2030, 1, 31, 18, tzinfo=UTC)


def test_a_cron_override_displaces_the_files_start(path):
    path.write_text(CUP, "utf-8")
    settings = read_plan(path, cron="30 2 * * *", close_before_s="1h").settings
    assert (settings.starts_at, settings.closes_at, settings.close_before_s) == (None, None, 3600)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("bords = 3", 'cup.toml: unknown setting "bords". Did you mean "boards"'),
        ("[rules]\ntakeall = true", 'Did you mean "take_all"'),
        ("zzz = 1", "The settings are"),
        ("[rules]\nboards = 3", r"Move it above \[rules\]"),
        ('[rules]\nname = "cup"', r"tournament's name, move it above \[rules\]"),
        ('rules = "automatic"\n[rules]\ntarget = 21', "give the rule set in it"),
        ("[tournament]\nboards = 3", r"\[tournament\] is a table.*Remove that heading"),
        ("[clock]\nmove_ms = 3", r"\[clock\] is a table"),
        ('[[invite]]\nname = "rossi"', r"\[invite\] is a table"),
        ('boards = "3"', "boards must be a whole number"),
        ("boards = true", "boards must be a whole number"),
        ('hosted_only = "no"', "true or false"),
        ('invite = "rossi"', "a list such as"),
        ("move_ms = 1\nmove-ms = 2", "set twice"),
        ("hand_size = 8", "9 or 10"),
        ('format = "league"', "swiss or round-robin"),
        ("boards: 3", "not valid TOML.*line 1"),
        ('timezone = "Tokyo"\nstarts_at = 9999-12-31T23:00:00Z', "is not a time"),
        pytest.param("boards = " + "1" * 5000, "too large", id="huge number"),
        pytest.param("rules." * 3000 + "target = 1", "nested more than", id="nested"),
    ],
)
def test_a_mistake_in_the_file_is_named(path, text, cause):
    path.write_text(text)
    with pytest.raises(InvalidError, match=cause):
        read_plan(path, name="cup")


def test_times_need_a_zone_where_the_machines_has_no_name(monkeypatch):
    monkeypatch.setenv("TZ", "XYZ-3")
    assert make_plan("cup").settings.timezone == "UTC"
    with pytest.raises(InvalidError, match="--timezone"):
        make_plan("cup", starts_at="18:00")
