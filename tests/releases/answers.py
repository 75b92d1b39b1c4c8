"""What the API says of a season, as plain data."""

from arena.plain import to_plain
from tests.releases.season import EVENT, HOSTED


def answers_of(organiser):
    """Everything that neither the date nor a bot's connection changes."""
    tournaments = organiser.tournaments()
    played = [each for each in tournaments if each.matches_played]
    teams = organiser.teams()
    bots = [bot for bot in organiser.bots() if bot.kind != "house"]
    pools = organiser.rating_list().pools
    coming = [each for each in tournaments if each.event == EVENT and each.state == "open"]
    answers = {
        "teams": teams,
        "bots": {bot.bot: [bot.kind, bot.version, bot.created_at] for bot in bots},
        "versions": organiser.versions(HOSTED),
        "tournaments": {each.name: _tournament(organiser, each) for each in played},
        "schedules": [[each.settings.cron, each.settings.timezone] for each in coming],
        "ratings": [[pool, organiser.ratings(pool.rules, pool.partner)] for pool in pools],
        "histories": {bot.bot: organiser.rating_history(bot.bot) for bot in bots},
        "choices": organiser.version_history(HOSTED),
        "assistants": organiser.assistants(),
        "posts": organiser.posts(),
        "grades": [organiser.grades(each.name) for each in played if each.settings.against],
    }
    return to_plain(answers)


def _tournament(organiser, tournament):
    name, details = tournament.name, organiser.details(tournament.name)
    hosted = any(entrant.sha256 for entrant in details.entrants)
    return {
        "details": details,
        "standings": organiser.standings(name),
        "pairings": [organiser.pairings(name, round + 1) for round in range(tournament.round)],
        "output": list(organiser.output(HOSTED, name)) if hosted else [],
    }
