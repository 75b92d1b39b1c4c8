"""A team's page and the organiser's, over plain HTTP."""

import io
import re
import zipfile
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest

from arena_core.verify.log import verify_log
from arena_server.web import urls
from tests.arena_server.web.signing_in import TALKING_BOT, signed_in, words
from tests.arena_server.web.visiting import Document, events
from tests.support.server import unique, wait_until
from tests.support.uploads import FIRST, LAST


def uploaded(user, content, name="bot", file_name="bot.py"):
    """The version's page as it first is, and the last that its stream sends."""
    answer = user.upload(file_name, content, name=name)
    first = words(user.follow(answer))
    with closing(user.connect()) as connection:
        connection.request("GET", answer.headers["location"] + "/events", headers=user.headers)
        with connection.getresponse() as response:
            *_, (_, last), (end, _) = events(response)
    assert end == "end"
    return first, Document(last["html"]).text


def card(user, tournament):
    cards = user.get("/team").text.split('<li class="panel padded controlled">')
    [html] = (each for each in cards if f"<bdi>{tournament}</bdi></a></h3>" in each)
    return " ".join(Document(html.partition("</li>")[0]).text.split())


@pytest.fixture(scope="module")
def team(uploads_server):
    """It has a bot called "bot", of two versions, and a later one called "other"."""
    team = uploads_server.add_team(unique("<i>équipe?#"))
    user = signed_in(uploads_server, team.token)
    with zipfile.ZipFile(archive := io.BytesIO(), "w") as zipped:
        zipped.writestr("bot.py", TALKING_BOT)
        zipped.writestr("__pycache__/bot.pyc", "")
    first, last = uploaded(user, archive.getvalue(), file_name="My bot.ZIP")
    assert "Left out: __pycache__" in first and "It passed" in last
    uploaded(user, FIRST.encode())
    uploaded(user, LAST.encode(), "other")
    user.name, user.client = team.name, uploads_server.client(team.token)
    return user


def test_failed_upload_shows_its_whole_error_to_its_team_and_the_organiser(uploads_server, team):
    failing = uploads_server.add_team()
    user = signed_in(uploads_server, failing.token)
    organiser = signed_in(uploads_server, uploads_server.organiser_token)
    assert f"{failing.name} No bot yet" in organiser.read("/organiser")
    assert "not a zip" in words(user.follow(user.upload("bot.zip", b"text", name="bot")))
    assert "choose a file" in user.act("/team/upload", name="bot")

    _, last = uploaded(user, b"raise ValueError('<script>no luck')")
    [version] = uploads_server.organiser.versions(f"{failing.name}/bot")
    assert "<script>no luck" in version.detail and version.detail in last
    overview = organiser.read("/organiser")
    assert f"{failing.name} Its latest upload failed" in overview and team.name not in overview
    assert "no luck" in organiser.read(urls.version(version))
    for path in (urls.version(version), urls.version(version) + "/events", "/organiser"):
        assert team.get(path).status == 403


def test_page_names_the_version_that_then_plays(uploads_server, team):
    organiser, (auto, by_hand, invited) = uploads_server.organiser, map(unique, "abc")
    soon = datetime.now(UTC) + timedelta(hours=2)
    organiser.create_tournament(auto, auto_enter=True, starts_at=soon, rounds=1, boards=1, target=1)
    organiser.create_tournament(by_hand)
    organiser.create_tournament(invited, invite_only=True)
    assert re.search(r"(2 h|1 h 5\d min) left", card(team, auto))
    assert "by invitation" in card(team, invited)
    assert "didn’t work" in team.act("/team/enter", tournament=invited, bot="bot")

    assert "Entered bot" in team.act("/team/enter", tournament=by_hand, bot="bot")
    assert "nothing changed" in team.act("/team/enter", tournament=by_hand, bot="bot")
    for number in (1, 2):
        team.act("/team/use", version=f"bot@{number}")
        assert f"Will play: {team.name}/bot@{number} Entered" in card(team, by_hand)
    team.act("/team/withdraw", tournament=by_hand, bot="bot")
    assert "None of your bots will play" in card(team, by_hand)

    [foretold] = re.findall("Will play: (.*?) Entered for you", card(team, auto))
    assert organiser.details(auto).entrants == ()
    organiser.enter(auto, "house/random")
    organiser.start(auto)
    assert foretold in [each.bot for each in organiser.details(auto).entrants]
    organiser.wait(auto)
    assert "Rating over time" in team.read(f"/team?bot={urls.bot(foretold).removeprefix('/bots/')}")


