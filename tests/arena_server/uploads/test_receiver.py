import asyncio
import hashlib
import threading

from arena.values import Caller, Role
from arena_core.base.names import ORGANISER_TEAM
from arena_server.base.config import Config, SandboxKind
from arena_server.services import open_services
from arena_server.store import versions
from arena_server.uploads.receiver import UploadHeader
from tests.support.uploads import FIRST


def test_bundle_gets_its_version_even_if_the_sender_hangs_up_as_it_is_stored(tmp_path):
    source, shelved, hung_up = FIRST.encode(), threading.Event(), threading.Event()
    upload = UploadHeader("bot", "bot.py", len(source), hashlib.sha256(source).hexdigest())

    async def chunks():
        yield source

    async def hang_up():
        async with open_services(Config(data=tmp_path, sandbox=SandboxKind.PROCESS)) as arena:
            put, caller = arena.bundles.put, Caller(Role.ORGANISER, ORGANISER_TEAM)
            arena.bundles.put = lambda *what: (put(*what), shelved.set(), hung_up.wait(30))
            receiving = asyncio.create_task(arena.uploads.receive(upload, chunks(), caller))
            assert await asyncio.to_thread(shelved.wait, 60)
            receiving.cancel()
            await asyncio.wait([receiving])
            hung_up.set()
            async with asyncio.timeout(30):
                while not (pending := await arena.store.read(versions.pending)):
                    await asyncio.sleep(0.01)
            return [arena.bundles.path(sha256) for _, sha256, *_ in pending]

    assert asyncio.run(hang_up()) == list(tmp_path.glob("bundles/*.tar.gz"))
