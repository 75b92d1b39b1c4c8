"""Fits a continuous tournament's running ratings to all its results, beside the pairing."""

import asyncio
import time
from collections.abc import Callable, Mapping

from sqlmodel import Session

from arena_core.formats.registry import continuous_play
from arena_core.ratings.running import RunningScore, Strength
from arena_server.base.compute import ComputePool
from arena_server.base.supervision import Supervisor
from arena_server.store import results, scores, tournaments
from arena_server.store.database import Store, read_only

# A fit reads every result, so it is made less often as they grow: it takes this share of a CPU.
_CPU_SHARE = 0.02
_LEAST_GAP_S = 1.0

Corrections = Mapping[int, tuple[RunningScore, Strength]]
"""By entrant id: its score when the results were read, and its rating by the fit."""


class Refitter:
    def __init__(
        self,
        tournament_id: int,
        store: Store,
        compute: ComputePool,
        supervisor: Supervisor,
        on_fit: Callable[[], None],
    ) -> None:
        self._id = tournament_id
        self._store = store
        self._compute = compute
        self._supervisor = supervisor
        self._on_fit = on_fit
        self._outdated = asyncio.Event()
        self._task: asyncio.Task[None] | None = None

    def start(self) -> None:
        """Fits now, and then whenever the results have changed. Does nothing if it has started."""
        if self._task is None:
            self._outdated.set()
            self._task = asyncio.create_task(self._run())

    async def stop(self) -> None:
        if task := self._task:
            self._task = None
            task.cancel()
            await asyncio.wait([task])

    def results_changed(self) -> None:
        self._outdated.set()

    async def _run(self) -> None:
        while True:
            await self._outdated.wait()
            self._outdated.clear()
            try:
                gap_s = await self.fit() / _CPU_SHARE
                self._on_fit()
            except Exception as error:
                gap_s = self._supervisor.report(f"the ratings of tournament {self._id}", error)
                self._outdated.set()
            await asyncio.sleep(max(_LEAST_GAP_S, gap_s))

    async def fit(self) -> float:
        """Returns the CPU time that it took."""
        corrections, cpu_s = await self._compute.run(read_only, self._store.url, fit, self._id)
        await self._store.write_retrying(correct, corrections)
        return cpu_s


def fit(session: Session, tournament_id: int) -> tuple[Corrections, float]:
    from arena_core.ratings.posterior import (
        rated_boards,  # NumPy stays out of the referee's process
    )

    began_s, row = time.thread_time(), tournaments.get(session, tournament_id)
    play = continuous_play(row.settings)
    field = scores.current(session, row, play.unplayed)
    fitted = play.fit(rated_boards(results.finished(session, row)), field)
    corrections = {
        entrant_id: (score, fitted.get(bot, play.unplayed.strength))
        for bot, (entrant_id, _, score) in field.items()
        if score.matches
    }
    return corrections, time.thread_time() - began_s


def correct(session: Session, corrections: Corrections) -> None:
    """Keeps what the pairings that finished during the fit have added to each rating."""
    ratings = {}
    for entrant_id, now in scores.of_entrants(session, corrections).items():
        then, fitted = corrections[entrant_id]
        if now.matches >= then.matches:  # or a round was replayed, and another fit follows
            precision = 1 / fitted.variance + max(0.0, 1 / now.variance - 1 / then.variance)
            ratings[entrant_id] = Strength(fitted.elo + now.elo - then.elo, 1 / precision)
    scores.set_ratings(session, ratings)
