import csv
import io
import re
import shlex
import subprocess
import zipfile
from collections import Counter
from urllib.parse import urldefrag, urljoin

import pytest

from arena.plain import to_plain
from arena_server.web import urls
from tests.arena_server.web.visiting import HTML_TEAM, ODD_BOTS, ODD_CUP, Document
from tests.support.server import ARENA

CUP = urls.API + urls.tournament(ODD_CUP)


def test_every_link_works_and_no_name_becomes_markup(visitor):
    waiting, pages = ["/"], {}
    seen = set(waiting)
    while waiting:
        answer = visitor.get(path := waiting.pop())
        assert answer.status == 200 or path.endswith("/live"), path
        assert answer.headers["Content-Security-Policy"].startswith("default-src 'self';")
        if not answer.headers.get("Content-Type", "").startswith("text/html"):
            continue
        pages[path] = page = Document(answer.text)
        for tag, attributes in page.elements:
            assert tag not in ("marquee", "style")
            assert not [name for name in attributes if name == "style" or name.startswith("on")]
            assert tag != "script" or "src" in attributes or "json" in attributes["type"]
        found = {urldefrag(urljoin(path, link)).url for link in page.links}
        assert all(link.startswith("/") for link in found)
        waiting += {link for link in found - seen if not link.startswith("/manual/")}
        seen |= found

    assert all(bot in pages[urls.bot(bot)].text for bot in ODD_BOTS)
    assert urls.tournament("..") in pages
    for part in ("", "/crosstable", "/rounds/1", "/about"):
        assert HTML_TEAM in pages[urls.tournament(ODD_CUP) + part].text
    assert len([path for path in pages if path.startswith("/matches/")]) >= 10


def test_command_to_enter_is_one_that_a_shell_splits_rightly(populated_server, visitor):
    name = "-rossi's cup"
    populated_server.organiser.create_tournament(name)
    for path in ("/", urls.tournament(name)):
        [shown] = re.findall(r"arena .*enter .* mine", Document(visitor.get(path).text).text)
        assert shlex.split(shown) == ["arena", "tournament", "enter", "--", name, "mine"]


def test_pages_of_json_add_up_to_what_grpc_says(populated_server, visitor):
    def every(path):
        items, path = [], f"{path}?page_size=2"
        while path:
            page = visitor.json(path)
            assert len(page["items"]) <= 2
            items, path = items + page["items"], page["next"]
        assert len(items) == page["total"]
        return items

    spectator = populated_server.client()
    details = spectator.details(ODD_CUP)
    assert every(f"{CUP}/standings") == to_plain(spectator.standings(ODD_CUP))
    assert every(f"{CUP}/entrants") == to_plain(details.entrants)
    assert every(f"{CUP}/acts") == to_plain(details.acts)
    assert every(f"{CUP}/rounds/1") == to_plain(spectator.pairings(ODD_CUP, round=1))
    assert visitor.json(CUP).items() >= to_plain(details.tournament).items()
    rated = {rating["bot"]: rating for rating in every("/api/v1/ratings")}
    assert rated == {rating.bot: to_plain(rating) for rating in spectator.ratings()}


def test_downloaded_log_passes_verification(visitor, tmp_path):
    (tmp_path / "cup.jsonl").write_bytes(visitor.get(f"{CUP}/log").body)
    commitment = visitor.json(CUP)["commitment"]
    about = visitor.get(urls.tournament(ODD_CUP) + "/about").text
    published = re.search(f"--commitment {commitment} --key [0-9a-f]{{64}}", about)[0]
    subprocess.run([*ARENA, "verify", tmp_path / "cup.jsonl", *published.split()], check=True)


def test_no_name_is_a_formula_in_the_standings_file(visitor):
    rows = csv.DictReader(io.StringIO(visitor.get(f"{CUP}/standings.csv").body.decode("utf-8-sig")))
    assert f"'{ODD_BOTS[2]}" in [row["bot"] for row in rows]


def test_protos_come_in_the_folders_that_their_imports_name(visitor):
    with zipfile.ZipFile(io.BytesIO(visitor.get("/proto.zip").body)) as archive:
        assert archive.read("arena/v1/play.proto") == visitor.get("/proto/arena/v1/play.proto").body
        assert "arena/v1/game.proto" in archive.namelist()


def test_bot_totals_agree_with_the_log_even_after_a_replayed_round(populated_server, visitor):
    bot, organiser = "house/random", populated_server.organiser
    name = populated_server.begin(bot, "house/greedy", boards=2)
    organiser.wait(name)
    organiser.replay_round(name, "once more")
    organiser.wait(name)

    logged = Counter()
    for match in (line for line in organiser.log(bot=bot) if line["type"] == "match"):
        side = match["entrants"].index(bot)
        logged.update(matches=1, won=match["winner"] == side, deals=len(match["deals"]))
        for deal in match["deals"]:
            own = [play for play in deal["plays"] if play["seat"] % 2 == side]
            logged.update(points=deal["points"][side], conceded=deal["points"][1 - side])
            logged.update(moves=len(own), scope=sum(play["scopa"] for play in own))

    history = visitor.json(f"/api/v1/bots/{bot}")
    totals = {key: sum(history[key].values()) for key in ("points", "conceded", "moves")}
    counts = {key: history[key] for key in ("matches", "won", "deals")}
    assert {**totals, **counts, "scope": history["points"]["scope"]} == logged
    opponents = visitor.json(f"/api/v1/bots/{bot}/opponents")["items"]
    assert sum(each["won"] for each in opponents) == logged["won"]


def test_standings_that_were_kept_give_way_to_a_disqualification(populated_server, visitor):
    name = populated_server.begin("house/greedy", "house/random")
    populated_server.organiser.wait(name)
    path = f"/api/v1/tournaments/{name}/standings"
    leader = visitor.json(path)["items"][0]["bot"]
    populated_server.organiser.disqualify(name, leader, "peeking")
    assert visitor.json(path)["items"][-1]["bot"] == leader


@pytest.mark.parametrize(
    ("path", "status", "hint"),
    [
        ("/nowhere", 404, "nothing at this address"),
        ("/tournaments/%00%ff", 404, "no tournament"),
        ("/tournaments?show=soon", 400, "one of all, running"),
        ("/tournaments?page=0", 400, "whole number from 1"),
        ("/tournaments/@../rounds/2", 404, "no round 2"),
        ("/tournaments/@../rounds/1/pairings/" + "9" * 30, 404, "should be a number"),
        ("/bots/house/gredy", 404, "house/greedy"),
        ("/matches/7", 404, "looks like"),
        ("/ratings?pool=none", 404, "no pool"),
    ],
)
def test_bad_address_is_explained_as_a_page_and_as_json(visitor, path, status, hint):
    for prefix, kind in (("", "text/html"), (urls.API, "application/json")):
        answer = visitor.get(prefix + path)
        assert (answer.status, answer.headers.get_content_type()) == (status, kind)
        assert hint in answer.text


@pytest.mark.parametrize(
    "path",
    [
        "/tournaments?page=999999999",
        "/tournaments/@..?page=9",
        "/tournaments/@../crosstable?page=9&rounds=9",
        "/ratings?page=9",
        "/bots/house/greedy?opponents=9",
    ],
)
def test_page_past_the_end_leads_back(visitor, path):
    assert "Previous" in visitor.get(path).text


def test_public_pages_are_read_only(visitor):
    assert visitor.get(CUP, "POST").status == 405
    assert visitor.get(f"{CUP}/log", "HEAD")[::2] == (200, b"")
