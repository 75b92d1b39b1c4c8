"""The part of `Client` that grades the teams' hosted bots."""

import time
from collections.abc import Callable, Iterator
from datetime import datetime
from typing import Any

from arena.calls import RETRY_S, Calls, each
from arena.errors import UnavailableError
from arena.grades import Grade, Submission
from arena.messages import from_message
from arena.settings import make_settings
from arena.v1 import grading_pb2 as pb
from arena.values import Tournament


class GradingCalls(Calls):
    def start_grading(self, *against: str, name: str | None = None, **fields: Any) -> Tournament:
        """Plays each team's hosted bot against these baselines, as an unrated tournament.

        `fields` are `as_of`, `boards`, `partner`, `timezone`, and the rules and the clock.
        """
        settings = make_settings(format="grading", against=against, **fields)
        method, request = self._grading.StartGrading, pb.StartGradingRequest
        answer = self._call(method, request, name=name, settings=settings)
        return from_message(Tournament, answer.tournament)

    def grading(self, name: str) -> Tournament:
        """A grading with its true progress, which `tournament` withholds until the end."""
        answer = self._call(self._grading.GetGrading, pb.GetGradingRequest, tournament=name)
        return from_message(Tournament, answer.tournament)

    def watch_grading(
        self, name: str, *, on_outage: Callable[[UnavailableError], None] | None = None
    ) -> Iterator[Tournament]:
        """Like `watch`, with the true progress."""
        yield (seen := self.grading(name))
        reachable = True
        while not seen.state.over:
            time.sleep(RETRY_S)
            try:
                now, reachable = self.grading(name), True
            except UnavailableError as error:
                if reachable and on_outage:
                    on_outage(error)
                reachable = False
                continue
            if now != seen:
                yield (seen := now)

    def grades(self, name: str) -> list[Grade]:
        """One for each team, with or without a bot, once the grading has finished."""
        answers = self._stream(self._grading.ListGrades, pb.ListGradesRequest, tournament=name)
        return each(Grade, (answer.grade for answer in answers))

    def submissions(self, as_of: datetime | None = None) -> list[Submission]:
        """For each team, the version that a grading as of that time would take."""
        method, request = self._grading.ListSubmissions, pb.ListSubmissionsRequest
        answers = self._stream(method, request, as_of=as_of)
        return each(Submission, (answer.submission for answer in answers))
