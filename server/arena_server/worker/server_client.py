"""A worker's calls to the server. Each waits out a restart of the server."""

import asyncio
import hashlib
from collections.abc import Awaitable, Callable
from importlib.metadata import version
from typing import Any, TypeVar

import grpc
from temporalio import activity

from arena.endpoint import Endpoint
from arena.errors import NotAllowedError, TokenError, TooSlowError, UnavailableError
from arena.messages import to_message
from arena.v1 import workers_pb2 as pb
from arena.v1.workers_pb2_grpc import WorkerServiceStub
from arena.values import Worker
from arena_core.processes.interface import Program
from arena_core.referee.seat import HostError
from arena_server.cluster.messages import TASK_QUEUE_KEY, read_claim, write_result
from arena_server.execution.bundle_store import BundleStore
from arena_server.execution.claim import JobClaim, JobResult
from arena_server.execution.trial import TrialProgress

T = TypeVar("T")

_RETRY_S = 0.5
_QUICK_S = 5.0


class ServerClient:
    def __init__(self, endpoint: Endpoint, bundles: BundleStore) -> None:
        self._endpoint = endpoint
        self._bundles = bundles
        self._channel = endpoint.aio_channel()
        self._stub = WorkerServiceStub(self._channel)
        self._auth: dict[str, Any] = {"metadata": endpoint.metadata}
        self._fetching = asyncio.Lock()

    async def aclose(self) -> None:
        await self._channel.close()

    async def check_in(self, worker: Worker, *, leaving: bool = False) -> pb.CheckInResponse:
        """Doesn't wait for the server."""
        request = to_message(
            pb.CheckInRequest, worker=worker, version=version("scopone-arena"), leaving=leaving
        )
        return await self._once(self._stub.CheckIn(request, timeout=_QUICK_S, **self._auth))

    async def show(self, claim: JobClaim, matches: list[pb.PublicMatch]) -> bool:
        """Returns whether the attempt is still wanted. Doesn't wait for the server."""
        request = pb.ShowJobRequest(job_id=claim.job_id, attempt=claim.attempt, matches=matches)
        answer = await self._once(self._stub.ShowJob(request, timeout=_QUICK_S, **self._of_task()))
        return answer.wanted

    async def claim(self, job_id: int, *, retry: bool) -> JobClaim | None:
        request = pb.ClaimJobRequest(job_id=job_id, retry=retry)
        answer = await self._retrying(lambda: self._stub.ClaimJob(request, **self._of_task()))
        return read_claim(job_id, answer)

    async def return_job(self, claim: JobClaim, result: JobResult, worker: str) -> bool:
        answer = await self._retrying(
            lambda: self._stub.ReturnJob(write_result(claim, result, worker), **self._of_task())
        )
        return answer.stored

    async def fail(self, claim: JobClaim, cause: str) -> None:
        request = pb.FailJobRequest(job_id=claim.job_id, attempt=claim.attempt, cause=cause)
        await self._retrying(lambda: self._stub.FailJob(request, **self._of_task()))

    async def report(self, version_id: int, progress: TrialProgress) -> None:
        request = to_message(pb.ReportTrialRequest, version_id=version_id, **vars(progress))
        await self._retrying(lambda: self._stub.ReportTrial(request, **self._of_task()))

    async def program(self, sha256: str) -> Program:
        """From this worker's own bundle store, fetched once."""
        async with self._fetching:
            if not self._bundles.path(sha256).exists():
                await self._retrying(lambda: self._fetch(sha256))
        return await self._bundles.program(sha256)

    async def _fetch(self, sha256: str) -> None:
        digest, request = hashlib.sha256(), pb.FetchBundleRequest(sha256=sha256)
        try:
            with self._bundles.workspace() as folder:
                with (folder / "bundle").open("wb") as file:
                    async for chunk in self._stub.FetchBundle(request, **self._auth):
                        digest.update(chunk.data)
                        await asyncio.to_thread(file.write, chunk.data)
                if digest.hexdigest() != sha256:
                    raise HostError(f"the server's bundle {sha256[:12]} doesn't have that hash")
                await asyncio.to_thread(self._bundles.put, folder / "bundle", sha256)
        except OSError as error:
            raise HostError(f"a worker can't keep a bundle: {error.strerror}") from error

    def _of_task(self) -> dict[str, Any]:
        """For a call that names a job or a version, from within its activity."""
        queue = TASK_QUEUE_KEY, activity.info().task_queue
        return {"metadata": (*self._endpoint.metadata, queue)}

    async def _retrying(self, call: Callable[[], Awaitable[T]]) -> T:
        while True:
            try:
                return await self._once(call())
            except (UnavailableError, TooSlowError):
                await asyncio.sleep(_RETRY_S)

    async def _once(self, call: Awaitable[T]) -> T:
        try:
            return await call
        except grpc.RpcError as failure:
            error = self._endpoint.error(failure)
        if isinstance(error, TokenError | NotAllowedError):
            raise TokenError(
                f"{self._endpoint.address} doesn't know this worker's token. Copy worker.token "
                "from the server's data folder, and give it with --token-file."
            )
        raise error
