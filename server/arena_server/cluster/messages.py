"""Claims, live matches and results as the worker service's messages, and back."""

from collections.abc import Iterator

from arena.messages import from_message, optional, to_message
from arena.v1 import game_pb2
from arena.v1 import workers_pb2 as pb
from arena_core.referee.plan import Job
from arena_core.referee.public import PublicDeal, PublicMatch
from arena_core.referee.seat import FinalScore
from arena_server.execution.claim import JobClaim, JobResult
from arena_server.store.packing import pack
from scopone import Play, card, cards

TASK_QUEUE_KEY = "arena-task-queue"
"""The metadata in which a call about a job or a trial names the queue that the task came from."""

_PIECE_CHARS = 256 * 1024


def write_claim(claim: JobClaim | None) -> pb.ClaimJobResponse:
    if claim is None:
        return pb.ClaimJobResponse()
    message = to_message(
        pb.ClaimJobResponse, job=claim.job, attempt=claim.attempt, disqualified=claim.disqualified
    )
    message.bundles.update(claim.bundles)
    message.start_failures.update(claim.start_failures)
    return message


def read_claim(job_id: int, message: pb.ClaimJobResponse) -> JobClaim | None:
    if not message.HasField("job"):
        return None
    job, out = from_message(Job, message.job), frozenset(message.disqualified)
    return JobClaim(
        job_id, message.attempt, job, out, dict(message.bundles), dict(message.start_failures)
    )


def write_public(match_id: str, match: PublicMatch) -> pb.PublicMatch:
    message = to_message(pb.PublicMatch, id=match_id, result=match.result)
    for deal in match.deals:
        plays = (
            game_pb2.Play(seat=seat, card=str(played), captured=map(str, taken), scopa=scopa)
            for seat, played, taken, scopa in deal.plays
        )
        table = map(str, deal.table)
        message.deals.add(dealer=deal.dealer, table=table, plays=plays, faults=deal.faults)
    return message


def read_public(message: pb.PublicMatch) -> PublicMatch:
    deals = tuple(
        PublicDeal(
            deal.dealer,
            cards(deal.table),
            tuple(Play(p.seat, card(p.card), cards(p.captured), p.scopa) for p in deal.plays),
            tuple(deal.faults),
        )
        for deal in message.deals
    )
    ended = optional(message, "result")
    result = from_message(FinalScore, ended) if ended is not None else None
    return PublicMatch(deals, result, over=result is not None)


def write_result(claim: JobClaim, result: JobResult, worker: str) -> Iterator[pb.ReturnJobRequest]:
    yield pb.ReturnJobRequest(
        job_id=claim.job_id,
        attempt=claim.attempt,
        worker=worker,
        on_honour=result.on_honour,
        shared_cpus=result.shared_cpus,
        start_failures=result.start_failures,
    )
    for record in result.records:
        yield pb.ReturnJobRequest(outcome=pack(record.outcome))
    for output in result.outputs:
        for at in range(0, len(output.text), _PIECE_CHARS):
            text = output.text[at : at + _PIECE_CHARS]
            yield pb.ReturnJobRequest(
                output=pb.OutputPiece(half=output.half, seat=output.seat, text=text)
            )
    yield pb.ReturnJobRequest(last=True)
