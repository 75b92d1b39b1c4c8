"""One process at a time may write to a database.

On PostgreSQL the right is an advisory lock, held by the only connection that the process writes
through: a write can't outlive it. A new connection must win the lock again, and must find that
nobody else has held it meanwhile, since a server remembers things such as tokens.
"""

import secrets
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, Engine, delete, event, insert

from arena.errors import RefusedError, UnavailableError
from arena_server.base.data_folder import lock
from arena_server.store import postgres
from arena_server.store.engines import open_engine, shown, sqlite_file
from arena_server.store.models import ServerLockRow

RENEW_S = 0.25
"""How often the holder checks its connection, to retake the lock first after a restart."""

_HEAD_START_S = 2
_LOCK = int.from_bytes(b"scopone")
_LOCK_WAIT = "1s"  # long enough for the session of a server that was just killed to end


class LockLostError(UnavailableError):
    """Another server has the database, or has had it since this one did."""


@contextmanager
def sole_writer(url: URL) -> Iterator[Engine]:
    """The engine to write through, for one thread. Refuses a database that is in use."""
    with ExitStack() as stack:
        if path := sqlite_file(url):
            engine: Engine = open_engine(url).execution_options(writes=True)
            stack.enter_context(lock(Path(f"{path.resolve()}.lock"), _in_use(url)))
            stack.callback(engine.dispose)
        else:
            engine = _fenced_engine(url)
            stack.callback(engine.dispose)
            engine.connect().close()
        yield engine


def record_holder(connection: Connection) -> None:
    """Records the writer as the database's holder. Until then it can't reconnect."""
    if holder := connection.get_execution_options().get("holder"):
        connection.execute(delete(ServerLockRow))
        connection.execute(insert(ServerLockRow).values(holder=holder))


def _fenced_engine(url: URL) -> Engine:
    holder = f"arena-{secrets.token_hex(8)}"
    engine = postgres.engine(
        url.update_query_dict({"application_name": holder}),
        pool_size=1,
        max_overflow=0,
        execution_options={"holder": holder},
    )
    has_held = False

    @event.listens_for(engine, "connect")
    def take(connection: Any, _: object) -> None:
        nonlocal has_held
        try:
            if has_held:
                _retake(connection, holder)
            elif not _take_first(connection):
                raise RefusedError(_in_use(url))
            connection.commit()
        except BaseException:
            connection.close()
            raise
        has_held = True

    return engine


def _take_first(connection: Any) -> bool:
    [(up_s, used)] = connection.execute(
        "SELECT extract(epoch FROM now() - pg_postmaster_start_time()), to_regclass('tenure')"
    )
    if used:
        # If the database has just restarted, let the server that held the lock reconnect first.
        time.sleep(min(max(_HEAD_START_S - float(up_s), 0), _HEAD_START_S))
    return _lock(connection)


def _retake(connection: Any, holder: str) -> None:
    # If only the link broke, the old session lives on, and holds the lock.
    connection.execute(
        "SELECT pg_terminate_backend(pid) FROM pg_stat_activity "
        "WHERE application_name = %s AND pid <> pg_backend_pid()",
        [holder],
    )
    # Check before locking too, so that a replaced server never holds the lock, even briefly.
    if not (
        _is_holder(connection, holder) and _lock(connection) and _is_holder(connection, holder)
    ):
        raise LockLostError(
            "another server has taken over the database. Stop one of the two, and if this is "
            "the one to keep, restart it."
        )


def _lock(connection: Any) -> bool:
    from psycopg.errors import LockNotAvailable

    try:
        connection.execute(f"SET LOCAL lock_timeout = '{_LOCK_WAIT}'")
        connection.execute("SELECT pg_advisory_lock(%s)", [_LOCK])
    except LockNotAvailable:
        return False
    connection.commit()  # what follows must see all that the lock's last holder wrote
    return True


def _is_holder(connection: Any, holder: str) -> bool:
    if connection.execute("SELECT to_regclass('tenure')").fetchone() == (None,):
        return False  # the database has been made anew
    return bool(connection.execute("SELECT 1 FROM tenure WHERE holder = %s", [holder]).fetchone())


def _in_use(url: URL) -> str:
    return (
        f"another server is using the database {shown(url)}. Stop it, or give another --database."
    )
