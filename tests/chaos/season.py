"""Keeps tournaments going through a schedule of faults, and checks every log on the way."""

import itertools
import random
import re
import time
import traceback
import urllib.request
from collections import Counter, defaultdict
from contextlib import ExitStack, contextmanager, suppress

from arena import errors
from arena.values import TournamentState, VersionState
from tests.chaos import checks
from tests.chaos.acts import ACTS, BOTS, FORMATS, Occasion, create
from tests.chaos.bots import HOSTED
from tests.chaos.deployment import Deployment
from tests.chaos.faults import FAULTS
from tests.chaos.schedule import steps
from tests.support.server import wait_until

_TOURNAMENTS_AT_ONCE = 2
_RECOVERY_S, _FINISH_S = 60, 300
_OUTAGES = (errors.UnavailableError, errors.TooSlowError)
_REFUSALS = (errors.RefusedError, errors.NotFoundError, errors.LimitError)
_TRACEBACK = re.compile(r"(?:.*\n)?.*Traceback.*(?:\n .*)*(?:\n.*)?")
_OPENER = urllib.request.build_opener(urllib.request.ProxyHandler({}))


class Season:
    """After `play`, `problems` is empty if the arena kept its promises."""

    def __init__(self, seed, folder, docker_api):
        self.seed = seed
        self.history, self.problems = [], []
        self.injected, self.accepted = Counter(), Counter()
        self.logs = defaultdict(list)
        """By commitment, since a restore frees names and ids."""
        self._deployment = Deployment(folder, docker_api)
        self._rng = random.Random(seed)
        self._formats = itertools.cycle(FORMATS)
        self._seen = {}
        """The details of each tournament that the server has, by name."""
        self._log_numbers = itertools.count(1)

    def play(self, faults, show=lambda line: None):
        with self._deployment as deployment:
            deployment.start()
            self.key = deployment.server.organiser.signing_key()
            try:
                self._run_tournaments()
                deployment.back_up()
                for step in steps(self.seed, faults):
                    self.history.append(f"{time.strftime('%X')} {step}")
                    show(f"{self.injected.total():4} {self.history[-1]}")
                    known = len(self.problems)
                    self._take(step)
                    for problem in self.problems[known:]:
                        show(f"PROBLEM {problem}")
                self._finish()
            except Exception:
                self._report(f"the season could not go on:\n{traceback.format_exc()}")
            for path in deployment.logs():
                for trace in _TRACEBACK.findall(path.read_text()):
                    self._report(f"{path.name} has a traceback:\n{trace}")

    def matches(self):
        """Those of each tournament's latest log."""
        return [match for logs in self.logs.values() for match in logs[-1].matches]

    def summary(self):
        counts = (
            f"Seed {self.seed}: {self.injected.total()} faults, {self.accepted.total()} acts, "
            f"{len(self.logs)} tournaments, {len(self.matches())} matches, "
            f"{sum(map(len, self.logs.values()))} logs checked."
        )
        if not self.problems:
            return f"{counts} No problems."
        return "\n".join(["Faults and acts:", *self.history, "Problems:", *self.problems, counts])

    def _take(self, step):
        with ExitStack() as faults:
            for name in step.faults:
                faults.enter_context(FAULTS[name].inject(self._deployment))
                self.injected[name] += 1
            ends_s = time.monotonic() + step.lasts_s
            put_off = [
                name for name in step.acts if not (ACTS[name].during_faults and self._act(name, 1))
            ]
            time.sleep(max(0, ends_s - time.monotonic()))
        if "restore" in step.faults:
            self._seen.clear()
        wait_until(self._has_recovered, _RECOVERY_S, "the server to answer")
        self._run_tournaments()
        for name in put_off:
            self._act(name, _RECOVERY_S)
        time.sleep(step.calm_s)
        self._check_logs()

    def _act(self, name, timeout_s):
        """Returns whether the arena accepted it."""
        act = ACTS[name]
        suitable = [each for each in self._seen.values() if each.tournament.state in act.states]
        if not suitable:
            return False
        details = self._rng.choice(suitable[-4:])
        entrant = self._rng.choice([each.bot for each in details.entrants] or BOTS)
        with self._organiser(timeout_s) as client:
            act.perform(
                Occasion(self._deployment, client, self._rng, details.tournament.name, entrant)
            )
            self.accepted[name] += 1
            return True
        return False

    @contextmanager
    def _organiser(self, timeout_s=_RECOVERY_S):
        """A refusal or an outage ends the block. Any other error is a problem."""
        try:
            with self._deployment.organiser(timeout_s) as client, suppress(*_OUTAGES, *_REFUSALS):
                yield client
        except errors.ArenaError as error:
            self._report(f"a call failed with {error.status}: {error}")

    def _has_recovered(self):
        deployment = self._deployment
        for each in (deployment.server, *deployment.workers.values()):
            assert each.process.poll() is None, f"a process has exited: see {each.log_path}"
        for bot in deployment.remote_bots.values():
            assert bot.error is None, f"{bot.bot} was refused: {bot.error}"
        with suppress(*_OUTAGES), deployment.organiser() as client:
            client.tournaments()
            return True

    def _run_tournaments(self, *, ending=False):
        """Does what an attentive organiser would. Returns the tournaments that are not over."""
        self._check_logs()
        live = [each.tournament for each in self._seen.values() if not each.tournament.state.over]
        for tournament in live:
            with self._organiser() as client:
                if tournament.state is TournamentState.OPEN:
                    act = client.start if tournament.entrants > 1 else client.cancel
                    act(tournament.name)
                elif tournament.reason and (ending or self._rng.random() < 0.5):
                    client.resume(tournament.name)  # it is paused, or a pairing is held
        for _ in range(0 if ending else _TOURNAMENTS_AT_ONCE - len(live)):
            with self._organiser() as client:
                name = create(client, self._rng, next(self._formats))
                if self._rng.random() < 0.7:  # the others meet the next faults while open
                    client.start(name)
        return live

    def _check_logs(self):
        """Downloads the log of each tournament that has changed."""
        with self._organiser() as client:
            for tournament in [*client.tournaments(practice=True), *client.tournaments()][::-1]:
                seen = self._seen.get(tournament.name)
                if seen is None or seen.tournament != tournament:
                    details = client.details(tournament.name)
                    self._check_log(client, tournament)
                    self._seen[tournament.name] = details

    def _check_log(self, client, tournament):
        path = self._deployment.folder / f"{next(self._log_numbers):04}-{tournament.name}.jsonl"
        client.download_log(path, tournament.name)
        log = checks.PublishedLog.read(path, self.injected["restore"])
        earlier = self.logs[log.header["commitment"]]
        for problem in checks.problems(log, earlier, self.key):
            self._report(problem)
        earlier.append(log)

    def _finish(self):
        deadline_s = time.monotonic() + _FINISH_S
        while live := self._run_tournaments(ending=True):
            stuck = {each.name: each.reason for each in live}
            assert time.monotonic() < deadline_s, f"these never ended: {stuck}"
            time.sleep(1)
        assert self._has_recovered()
        _OPENER.open(self._deployment.server.web, timeout=_FINISH_S).close()
        with self._deployment.organiser() as client:
            for tournament in [*client.tournaments(practice=True), *client.tournaments()]:
                self._check_log(client, tournament)

            def uploads():
                return [version for bot in HOSTED for version in client.versions(bot)]

            wait_until(lambda: all(v.state.settled for v in uploads()), _FINISH_S, "the trials")
            for version in uploads():
                if version.state is VersionState.FAILED:
                    self._report(f"{version} failed its trial: {version.detail}")

    def _report(self, problem):
        if problem not in self.problems:
            self.problems.append(problem)
