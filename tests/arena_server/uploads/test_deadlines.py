"""An upload counts from its arrival, whatever it then waits for."""

import asyncio
import hashlib
from datetime import timedelta
from types import SimpleNamespace

import pytest

from arena.settings import make_settings
from arena.values import VersionState
from arena_server.base.config import Config, SandboxKind
from arena_server.services import open_services
from arena_server.store import tournaments, versions
from arena_server.store.models import utc_now
from arena_server.tournaments import auto_entry, entries, lifecycle, rounds, timely_uploads
from arena_server.uploads.receiver import UploadHeader
from tests.arena_server.store.conftest import scripted
from tests.arena_server.tournaments.scripted_arena import ORGANISER
from tests.support.uploads import FIRST

__all__ = ["scripted"]


def store(arena, bot, files, at):
    """Stores an upload that arrived at `at`, and returns the ids of those on trial."""
    packed = SimpleNamespace(sha256=files, size=1, manifest=SimpleNamespace(runtime="python"))
    arena(timely_uploads.add, bot, packed, at, ORGANISER, arena.limits)
    return [version_id for version_id, *_ in arena(versions.pending)]


def upload(arena, bot, files, at, verdict=VersionState.PASSED):
    for version_id in store(arena, bot, files, at):
        arena(timely_uploads.record_trial, version_id, verdict, "", arena.limits)


def field(arena):
    return {entrant.name for entrant in arena.about("cup", tournaments.active)}


def test_files_that_had_passed_before_count_if_they_were_sent_again_in_time(scripted):
    scripted.add_bots("a/x", "b/x")
    for bot in ("a/x", "b/x"):
        upload(scripted, bot, "old", utc_now())
        upload(scripted, bot, "new", utc_now())
    scripted.create("cup", "a/x", "b/x")
    in_time = utc_now()
    scripted.start("cup")
    upload(scripted, "a/x", "old", in_time)
    upload(scripted, "b/x", "old", utc_now())
    assert field(scripted) == {"a/x@1", "b/x@2"}


def test_auto_enter_takes_a_first_upload_that_arrived_in_time_and_passes(scripted):
    scripted.add_bots("a/old", "b/old", "c/old", "d/old")
    for bot in ("a/old", "b/old", "c/old"):
        upload(scripted, bot, "files", utc_now())
    scripted.create("cup", auto_enter=True, per_team=1)
    in_time = utc_now()
    scripted.start("cup")
    store(scripted, "a/new", "files", in_time)
    assert not scripted(rounds.confirm_versions, scripted.row("cup").id)

    upload(scripted, "a/new", "files", in_time)
    upload(scripted, "b/new", "files", in_time, VersionState.FAILED)
    upload(scripted, "c/new", "files", utc_now())
    upload(scripted, "d/new", "late files", utc_now())
    upload(scripted, "d/new", "files", in_time)
    assert scripted(rounds.confirm_versions, scripted.row("cup").id)
    assert field(scripted) == {"a/new@1", "b/old@1", "c/old@1", "d/new@2"}


@pytest.mark.parametrize("passes_after_closing", [False, True])
def test_auto_enter_takes_the_bot_with_the_latest_upload(scripted, passes_after_closing):
    scripted.add_bots("a/first", "a/second", "a/remote")
    for bot in ("a/first", "a/second"):
        upload(scripted, bot, "old", utc_now())
    scripted.create("cup", "house/random", auto_enter=True)
    (store if passes_after_closing else upload)(scripted, "a/first", "new", sent := utc_now())
    scripted.start("cup", online=["a/remote"])
    upload(scripted, "a/first", "new", sent)
    upload(scripted, "a/second", "too late", utc_now())
    assert field(scripted) == {"house/random", "a/first@2"}

    def choices(as_of):
        return [bot.name for bot in scripted(auto_entry.choices, (), as_of).values()]

    assert (choices(sent), choices(None)) == (["a/first"], ["a/second"])


def test_entering_again_after_the_deadline_names_the_version_that_plays(scripted):
    scripted.add_bots("a/x", "b/x")
    upload(scripted, "a/x", "old", utc_now())
    scripted.create("cup", "a/x", "house/random")
    scripted.start("cup")
    upload(scripted, "a/x", "new", utc_now())
    asked = ["A/x", "a/x@1", "a/x@2", "b/x"]
    assert scripted(entries.already_in, "cup", asked, ORGANISER) == ["a/x@1", "a/x@1", "", ""]


@pytest.mark.parametrize(("verdict", "state"), [("passed", "running"), ("failed", "cancelled")])
def test_a_scheduled_start_waits_for_the_upload_that_would_make_a_field(scripted, verdict, state):
    def state_on_schedule(arriving):
        scripted(lifecycle.apply_schedule, scripted.row("cup").id, {}, scripted.limits, arriving)
        return scripted.row("cup").state

    scripted.add_bots("a/x")
    scripted.create("cup", "house/random", auto_enter=True)
    in_time = utc_now() - timedelta(seconds=1)
    scripted.about("cup", lambda _, row: setattr(row, "starts_at", utc_now()))
    assert state_on_schedule(arriving=True) == "open"
    store(scripted, "a/x", "files", in_time)
    assert state_on_schedule(arriving=False) == "open"
    upload(scripted, "a/x", "files", in_time, VersionState(verdict))
    assert state_on_schedule(arriving=False) == state


def test_the_first_round_waits_for_an_upload_that_is_queued_for_the_packer(tmp_path):
    source, house = FIRST.encode(), ["house/random", "house/greedy"]
    header = UploadHeader("bot", "bot.py", len(source), hashlib.sha256(source).hexdigest())

    async def chunks():
        yield source

    async def entrants_of_round_one(arena):
        queued, free, pack = asyncio.Event(), asyncio.Event(), arena.uploads.packer.run

        async def behind_a_rival(*call):
            queued.set()
            await free.wait()
            return await pack(*call)

        async def once(is_so):
            while not is_so(row := await arena.store.read(tournaments.find, "cup")):
                await asyncio.sleep(0.02)
            return row

        arena.uploads.packer.run = behind_a_rival
        settings = make_settings(auto_enter=True, boards=1, target=1)
        await arena.change_tournament(lifecycle.create, "cup", settings, (), arena.limits)
        await arena.change_tournament(entries.enter, "cup", house, ORGANISER, arena.limits)
        receiving = asyncio.create_task(arena.uploads.receive(header, chunks(), ORGANISER))
        await queued.wait()
        await arena.change_tournament(lifecycle.start, "cup", {}, arena.limits)
        assert (await once(lambda row: row.reason or row.round)).round == 0
        free.set()
        await receiving
        return await arena.store.read(tournaments.active, await once(lambda row: row.round))

    async def run():
        async with (
            open_services(Config(data=tmp_path, sandbox=SandboxKind.PROCESS)) as arena,
            arena.supervisor.running(arena.background),
            asyncio.timeout(120),
        ):
            return await entrants_of_round_one(arena)

    assert {entrant.name for entrant in asyncio.run(run())} == {*house, "organiser/bot@1"}
