"""What the store promises, on either database."""

import asyncio
import sys

import pytest

from arena.errors import InvalidError, NotFoundError, RefusedError
from arena_server.results import bot_history, browsing, log_sections
from arena_server.store import bots, outputs, teams, tournaments
from arena_server.store.database import open_store
from arena_server.store.engines import database_url, shown
from arena_server.store.paging import PageRequest
from arena_server.tournaments import entries
from tests.arena_server.tournaments.scripted_arena import ORGANISER


def test_a_read_sees_one_snapshot(scripted):
    def count_around_a_change(session):
        before = len(teams.ordinary(session))
        scripted(teams.add, "late", 64)
        return before, len(teams.ordinary(session))

    with open_store(scripted.data, scripted.database) as store:
        assert asyncio.run(store.read(count_around_a_change)) == (0, 0)
        assert len(asyncio.run(store.read(teams.ordinary))) == 1


def test_a_database_has_one_writer_at_a_time_whatever_its_folder(scripted, tmp_path_factory):
    elsewhere = tmp_path_factory.mktemp("elsewhere")
    url = scripted.database or f"sqlite:///{scripted.data / 'arena.sqlite'}"
    refused = pytest.raises(RefusedError, match="another server")
    with open_store(scripted.data, scripted.database), refused, open_store(elsewhere, url):
        pass
    with open_store(elsewhere, url) as store:
        assert asyncio.run(store.read(teams.find, "house")).name == "house"


def test_nuls_and_huge_numbers_are_no_error_of_the_database(scripted):
    scripted.begin("cup", "a/x", "b/x", "c/x")
    for find in (teams.find, bots.find, tournaments.find):
        with pytest.raises(NotFoundError):
            scripted(find, "a\0b")
    with pytest.raises(NotFoundError):
        scripted(log_sections.one_match, "999999999-1-0-0-0-1")
    assert scripted(outputs.keys, "a/x", "cup", 2**32 - 1, ORGANISER) == []
    scripted(entries.withdraw, "cup", "a/x", "gone\0home", ORGANISER)
    assert "a/x" not in scripted.field("cup")


@pytest.mark.parametrize(
    "text",
    [
        "postgres://ann:hush@127.0.0.1:5/arena",
        " PostgreSQL://ann:hush%40@127.0.0.1:5/arena\n",
        "postgresql://ann@127.0.0.1:5/arena?password=hush",
    ],
)
def test_a_url_is_shown_without_its_password(tmp_path, text):
    assert shown(database_url(tmp_path, text)) == "postgresql://ann@127.0.0.1:5/arena"


@pytest.mark.parametrize(
    "text",
    [
        "password=hush",
        "mysql://ann:hush@127.0.0.1/arena",
        "postgresql://ann:hush/arena",
        "postgresql://ann:x@hush@127.0.0.1/arena",
        "sqlite://",
        "sqlite:///:memory:",
    ],
)
def test_a_bad_url_is_refused_without_being_quoted(tmp_path, text):
    with pytest.raises(InvalidError, match="--database") as refusal:
        database_url(tmp_path, text)
    assert "hush" not in str(refusal.value)


def test_a_missing_driver_names_the_extra(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "psycopg", None)
    opening = open_store(tmp_path, f"postgresql:///arena?host={tmp_path}")
    with pytest.raises(RefusedError, match=r"scopone-arena\[postgres\]"), opening:
        pass


def test_the_sites_queries_give_whole_numbers(scripted):
    scripted.begin("cup", "a/x", "b/x", rounds=1)
    scripted.play_out("cup")
    bot, paging = scripted(bots.find, "a/x"), PageRequest(1, 10)
    history = scripted(bot_history.totals, bot)
    [opponent] = scripted(bot_history.opponents, bot, paging).items
    [version] = scripted(bot_history.versions, bot, paging).items
    counts = [
        history.won,
        opponent.won,
        version.won,
        scripted(bot_history.appearances, bot, paging).total,
    ]
    assert [(count, type(count)) for count in counts] == [(2, int), (2, int), (2, int), (1, int)]
    assert scripted.about("cup", browsing.fair_play).pairings == 1
    assert scripted.about("cup", browsing.matches, 1, 0, paging).total == 2
    assert scripted.about("cup", browsing.pairings, 2**40, PageRequest(2**40, 10)).items == []
