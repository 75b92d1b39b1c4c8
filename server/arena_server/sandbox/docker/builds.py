"""Turns a bundle into an image: its runtime, plus its files as its build left them.

Everything here blocks.
"""

import hashlib
import json
import selectors
import socket
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import IO

from docker.errors import APIError, NotFound

from arena_core.base.limits import Limits
from arena_core.processes.interface import BuildError, Program
from arena_core.referee.seat import HostError
from arena_server.sandbox.docker.confinement import Confinement
from arena_server.sandbox.docker.daemon import SERVER_LABEL, DockerDaemon
from arena_server.sandbox.docker.layer import too_large, write_layer
from arena_server.sandbox.docker.streams import READ_BYTES, STDOUT, FrameParser

BOT_REPOSITORY = "scopone-arena-bot"
BOT_LABEL = "scopone-arena.bot"
_SIZE_LABEL = "scopone-arena.size"

# The bundle comes in on stdin and the result leaves on stdout, so nothing needs to be mounted.
_BUILD = 'head -c "$1" | tar -xzf - && /bin/sh -c "$2" < /dev/null >&2 && exec tar -cf - .'
_KEPT_BYTES = 8 * 1024
_PRINTED_MB = 16
_POLL_S = 0.25
_MB = 1024 * 1024


def image_name(program: Program, runtime_image: str) -> str:
    key = json.dumps([program.sha256, program.manifest.build, runtime_image])
    return f"{BOT_REPOSITORY}:{hashlib.sha256(key.encode()).hexdigest()}"


def is_built(daemon: DockerDaemon, image: str) -> bool:
    try:
        daemon.api.inspect_image(image)
    except NotFound:
        return False
    return True


def has_any_build(daemon: DockerDaemon, program: Program) -> bool:
    """Whether it has been built here, in whichever runtime image."""
    return bool(daemon.api.images(quiet=True, filters={"label": f"{BOT_LABEL}={program.sha256}"}))


def built_size(daemon: DockerDaemon, image: str) -> int:
    try:
        return int(daemon.api.inspect_image(image)["Config"]["Labels"].get(_SIZE_LABEL, 0))
    except NotFound:
        return 0


def remove_image(daemon: DockerDaemon, image: str) -> None:
    with suppress(NotFound):
        daemon.api.remove_image(image, noprune=True)


class ImageBuild:
    def __init__(
        self, daemon: DockerDaemon, program: Program, runtime_image: str, limits: Limits
    ) -> None:
        self._daemon = daemon
        self._program = program
        self._runtime_image = runtime_image
        self._limits = limits
        self._output = _ImageBuildOutput()
        self.abandoned = False
        """Set from any thread to end the build early."""

    def run(self, confinement: Confinement) -> None:
        with tempfile.TemporaryDirectory(prefix="arena-build-") as folder:
            archive = self._program.bundle
            if command := self._program.manifest.build:
                archive = Path(folder, "built.tar")
                with archive.open("wb") as result:
                    self._compile(command, confinement, result)
            with Path(folder, "layer.tar").open("w+b") as layer:
                size = write_layer(archive, layer, self._limits)
                layer.seek(0)
                self._commit(layer, size)

    def _compile(self, command: str, confinement: Confinement, result: IO[bytes]) -> None:
        daemon, size = self._daemon, self._program.bundle.stat().st_size
        with daemon.container(
            confinement.config(self._runtime_image, _BUILD, str(size), command)
        ) as name:
            with daemon.start(name) as sock:
                self._exchange(sock, result)
            state = daemon.last_state(name)
        if state["ExitCode"]:
            raise self._failure(confinement.diagnosis(state))

    def _exchange(self, sock: socket.socket, result: IO[bytes]) -> None:
        """Sends the bundle and takes what comes back, until the container ends."""
        deadline, frames = time.monotonic() + self._limits.build_s, FrameParser()
        sock.setblocking(False)
        with self._program.bundle.open("rb") as bundle, selectors.DefaultSelector() as selector:
            selector.register(sock, selectors.EVENT_READ | selectors.EVENT_WRITE)
            unsent = b""
            while True:
                if self.abandoned:
                    raise HostError("the sandbox was closed during a build.")
                if time.monotonic() > deadline:
                    raise self._failure(f"it took more than {self._limits.build_s:g} s")
                events = sum(ready for _, ready in selector.select(_POLL_S))
                if events & selectors.EVENT_READ:
                    if not (data := _receive(sock)):
                        return
                    for stream, piece in frames.split(data):
                        self._take(stream, piece, result)
                elif events & selectors.EVENT_WRITE:
                    if unsent := unsent or bundle.read(READ_BYTES):
                        with suppress(ConnectionError):
                            unsent = unsent[sock.send(unsent) :]
                    else:
                        selector.modify(sock, selectors.EVENT_READ)

    def _take(self, stream: int, piece: bytes, result: IO[bytes]) -> None:
        if stream == STDOUT:
            result.write(piece)
            # Twice the limit allows for tar's headers; `write_layer` does the exact sum.
            if result.tell() > 2 * self._limits.unpacked_mb * _MB:
                raise too_large(self._limits)
        else:
            self._output.add(piece)
            if self._output.size > _PRINTED_MB * _MB:
                raise self._failure(f"it printed more than {_PRINTED_MB} MB")

    def _commit(self, layer: IO[bytes], size: int) -> None:
        """Adds the files to the runtime through a container that is never started."""
        daemon = self._daemon
        repository, tag = image_name(self._program, self._runtime_image).split(":")
        with daemon.container({"Image": self._runtime_image, "Cmd": ["true"]}) as name:
            try:
                daemon.api.put_archive(name, "/", layer)
            except APIError as error:
                # Docker gives a full disk no code of its own: it is a 500, as a bad file is.
                if isinstance(error, NotFound) or "no space left" in str(error).lower():
                    raise
                raise BuildError(f"an image can't hold these files: {error.explanation}") from None
            labels = {BOT_LABEL: self._program.sha256, SERVER_LABEL: "", _SIZE_LABEL: str(size)}
            daemon.api.commit(name, repository, tag, conf={"Labels": labels})

    def _failure(self, cause: str) -> BuildError:
        return BuildError(f"the build failed: {cause}.\n{self._output}".rstrip())


class _ImageBuildOutput:
    """The start and the end of a build's output: where the first error and the summary are."""

    def __init__(self) -> None:
        self.size = 0
        self._head = self._tail = b""

    def add(self, data: bytes) -> None:
        self.size += len(data)
        room = _KEPT_BYTES - len(self._head)
        self._head += data[:room]
        self._tail = (self._tail + data[room:])[-_KEPT_BYTES:]

    def __str__(self) -> str:
        left_out = self.size - len(self._head) - len(self._tail)
        gap = f"\n[{left_out} bytes left out]\n".encode() if left_out else b""
        return (self._head + gap + self._tail).decode(errors="replace").replace("\0", "\ufffd")


def _receive(sock: socket.socket) -> bytes:
    """A container that exits with unread input resets the connection, which counts as EOF."""
    try:
        return sock.recv(READ_BYTES)
    except ConnectionError:
        return b""
