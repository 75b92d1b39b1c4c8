"""Adds the matches that workers are playing to this server's live matches."""

import asyncio
from contextlib import ExitStack

from arena.v1 import workers_pb2 as pb
from arena_core.referee.public import MatchLabel, PublicMatch, label_of
from arena_server.cluster.messages import read_public
from arena_server.execution.claim import JobClaim
from arena_server.execution.live_matches import LiveMatches

_SILENCE_S = 10.0


class _RelayedMatch:
    """The latest that a worker has said of one match. It is decoded only for a spectator."""

    def __init__(self, label: MatchLabel, message: pb.PublicMatch) -> None:
        self.label = label
        self.message = message
        self.over = False

    def public(self) -> PublicMatch:
        match = read_public(self.message)
        return PublicMatch(match.deals, match.result, match.over or self.over)


class _RelayedJob:
    def __init__(self, live_matches: LiveMatches, claim: JobClaim) -> None:
        self.attempt = claim.attempt
        self.timer: asyncio.TimerHandle | None = None
        self._stack = ExitStack()
        self._show = self._stack.enter_context(live_matches.table(claim))
        self._plans = {plan.id: plan for plan in claim.job.matches}
        self._match: _RelayedMatch | None = None

    def update(self, message: pb.PublicMatch) -> None:
        if self._match and self._match.label.id == message.id:
            self._match.message = message
        elif message.id in self._plans:
            self._end_match()
            self._match = _RelayedMatch(label_of(self._plans[message.id]), message)
            self._show(self._match)

    def clear(self) -> None:
        self._end_match()
        self._stack.close()
        if self.timer:
            self.timer.cancel()

    def _end_match(self) -> None:
        if self._match:
            self._match.over = True


class LiveMatchRelay:
    def __init__(self, live_matches: LiveMatches) -> None:
        self._live_matches = live_matches
        self._jobs: dict[int, _RelayedJob] = {}

    def has(self, job_id: int, attempt: int) -> bool:
        return job_id in self._jobs and self._jobs[job_id].attempt == attempt

    def open(self, claim: JobClaim) -> None:
        self.close(claim.job_id)
        self._jobs[claim.job_id] = _RelayedJob(self._live_matches, claim)

    def show(self, request: pb.ShowJobRequest) -> None:
        job = self._jobs[request.job_id]
        for message in request.matches:
            job.update(message)
        if job.timer:
            job.timer.cancel()
        job.timer = asyncio.get_running_loop().call_later(_SILENCE_S, self.close, request.job_id)

    def close(self, job_id: int, attempt: int | None = None) -> None:
        """Stops showing a job; if `attempt` is given, only that attempt's."""
        if job_id in self._jobs and attempt in (None, self._jobs[job_id].attempt):
            self._jobs.pop(job_id).clear()
