"""Change one field of an honest log: `verify` fails, or the manual says that it can't tell."""

import json
import re
from collections import defaultdict
from fnmatch import fnmatchcase
from pathlib import Path

import pytest

from arena.errors import InvalidError
from arena.values import CONTEST_FORMATS
from arena_core.formats.registry import FORMATS
from arena_core.match_log.lines import LogSelection
from arena_core.verify.log import verify_log
from tests.arena_core.verify.season import Season

pytestmark = pytest.mark.parametrize("database", ["sqlite"], indirect=True)
MANUAL = Path(__file__).parents[3] / "docs/reference/logs.md"


def unprovable():
    """The patterns in the last column of the manual's table."""
    section = MANUAL.read_text("utf-8").partition("## What it can't prove")[2].partition("\n## ")[0]
    cells = re.findall(r"\|([^|]*)\|$", section, re.MULTILINE)
    return re.findall("`([^`]+)`", "".join(cells))


def eventful(scripted, format):
    """Played to the end through a restore, and then with a disqualification and a replay."""
    season = Season(scripted, format, 0, field=3)
    first = [season.step, season.step, season.do_claim, season.do_restore]
    later = [lambda: season.do_disqualify("a/x"), season.do_replay_round]
    if FORMATS[format].continuous:  # which can't be replayed after its end
        first.insert(2, later.pop())
    for event in first:
        event()
    for then in (*later, lambda: None):
        while season.row.state == "running":
            season.step()
        then()
    return season


def fields_of(holder, name=""):
    """Each value at any depth, as its dotted name without indices, its holder and its key."""
    for key in holder if isinstance(holder, dict) else range(len(holder)):
        own = f"{name}.{key}".lstrip(".") if isinstance(holder, dict) else name
        yield own, holder, key
        if isinstance(holder[key], dict | list):
            yield from fields_of(holder[key], own)


def changes_of(value, elsewhere):
    """Other values for it, among them one that the field has elsewhere in the log."""
    match value:
        case bool():
            return [not value]
        case int() | float():
            return [value + 1, value - 1]
        case str():
            return [value + "0", *[each for each in elsewhere if each != value][:1]]
        case list():
            return [value[:-1]] if value else [[0]]
        case dict():
            return [None]
    return [{}, 1]


def passes(lines, path, commitment):
    path.write_text("\n".join(map(json.dumps, lines)))
    try:
        verify_log(path, commitment)
    except InvalidError:
        return False
    return True


@pytest.mark.parametrize("format", CONTEST_FORMATS)
def test_a_changed_field_fails_or_is_listed_in_the_manual(scripted, format, tmp_path):
    season, exempt, places = eventful(scripted, format), unprovable(), defaultdict(list)
    lines = season.log()
    # No match depends on a discard at extra boards that the replay didn't need.
    played = {(line["round"], line["pairing"], line["board"]) for line in lines[1:]}
    lines[0]["discarded"] = [
        d for d in lines[0]["discarded"] if (d["round"], d["pairing"], d["boards"][0]) in played
    ]
    checking = (lines, tmp_path / "log", lines[0]["commitment"])
    assert passes(*checking)
    for line in lines:
        for name, holder, key in fields_of(line):
            if not any(fnmatchcase(name, pattern) for pattern in exempt):
                places[name, line["type"], type(holder[key])].append((holder, key))
    assert len(places) > 80

    unnoticed = []
    for (name, *_), found in places.items():
        holder, key = season.random.choice(found)
        honest = holder[key]
        for holder[key] in changes_of(honest, [each[at] for each, at in found]):
            if passes(*checking):
                unnoticed.append(f"{name}: {honest!r:.60} to {holder[key]!r:.60}")
        holder[key] = honest
    assert not unnoticed, "\n".join(["check these, or list them in logs.md:", *unnoticed])


def test_fields_that_are_changed_together_must_still_agree(scripted, tmp_path):
    season = eventful(scripted, "swiss")

    def complaint(change, selection=None):
        lines = season.log(selection)
        change(lines)
        (tmp_path / "log").write_text("\n".join(map(json.dumps, lines)))
        with pytest.raises(InvalidError) as refusal:
            verify_log(tmp_path / "log")
        return str(refusal.value)

    def reinstate(lines):
        for each in (*lines[0]["entrants"], *lines[0]["standings"]):
            each["status"] = "active"

    def call_fair(lines):
        for pairing in lines[0]["pairings"]:
            pairing["on_honour"] = False

    def select(**selection):
        return lambda lines: lines[0].update(selection=selection)

    assert "a/x is active, but the acts leave it disqualified" in complaint(reinstate)
    assert "on_honour" in complaint(call_fair)
    assert "names no bot and no match" in complaint(select())
    assert "not in the log's selection" in complaint(select(bot="a/x"))
    assert "not in the log's selection" in complaint(select(match_id="1-1-0-0-0-9"))
    assert "a match is missing" in complaint(list.pop, LogSelection(bot="house/greedy"))