def test_page_draws_a_rating_that_only_a_ladder_gave(uploads_server, team):
    organiser, name, bot = uploads_server.organiser, unique("ladder"), f"{team.name}/other"
    organiser.create_tournament(name, format="ladder", boards=1, target=1)
    assert "Your current version plays once it starts" in card(team, name)
    organiser.enter(name, bot)
    organiser.start(name)
    wait_until(lambda: organiser.tournament(name).matches_played)
    organiser.finish(name)
    organiser.wait(name)
    [elo] = (line.elo for line in organiser.standings(name) if line.bot == f"{bot}@1")
    page = team.read(f"/team?bot={urls.bot(bot).removeprefix('/bots/')}")
    drawn = re.search(rf"other@1: (\d+) on {name}", page)
    assert int(drawn[1]) == pytest.approx(elo, abs=1)


def test_losses_and_faults_lead_to_the_move_with_its_output(uploads_server, team):
    team.act("/team/use", version="bot@1")
    name = uploads_server.begin(f"{team.name}/bot", "house/greedy", boards=2, target=1)
    matches, bot = uploads_server.matches(name), f"{team.name}/bot@1"
    losses, faults = team.get("/team").text.split('id="losses"')[1].split('id="faults"')
    for match in matches:
        lost = match["entrants"][match["winner"]] != bot
        assert (f"/matches/{match['id']}/" in losses) == lost

    link, move = re.search(r'href="(.*?)#deal=1&amp;move=(\d+)"', faults).groups()
    [match] = (each for each in matches if each["id"] in link)
    assert match["deals"][0]["plays"][int(move) - 1]["fault"]
    beside = re.findall(
        r'<li data-deal="1" data-move="(\d+)">(.*?)</li>', team.get(link).text, re.S
    )
    printed = {number: Document(html).text for number, html in beside}
    plays = enumerate(match["deals"][0]["plays"], 1)
    assert [int(n) for n, _ in beside] == [n for n, p in plays if match["seats"][p["seat"]] == bot]
    assert all(f"<b>thinking</b> about move {n}\n" in text for n, text in printed.items())
    assert "out of ideas" in printed[move]
    assert "thinking</b>" not in signed_in(uploads_server, uploads_server.add_team().token).read(
        link
    )


def test_private_challenge_and_its_replays_show_only_to_its_teams(uploads_server, team):
    fields = {"bot": "other", "opponent": "house/greedy", "private": "yes"}
    assert "boards must be a whole number" in team.act("/team/challenge", **fields, boards="x")
    [name] = re.findall(r"Started (\S+)\.", team.act("/team/challenge", **fields, boards="1"))
    link = f"/matches/{uploads_server.matches(name)[0]['id']}/output"
    [pairing] = team.client.pairings(name)
    wins = sorted(zip(pairing.entrants, pairing.wins, strict=True), key=lambda w: "house" in w[0])
    assert f"{name}, private · finished {wins[0][1]}–{wins[1][1]}" in team.read("/team")
    assert "which is private" in team.read(link)
    assert signed_in(uploads_server, uploads_server.add_team().token).get(link).status == 404


def test_two_versions_of_one_bot_can_practise(uploads_server, team, tmp_path):
    name = team.client.challenge("bot@2", "bot@1", boards=1).name
    matches, (older, newer) = uploads_server.matches(name), team.client.versions("bot")[:2]
    assert [match["entrants"] for match in matches] == [
        [str(newer), str(older)],
        [str(older), str(newer)],
    ]
    assert not any(match["forfeit"] for match in matches)
    team.client.download_log(tmp_path / "log", name)
    assert verify_log(tmp_path / "log").matches == 2
    assert f"{name} · finished" in team.read("/team")


def test_assistant_starts_pauses_resumes_and_reveals_as_itself(uploads_server, team):
    organiser, name = uploads_server.organiser, unique("cup")
    assistant = organiser.add_assistant(unique("anna"))
    user = signed_in(uploads_server, assistant.token)
    assert "Jobs waiting" in user.read("/organiser")
    organiser.create_tournament(name, rounds=2, boards=1, format="swiss", pause_s=3600)
    assert "can't start" in user.act("/organiser/start", tournament=name)
    organiser.enter(name, "house/greedy", "house/random", f"{team.name}/other")
    assert team.post("/organiser/start", tournament=name).status == 403
    user.act("/organiser/start", tournament=name)
    assert "Lunch" in user.act("/organiser/pause", tournament=name, reason="Lunch")
    user.act("/organiser/resume", tournament=name)
    acts = [each for each in organiser.details(name).acts if assistant.name in each.by]
    assert {"pause", "resume"} <= {each.kind for each in acts}
    organiser.cancel(name)

    final = uploads_server.begin("house/greedy", "house/random", format="knockout", embargo=True)
    wait_until(lambda: organiser.embargo(final).ready)
    assert "Reveal the next tie" in user.read("/organiser")
    assert "Revealed: house/" in user.act("/organiser/reveal", tournament=final)
    assert organiser.wait(final).state == "finished"
