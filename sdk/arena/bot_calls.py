"""The part of `Client` that is about bots: listing, uploading, and their versions."""

import hashlib
import os
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, BinaryIO

import grpc

from arena.bundles.packing import (
    BundleLimits,
    Packed,
    pack,  # noqa: F401 (a released name)
)
from arena.bundles.vendoring import pack_vendored
from arena.bundles.wheels import with_wheels
from arena.calls import RETRY_S, Calls, each
from arena.errors import InvalidError, NotFoundError, RefusedError, RejectedError, UnavailableError
from arena.files import replacing
from arena.messages import from_message, to_message
from arena.settings import make_clock
from arena.v1 import bots_pb2 as pb
from arena.values import Bot, Hosting, Runtime, SeatOutput, Version, VersionChoice, VersionState

_CHUNK_BYTES = 1 << 20


class BotCalls(Calls):
    def bots(self, team: str | None = None) -> list[Bot]:
        return each(Bot, self._call(self._bots.ListBots, pb.ListBotsRequest, team=team).bots)

    def hosting(self) -> Hosting:
        """The runtimes, the limits on an upload, and why uploads are refused if they are."""
        return from_message(Hosting, self._call(self._bots.GetHosting, pb.GetHostingRequest))

    def runtimes(self) -> list[Runtime]:
        return list(self.hosting().runtimes)

    def submit(
        self,
        source: str | os.PathLike[str],
        *,
        name: str,
        wait: bool = True,
        tournament: str | None = None,
        on_packed: Callable[[Packed], None] = lambda _: None,
        on_change: Callable[[Version], None] = lambda _: None,
        on_note: Callable[[str], None] = lambda _: None,
        **clock: Any,
    ) -> Version:
        """Uploads a source file, folder or archive, and waits for its build and its trial.

        Raises `RejectedError`, with the diagnosis, if it fails either. The trial takes the rules
        and clock of `tournament`, if one is named; `clock` has any fields of `ClockChoice`.
        `on_note` is told which of a Python bot's requirements are fetched, and which can't be.
        """
        trial = {"tournament": tournament, "clock": make_clock(**clock)}
        hosting = self.hosting()
        if hosting.refusal:
            raise RefusedError(hosting.refusal)
        limits = BundleLimits(hosting.upload_mb, hosting.unpacked_mb, hosting.files)
        with tempfile.TemporaryDirectory() as folder:
            bundle = Path(folder) / "bundle.tar.gz"
            packed = pack_vendored(Path(source), bundle, limits)
            on_packed(with_wheels(bundle, packed, hosting.runtimes, limits, on_note))
            with bundle.open("rb") as file:
                version, _ = self._upload(file, bot=name, file_name=bundle.name, **trial)
        on_change(version)
        if wait:
            for update in self.watch_version(str(version)):
                if update != version:
                    on_change(version := update)
        if version.state is VersionState.FAILED:
            raise RejectedError(f"{version} failed: {version.detail}")
        return version

    def upload(
        self, file: BinaryIO, *, name: str, file_name: str, tournament: str | None = None
    ) -> tuple[Version, tuple[str, ...]]:
        """Sends an open source file or archive as it is, for the server to pack, and doesn't wait.

        Returns the version, and a line for each thing that the server left out of it.
        """
        return self._upload(file, bot=name, file_name=file_name, tournament=tournament)

    def watch_version(self, version: str) -> Iterator[Version]:
        """A version now and at each change, until it has passed or failed.

        Once it has been seen, a lost server is waited for.
        """
        method, request, seen = self._bots.WatchVersion, pb.WatchVersionRequest, None
        while seen is None or not seen.state.settled:
            try:
                for answer in self._stream(method, request, version=str(seen or version)):
                    yield (seen := from_message(Version, answer.version))
            except UnavailableError:
                if seen is None:
                    raise
                time.sleep(RETRY_S)

    def versions(self, bot: str) -> list[Version]:
        answer = self._call(self._bots.ListVersions, pb.ListVersionsRequest, bot=bot)
        return each(Version, answer.versions)

    def version_history(self, bot: str) -> list[VersionChoice]:
        """Each time that one of its versions became current, oldest first."""
        answer = self._call(self._bots.GetVersionHistory, pb.GetVersionHistoryRequest, bot=bot)
        return each(VersionChoice, answer.choices)

    def use_version(self, version: str) -> Version:
        """Makes "name@3" the version that plays wherever entries have yet to close."""
        answer = self._call(self._bots.UseVersion, pb.UseVersionRequest, version=version)
        return from_message(Version, answer.version)

    def download_version(
        self, version: str, path: str | os.PathLike[str], *, current: bool = False
    ) -> Version:
        """Saves "name@3" as a tar.gz; or a bot's latest version, or else its `current` one."""
        if current:
            version = str(self._current_version(version))
        method, request = self._bots.DownloadVersion, pb.DownloadVersionRequest
        chunks, digest = self._stream(method, request, version=version), hashlib.sha256()
        found = from_message(Version, next(chunks).version)
        with replacing(Path(path)) as file:
            for chunk in chunks:
                digest.update(chunk.data)
                file.write(chunk.data)
            if digest.hexdigest() != found.sha256:
                raise UnavailableError(f"what arrived is not {found}: its hash differs. Try again.")
        return found

    def output(self, bot: str, tournament: str, round: int | None = None) -> Iterator[SeatOutput]:
        """What a hosted bot printed in the pairings that have ended."""
        method, request = self._bots.DownloadOutput, pb.DownloadOutputRequest
        for answer in self._stream(method, request, bot=bot, tournament=tournament, round=round):
            yield from_message(SeatOutput, answer.output)

    def _current_version(self, bot: str) -> Version:
        if "@" in bot:
            raise InvalidError("name a version by its number or ask for the current one, not both.")
        for version in self.versions(bot):
            if version.current:
                return version
        raise NotFoundError(f"{bot} has no current version: none of its uploads has passed.")

    def _upload(self, file: BinaryIO, **stated: Any) -> tuple[Version, tuple[str, ...]]:
        file.seek(0)
        digest = hashlib.file_digest(file, "sha256")  # type: ignore[call-overload]
        size = file.seek(0, os.SEEK_END)
        first = to_message(pb.SubmitBotRequest, size=size, sha256=digest.hexdigest(), **stated)
        file.seek(0)

        def messages() -> Iterator[pb.SubmitBotRequest]:
            yield first
            # After a refusal the file is closed while gRPC's thread may still be asking.
            while not file.closed and (data := file.read(_CHUNK_BYTES)):
                yield pb.SubmitBotRequest(data=data)

        try:
            answer = self._bots.SubmitBot(messages(), metadata=self.endpoint.metadata)
        except grpc.RpcError as failure:
            raise self.endpoint.error(failure) from None
        return from_message(Version, answer.version), tuple(answer.left_out)
