"""A short season that leaves something of every kind in the store.

The names are the same in every release's data, since one set of tests opens them all.
"""

import itertools
import tempfile
from pathlib import Path

from tests.support.raw import RawBot
from tests.support.server import wait_until

HOSTED, REMOTE = "Caffè Più/però", "東京/bot"
HOUSE = ("house/greedy", "house/random")
FINISHED, HALF_PLAYED, EVENT, GRADING = "coppa", "half-played", "leap-day", "voti"

_SETTINGS = {"boards": 1, "target": 1, "move_ms": 60_000}
_SOURCE = """\
def play(view):
    if len(view.hand) == 1:
        print("l'ultima è", view.hand)
    return view.legal[{choice}]
"""


def play_season(server):
    """Returns each team's token."""
    organiser = server.organiser
    hosts, callers = (organiser.add_team(bot.partition("/")[0]) for bot in (HOSTED, REMOTE))
    organiser.disable_team(organiser.add_team("Ομάδα").name, "never paid")
    for choice in (0, -1):
        _submit(server.client(hosts.token), _SOURCE.format(choice=choice))
    _swiss(server, callers)
    _event(organiser)
    _other_formats(organiser)
    _course(organiser, hosts)
    _half_played(server, callers)
    return {team.name: team.token for team in (hosts, callers)}


def _submit(client, source):
    with tempfile.TemporaryDirectory() as folder:
        (Path(folder) / "bot.py").write_text(source, "utf-8")
        client.submit(folder, name=HOSTED.partition("/")[2])


def _swiss(server, team):
    """Three entrants, so each has a bye. Nine faults in two matches forfeit at least one."""
    organiser, turns = server.organiser, itertools.count()

    def shaky(bot, turn):
        if next(turns) < 9:
            bot.reply(turn.id, card="no card")
        else:
            bot.answer(turn)

    bot = RawBot(server, team, script=shaky)
    organiser.create_tournament(FINISHED, rounds=3, **_SETTINGS | {"target": 5})
    organiser.enter(FINISHED, REMOTE, HOSTED, HOUSE[0])
    organiser.start(FINISHED)
    organiser.wait(FINISHED)
    organiser.replay_round(FINISHED, "è saltata la luce")
    organiser.wait(FINISHED)
    organiser.disqualify(FINISHED, REMOTE, "shared its cards")
    bot.hang_up()


def _event(organiser):
    """One run is played. The next has no entrants, so that its day changes no result."""
    schedule = {"cron": "0 12 29 2 *", "timezone": "Europe/Rome"}
    organiser.create_tournament(EVENT, format="round-robin", **schedule, **_SETTINGS)
    organiser.enter(EVENT, *HOUSE)
    organiser.wait(organiser.start(EVENT).name)
    for bot in HOUSE:
        organiser.withdraw(EVENT, bot)


def _other_formats(organiser):
    """The knockout keeps its final under embargo."""
    for name, field, settings in (
        ("adaptive", HOUSE, {"matches": 4, "min_matches": 2}),
        ("knockout", (HOSTED, *HOUSE), {"embargo": True, "extra_boards": 1}),
        ("ladder", HOUSE, {}),
    ):
        organiser.create_tournament(name, format=name, **_SETTINGS | settings)
        organiser.enter(name, *field)
    organiser.wait(organiser.start("adaptive").name)
    organiser.start("knockout")
    wait_until(lambda: organiser.embargo("knockout").ready)
    organiser.reveal("knockout")
    organiser.start("ladder")
    wait_until(lambda: organiser.tournament("ladder").matches_played)
    organiser.wait(organiser.finish("ladder").name)


def _course(organiser, team):
    organiser.add_assistant("Assistente")
    organiser.import_teams([team.name], {team.name: {"Email": "caffe@example.org"}})
    organiser.set_site_text(title="Coppa d'inverno", introduction="*Benvenuti*")
    organiser.announce("Si comincia")
    organiser.wait(organiser.start_grading(HOUSE[1], name=GRADING, **_SETTINGS).name)


def _half_played(server, team):
    """Paused after the first round of two."""
    organiser = server.organiser
    bot = RawBot(server, team)
    organiser.create_tournament(HALF_PLAYED, rounds=2, rules="traditional", **_SETTINGS)
    organiser.enter(HALF_PLAYED, REMOTE, HOSTED, *HOUSE)
    organiser.start(HALF_PLAYED)
    wait_until(lambda: organiser.tournament(HALF_PLAYED).matches_played == 2)
    organiser.pause(HALF_PLAYED, "until a later version")
    bot.play_on()
    wait_until(lambda: organiser.tournament(HALF_PLAYED).matches_played == 4)
    bot.hang_up()
