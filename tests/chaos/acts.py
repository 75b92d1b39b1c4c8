"""What organisers and teams do during the season, and the tournaments that they hold."""

from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from arena.values import Format, TournamentState
from scopone import Rules
from tests.chaos.bots import HOSTED, HOUSE, REMOTE
from tests.support.server import unique

BOTS = (*REMOTE, *HOSTED, *HOUSE)
ONE_DEAL = Rules(target=1)
# The longest faults outlast this clock, so charging a bot for one would show.
SETTINGS = {"rules": ONE_DEAL, "move_ms": 3000, "bank_ms": 5000}


class Event(NamedTuple):
    """A tournament in one format: the sizes of its field, and each setting's choices."""

    entrants: tuple[int, ...]
    choices: dict
    lasts_s: int | None = None
    """For a format that has no end of its own."""


FORMATS = {
    Format.SWISS: Event((3, 4, 5), {"rounds": (1, 2), "boards": (1, 1, 2), "pause_s": (0, 0, 2)}),
    Format.ROUND_ROBIN: Event((2, 3), {"boards": (1, 2)}),
    Format.ADAPTIVE: Event(
        (2, 3, 4),
        {"matches": (12, 24), "min_matches": (2, 4), "boards": (1,), "confidence": (0.6, 1)},
    ),
    Format.LADDER: Event((2, 3), {"boards": (1, 2)}, lasts_s=20),
    Format.KNOCKOUT: Event((3, 4, 5), {"boards": (1, 2), "third_place": (False, True)}),
}


def create(client, rng, format):
    """Each field has a hosted and a house bot, which meet on a worker."""
    event, name = FORMATS[format], unique("cup")
    chosen = {setting: rng.choice(values) for setting, values in event.choices.items()}
    if event.lasts_s:
        chosen["ends_at"] = datetime.now(UTC) + timedelta(seconds=event.lasts_s)
    field = [rng.choice(HOSTED), rng.choice(HOUSE), *rng.sample(REMOTE, len(REMOTE))]
    client.create_tournament(name, format=format, **SETTINGS | chosen)
    client.enter(name, *field[: rng.choice(event.entrants)])
    return name


class Occasion(NamedTuple):
    """What an act works with. `tournament` is a name, and `entrant` one of its bots."""

    deployment: object
    client: object
    rng: object
    tournament: str
    entrant: str


class Act(NamedTuple):
    perform: Callable[[Occasion], object]
    states: tuple[TournamentState, ...] = tuple(TournamentState)
    """Of the tournaments that it is tried on."""
    weight: int = 1
    during_faults: bool = True
    """False for one that has no time limit, or whose answer must not be lost."""


def _rotate_token(on):
    bot = on.rng.choice(REMOTE)
    on.deployment.connect(bot, on.client.rotate_token(bot.partition("/")[0]).token)


def _rename_and_delete(on):
    """A team and a tournament of its own, as the checks follow the season's by their names."""
    team, cup = on.client.add_team(unique("typo")).name, unique("mistake")
    on.client.create_tournament(cup, invite=[team])
    on.client.delete_team(on.client.rename_team(team, unique("team")).name)
    on.client.delete_tournament(cup)


_ZONES = ("UTC", "Europe/Rome")
_OPEN, _RUNNING = (TournamentState.OPEN,), (TournamentState.RUNNING,)
_UNDER_WAY = (TournamentState.RUNNING, TournamentState.PAUSED)
_PLAYED = (*_UNDER_WAY, TournamentState.FINISHED)

ACTS = {
    "pause": Act(lambda on: on.client.pause(on.tournament), _RUNNING, 2),
    "resume": Act(lambda on: on.client.resume(on.tournament), _UNDER_WAY, 2),
    "cancel": Act(lambda on: on.client.cancel(on.tournament), _OPEN + _UNDER_WAY),
    "replay": Act(lambda on: on.client.replay_round(on.tournament), _PLAYED, 2),
    "replay pairing": Act(lambda on: on.client.replay_pairing(on.tournament, 0), _PLAYED, 2),
    "edit": Act(
        lambda on: on.client.edit_tournament(on.tournament, timezone=on.rng.choice(_ZONES)),
        _OPEN + _UNDER_WAY,
    ),
    "rename and delete": Act(_rename_and_delete, during_faults=False),
    "prune": Act(lambda on: on.client.prune(), during_faults=False),
    "enter": Act(lambda on: on.client.enter(on.tournament, on.rng.choice(BOTS)), _RUNNING, 2),
    "withdraw": Act(lambda on: on.client.withdraw(on.tournament, on.entrant), _UNDER_WAY, 2),
    "disqualify": Act(lambda on: on.client.disqualify(on.tournament, on.entrant), _PLAYED, 2),
    "challenge": Act(lambda on: on.client.challenge(*on.rng.sample(REMOTE, 2), 1, ONE_DEAL)),
    "rotate token": Act(_rotate_token, during_faults=False),
    "upload": Act(
        lambda on: on.deployment.upload(on.client, on.rng.choice(HOSTED)), during_faults=False
    ),
    "back up": Act(lambda on: on.deployment.back_up(), weight=3, during_faults=False),
}
