"""Database access from the event loop: one writer, a few readers, all on threads."""

import asyncio
import logging
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import cache, partial
from pathlib import Path
from typing import Concatenate, ParamSpec, TypeVar

from sqlalchemy import URL, Engine, event
from sqlalchemy.exc import DBAPIError, OperationalError
from sqlmodel import Session

from arena.errors import UnavailableError
from arena_server.store import embargoes, privacy, server_lock
from arena_server.store.engines import (
    cause_of,
    database_url,
    explaining,
    is_disk_full,
    open_engine,
    sqlite_file,
)
from arena_server.store.public_views import open_public_engine
from arena_server.store.schema import migrate

P = ParamSpec("P")
T = TypeVar("T")

_RETRY_S = 0.5
_READERS = 3
_SILENT_S = 20

logger = logging.getLogger(__name__)


class StoreError(UnavailableError):
    """The database can't be used just now.

    The transaction changed nothing, unless it was the answer to its commit that was lost.
    """


@contextmanager
def open_store(data: Path, database: str | None = None) -> Iterator["Store"]:
    """Locks the database that `--database` names, and migrates it."""
    url = database_url(data, database)
    with ExitStack() as stack:
        with explaining(url):
            writing = stack.enter_context(server_lock.sole_writer(url))
            migrate(writing)
            with writing.begin() as connection:
                server_lock.record_holder(connection)
        reading, public = open_engine(url), open_public_engine(url)
        stack.callback(reading.dispose)
        stack.callback(public.dispose)
        yield stack.enter_context(closing(Store(reading, public, writing)))


class Store:
    """Runs each query function in a transaction of its own."""

    def __init__(self, reading: Engine, public: Engine, writing: Engine) -> None:
        self.on_trouble: Callable[[], None] = lambda: None
        """Called when `trouble` begins or ends."""
        self.url = reading.url
        self._engine = reading
        self._public_engine = public
        self._writing_engine = writing
        self._writer = ThreadPoolExecutor(1, "store-writer")
        self._readers = ThreadPoolExecutor(_READERS, "store-reader")
        self._failing_writes: dict[object, str] = {}
        self._writable = asyncio.Event()
        self._writable.set()

    async def read(
        self, query: Callable[Concatenate[Session, P], T], /, *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """Runs a query on one snapshot of the database, less what is under embargo or private."""
        engines = self._engine, self._public_engine
        work = partial(_read_public, *engines, lambda session: query(session, *args, **kwargs))
        return await asyncio.get_running_loop().run_in_executor(self._readers, work)

    async def read_unfiltered(
        self, query: Callable[Concatenate[Session, P], T], /, *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """Like `read`, but sees everything. Its answer must reach no team and no spectator."""
        work = partial(_transact, self._engine, lambda session: query(session, *args, **kwargs))
        return await asyncio.get_running_loop().run_in_executor(self._readers, work)

    async def write(
        self, change: Callable[Concatenate[Session, P], T], /, *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """Makes a change, after all earlier ones and before all later ones."""
        engine = self._writing_engine
        work = partial(_transact, engine, lambda session: change(session, *args, **kwargs))
        return await asyncio.get_running_loop().run_in_executor(self._writer, work)

    async def write_retrying(
        self, change: Callable[Concatenate[Session, P], T], /, *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """Like `write`, but keeps trying while the database fails. It must be idempotent."""
        key = object()
        try:
            while True:
                try:
                    return await self.write(change, *args, **kwargs)
                except StoreError as error:
                    self._failing_writes[key] = str(error)
                    self._report_trouble()
                    await asyncio.sleep(_RETRY_S)
        finally:
            self._failing_writes.pop(key, None)
            self._report_trouble()

    @property
    def trouble(self) -> str | None:
        """Why some change is waiting to be stored, if one is."""
        return next(iter(self._failing_writes.values()), None)

    async def wait_until_writable(self) -> None:
        await self._writable.wait()

    def close(self) -> None:
        self._readers.shutdown(cancel_futures=True)
        self._writer.shutdown()

    async def renew_lock(self) -> None:
        """An idle server, too, must take its lock again after a restart of the database."""
        engine, lock_lost = self._writing_engine, False
        while not sqlite_file(engine.url):
            await asyncio.sleep(server_lock.RENEW_S)
            try:
                with suppress(DBAPIError), self._trouble_if_silent():
                    await asyncio.wrap_future(self._writer.submit(lambda: engine.connect().close()))
            except server_lock.LockLostError as error:
                if not lock_lost:
                    logger.error("Nothing can be stored: %s", error)
                lock_lost = True

    @contextmanager
    def _trouble_if_silent(self) -> Iterator[None]:
        """A frozen database keeps its connections open, so it gives no error to report."""

        def report() -> None:
            self._failing_writes[report] = f"the database has not answered for {_SILENT_S} s."
            self._report_trouble()

        timer = asyncio.get_running_loop().call_later(_SILENT_S, report)
        try:
            yield
        finally:
            timer.cancel()
            self._failing_writes.pop(report, None)
            self._report_trouble()

    def _report_trouble(self) -> None:
        if self._failing_writes and self._writable.is_set():
            logger.error("Tournaments are paused: %s", self.trouble)
            self._writable.clear()
            self.on_trouble()
        elif not self._failing_writes and not self._writable.is_set():
            logger.info("The database works again, and tournaments go on.")
            self._writable.set()
            self.on_trouble()


@cache
def read_only_engine(url: URL, *, public: bool = False) -> Engine:
    """For a helper process. It takes no lock, and the database refuses its writes."""
    engine = open_public_engine(url) if public else open_engine(url)
    if not sqlite_file(url):
        return engine.execution_options(postgresql_readonly=True)
    event.listen(engine, "connect", lambda link, _: link.execute("PRAGMA query_only=ON"))
    return engine


def read_only(url: URL, query: Callable[..., T], /, *args: object) -> T:
    """`Store.read` for a helper process. It blocks."""
    engines = read_only_engine(url), read_only_engine(url, public=True)
    return _read_public(*engines, lambda session: query(session, *args))


def _read_public(plain: Engine, public: Engine, work: Callable[[Session], T]) -> T:
    """The public views defeat some indexes, so a snapshot with no embargo is read without them."""
    work = privacy.seen_by(privacy.SPECTATOR, work)
    done = _transact(plain, lambda s: [] if embargoes.any_in_force(s) else [work(s)])
    return done[0] if done else _transact(public, work)


def _transact(engine: Engine, work: Callable[[Session], T]) -> T:
    outcome = "nothing is lost"
    try:
        with Session(engine, expire_on_commit=False) as session, session.begin():
            result = work(session)
            session.flush()
            if engine.get_execution_options().get("holder"):
                outcome = "the change may have been stored all the same"
        return result
    except server_lock.LockLostError as error:
        raise StoreError(str(error)) from error
    except DBAPIError as error:
        if not (isinstance(error, OperationalError) or error.connection_invalidated):
            raise
        full = is_disk_full(error)
        fix = "Make room on the server's disk" if full else "Check the server's database"
        raise StoreError(f"the database failed ({cause_of(error)}). {fix}; {outcome}.") from error
