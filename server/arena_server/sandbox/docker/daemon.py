"""The connection to Docker, and the containers that one server has on it."""

import asyncio
import os
import socket
import threading
import time
import uuid
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from typing import Any, ParamSpec, TypeVar

import docker
from docker import APIClient
from docker.errors import APIError, DockerException, NotFound
from urllib3.exceptions import HTTPError

from arena_core.referee.seat import HostError

SERVER_LABEL = "scopone-arena.server"

_CALLS_AT_ONCE = 64
_CALL_TIMEOUT_S = 120
_SETTLING_S = (0, 0.05, 0.5, 3)
_PLAIN_SOCKETS = ("http+docker://localhost", "http://")

_P = ParamSpec("_P")
_T = TypeVar("_T")


def connect(environment: Mapping[str, str]) -> APIClient:
    return docker.from_env(
        environment=dict(environment), timeout=_CALL_TIMEOUT_S, max_pool_size=_CALLS_AT_ONCE
    ).api


@contextmanager
def failures_as(kind: type[Exception]) -> Iterator[None]:
    """Turns whatever the Docker SDK raises into one error, with the cause and the fix."""
    try:
        yield
    except APIError as error:
        raise kind(f"Docker refused a request: {error.explanation}") from error
    except (DockerException, HTTPError, OSError) as error:
        cause: BaseException = error
        while deeper := cause.__cause__ or cause.__context__:
            cause = deeper
        reason = cause.strerror if isinstance(cause, OSError) and cause.strerror else cause
        fix = (
            "Add this user to the docker group."
            if isinstance(cause, PermissionError)
            else "Start Docker, or set DOCKER_HOST to its socket."
        )
        raise kind(f"Docker can't be reached ({reason}). {fix}") from error


class DockerDaemon:
    """Every method but `call` blocks, and is meant to be run through `call`."""

    def __init__(self, server_id: str) -> None:
        self._server_id = server_id
        self._environment = dict(os.environ)
        self._threads = ThreadPoolExecutor(_CALLS_AT_ONCE, thread_name_prefix="docker")
        self._connecting = threading.Lock()
        self._api: APIClient | None = None
        self._in_use = set[str]()
        self.needs_sweep = True
        """Whether containers may have been left behind since the last sweep."""

    async def call(self, work: Callable[_P, _T], *args: _P.args, **kwargs: _P.kwargs) -> _T:
        """Runs blocking work off the event loop. Raises `HostError` if Docker fails it."""
        try:
            with failures_as(HostError):
                loop = asyncio.get_running_loop()
                return await loop.run_in_executor(self._threads, partial(work, *args, **kwargs))
        except HostError:
            self.needs_sweep = True
            raise

    @property
    def api(self) -> APIClient:
        with self._connecting:
            if self._api is None:
                api = connect(self._environment)
                if not api.base_url.startswith(_PLAIN_SOCKETS):
                    api.close()
                    raise HostError(
                        "the arena reaches Docker only through a plain socket, without TLS or SSH. "
                        "Forward Docker's socket, and set DOCKER_HOST=unix://PATH."
                    )
                self._api = api
            return self._api

    def create(self, config: Mapping[str, Any]) -> str:
        """Makes a container, which must be given to `remove`, and returns its name."""
        # The name is noted first, so that a sweep never takes a container that is being made.
        name = f"scopone-arena-{uuid.uuid4().hex}"
        self._in_use.add(name)
        try:
            # Even one that never starts: with IP forwarding off, Docker 25 warns of any network.
            offline = {**config.get("HostConfig", {}), "NetworkMode": "none"}
            labelled = {**config, "HostConfig": offline, "Labels": {SERVER_LABEL: self._server_id}}
            created = self.api.create_container_from_config(labelled, name)
            if warnings := created.get("Warnings"):
                raise HostError(f"Docker can't confine a bot as asked: {' '.join(warnings)}")
        except BaseException:
            self.remove(name)
            raise
        return name

    @contextmanager
    def container(self, config: Mapping[str, Any]) -> Iterator[str]:
        """A container's name. It is removed when the block ends."""
        name = self.create(config)
        try:
            yield name
        finally:
            self.remove(name)

    def start(self, name: str) -> socket.socket:
        """Starts a container, and returns the socket of its stdin, stdout and stderr."""
        streams = {"stdin": 1, "stdout": 1, "stderr": 1, "stream": 1}
        attached: Any = self.api.attach_socket(name, streams)
        # The HTTP response owns the socket, and would close it when collected.
        with attached._response:
            sock = socket.socket(fileno=os.dup(attached.fileno()))
        try:
            self.api.start(name)
        except BaseException:
            sock.close()
            raise
        return sock

    def state(self, name: str) -> dict[str, Any]:
        state: dict[str, Any] = self.api.inspect_container(name)["State"]
        return state

    def last_state(self, name: str) -> dict[str, Any]:
        """The state of a container whose attached socket has closed.

        Docker closes it when the container exits, which it may record a moment later, and
        never because a bot closed its pipes. So if the container runs on, the fault is the host's.
        """
        for pause_s in _SETTLING_S:
            time.sleep(pause_s)
            if not (state := self.state(name))["Running"]:
                return state
        raise HostError("the link to a container was lost: Docker's socket was closed.")

    def remove(self, name: str) -> None:
        """Never raises: what can't be removed now is left for the next sweep."""
        try:
            self.api.remove_container(name, v=True, force=True)
        except NotFound:
            pass
        except (DockerException, HTTPError, OSError, HostError):
            self.needs_sweep = True
        finally:
            self._in_use.discard(name)

    def sweep(self) -> None:
        """Removes this server's containers that nothing is using."""
        self.needs_sweep = False
        ours = {"label": f"{SERVER_LABEL}={self._server_id}"}
        for container in self.api.containers(all=True, filters=ours):
            if not any(name.lstrip("/") in self._in_use for name in container["Names"] or ()):
                self.remove(container["Id"])

    def disconnect(self) -> None:
        with self._connecting:
            if self._api is not None:
                self._api.close()
            self._api = None
