"""WorkerService."""

import re
from collections import defaultdict
from collections.abc import AsyncGenerator, Sequence
from importlib.metadata import version

from arena.errors import InvalidError, NotFoundError, RefusedError
from arena.messages import from_message
from arena.v1 import workers_pb2 as pb
from arena.values import ClockKind, Role, VersionState, Worker
from arena_core.base.names import one_line, quoted
from arena_server.api.calls import Call, Service, parsed
from arena_server.cluster.leases import WORKER_LOST
from arena_server.cluster.messages import TASK_QUEUE_KEY, write_claim
from arena_server.execution.claim import CapturedOutput, JobResult
from arena_server.execution.trial import TrialProgress
from arena_server.jobs import queries
from arena_server.results.packed import checked
from arena_server.services import Services

service = Service(pb.DESCRIPTOR.services_by_name["WorkerService"])
WORKERS = frozenset({Role.WORKER})


@service.open_to(WORKERS)
async def check_in(call: Call, request: pb.CheckInRequest) -> pb.CheckInResponse:
    cluster, own = call.services.cluster, version("scopone-arena")
    if not cluster.in_use:
        raise RefusedError("this server uses no workers. Start it with --temporal ADDRESS.")
    if request.version != own:
        raise RefusedError(
            f"the server is version {own}, and this worker {quoted(request.version)}."
        )
    cluster.workers.check_in(from_message(Worker, request.worker), leaving=request.leaving)
    limits = [f"{name}={value}" for name, value in vars(call.services.limits).items()]
    return pb.CheckInResponse(task_queue=cluster.task_queue, limits=limits)


@service.open_to(WORKERS)
async def claim_job(call: Call, request: pb.ClaimJobRequest) -> pb.ClaimJobResponse:
    if _is_stale(call):
        return write_claim(None)
    call.services.cluster.trial_throttle.job_started(request.job_id)
    services, leases, job_id = call.services, call.services.cluster.leases, request.job_id
    async with leases.claiming.of(job_id):
        if attempt := await services.store.read_unfiltered(queries.open_attempt, job_id):
            if not leases.ended(job_id, attempt).is_set():
                return write_claim(None)
            if request.retry:
                await services.attempts.fail(job_id, attempt, WORKER_LOST)
        if claim := await services.attempts.claim(job_id):
            leases.grant(job_id, claim.attempt)
    return write_claim(claim)


@service.open_to(WORKERS)
async def fetch_bundle(
    call: Call, request: pb.FetchBundleRequest
) -> AsyncGenerator[pb.FetchBundleResponse]:
    bundles, sha256 = call.services.bundles, request.sha256
    if not re.fullmatch("[0-9a-f]{64}", sha256) or not bundles.path(sha256).exists():
        raise NotFoundError(f"there is no bundle {quoted(sha256)}.")
    async for data in bundles.chunks(sha256):
        yield pb.FetchBundleResponse(data=data)


@service.open_to(WORKERS)
async def show_job(call: Call, request: pb.ShowJobRequest) -> pb.ShowJobResponse:
    if _is_stale(call):
        return pb.ShowJobResponse(wanted=False)
    store, relay = call.services.store, call.services.cluster.relay
    attempt = (request.job_id, request.attempt)
    # It may have been claimed from an earlier server.
    call.services.cluster.trial_throttle.job_started(request.job_id)
    with call.services.cluster.leases.renewing(*attempt):
        if not relay.has(*attempt) and (
            claim := await store.read_unfiltered(queries.open_claim, *attempt)
        ):
            relay.open(claim)
        if relay.has(*attempt):
            relay.show(request)
        return pb.ShowJobResponse(wanted=await store.read_unfiltered(queries.is_open, *attempt))


@service.open_to(WORKERS)
async def return_job(call: Call) -> None:
    services, messages = call.services, list[pb.ReturnJobRequest]()
    while (data := await call.read()) is not None:
        messages.append(parsed(pb.ReturnJobRequest, data))
    if not messages or not messages[-1].last:
        raise InvalidError("a job's last message must say so, or the job may have been cut short.")
    if _is_stale(call):
        await call.write(pb.ReturnJobResponse(stored=False))
        return
    attempt = (messages[0].job_id, messages[0].attempt)
    services.cluster.relay.close(*attempt)
    with services.cluster.leases.renewing(*attempt):
        stored = await _store_returned(services, messages)
    services.cluster.leases.release(*attempt)
    await call.write(pb.ReturnJobResponse(stored=stored))


async def _store_returned(services: Services, messages: Sequence[pb.ReturnJobRequest]) -> bool:
    first = messages[0]
    claim = await services.store.read_unfiltered(queries.open_claim, first.job_id, first.attempt)
    stored = False
    if claim is not None:
        outcomes = [message.outcome for message in messages if message.outcome]
        try:
            records = await services.compute.run(checked, claim.job.matches, outcomes)
        except ValueError as wrong:
            cause = f"a worker returned a match that doesn't replay: {wrong}"
            await services.attempts.fail(claim.job_id, claim.attempt, one_line(cause))
            raise InvalidError(f"{cause}.") from None
        oversubscribed = (
            bool(claim.bundles)
            and claim.job.timing.clock is ClockKind.WALL
            and services.cluster.workers.is_oversubscribed(first.worker)
        )
        result = JobResult(
            records,
            _outputs(messages),
            first.on_honour,
            first.shared_cpus or oversubscribed,
            dict(first.start_failures),
        )
        stored = await services.attempts.store(claim, result)
    return stored


@service.open_to(WORKERS)
async def fail_job(call: Call, request: pb.FailJobRequest) -> pb.FailJobResponse:
    if _is_stale(call):
        return pb.FailJobResponse()
    call.services.cluster.relay.close(request.job_id, request.attempt)
    await call.services.attempts.fail(request.job_id, request.attempt, one_line(request.cause))
    call.services.cluster.leases.release(request.job_id, request.attempt)
    return pb.FailJobResponse()


@service.open_to(WORKERS)
async def report_trial(call: Call, request: pb.ReportTrialRequest) -> pb.ReportTrialResponse:
    progress = from_message(TrialProgress, request)
    if not isinstance(progress.state, VersionState):
        raise InvalidError("a report needs a state.")
    if not _is_stale(call):
        await call.services.trials.report(request.version_id, progress)
    return pb.ReportTrialResponse()


def _is_stale(call: Call) -> bool:
    """Whether the task came from another data folder's queue, as after a restore.

    Its id may now be that of another job, or of another team's upload.
    """
    own = call.services.cluster.task_queue
    metadata = call.context.invocation_metadata() or ()
    return any(key == TASK_QUEUE_KEY and value != own for key, value in metadata)


def _outputs(messages: Sequence[pb.ReturnJobRequest]) -> list[CapturedOutput]:
    pieces: defaultdict[tuple[int, int], list[str]] = defaultdict(list)
    for output in (message.output for message in messages if message.HasField("output")):
        pieces[output.half % 2, output.seat % 4].append(output.text)
    return [CapturedOutput(half, seat, "".join(texts)) for (half, seat), texts in pieces.items()]
