import json
import re
from contextlib import ExitStack

from tests.arena_server.web.visiting import events, held_tournament
from tests.support.access import PUBLIC_PAGES
from tests.support.server import wait_until

CARD = re.compile(r"(?<!%)\b[A2-7JQK][DCSB]\b")
OUTLINE = re.compile(r' d="[^"]*"')  # in SVG, where "5C" is part of a curve


def test_no_route_or_event_gives_away_a_running_pairing(populated_server, visitor):
    organiser = populated_server.organiser
    with held_tournament(populated_server, boards=2) as (name, bot), ExitStack() as streams:
        # One board is stored by now, and the other is in mid-deal.
        wait_until(lambda: organiser.details(name).tournament.matches_played == 2)
        number = next(iter(organiser.log(name)))["id"]
        ids = [f"{number}-1-0-{board}-{half}-1" for board in (0, 1) for half in (0, 1)]
        team, _, own = bot.name.partition("/")
        names = {"tournament": name, "round": 1, "pairing": 0, "team": team, "bot": own}
        names |= {"file": "play.proto", "path": "docs/organiser/site.md"}
        paths = {p.format(**names, match=each) for p in PUBLIC_PAGES for each in ids}

        said, feeds = {}, {}
        for path in paths:
            if path.endswith("/events"):
                feeds[path] = events(streams.enter_context(visitor.opened(path)))
                said[path] = json.dumps(next(feeds[path]))
            else:
                answer = visitor.get(path)
                assert answer.status == (403 if "/matches/" in path else 200), path
                said[path] = OUTLINE.sub("", answer.body.decode(errors="replace"))

        table = f"/tournaments/{name}/rounds/1/pairings/0/events"
        plays = bot.view.plays
        face_up = [*bot.view.table, *(card for p in plays for card in (p.card, *p.captured))]
        assert set(CARD.findall(said[table])) == set(map(str, face_up))
        for path, text in said.items():
            # The protocol's comments name some cards as examples.
            assert path == table or path.startswith("/proto") or not CARD.search(text), path
        totals = json.loads(said[f"/api/v1/bots/{bot.name}"])
        assert (totals["deals"], totals["longest_ms"], sum(totals["moves"].values())) == (0, 0, 0)

        bot.go_on.set()
        *later, last = feeds[table]
        assert last == ("end", {"url": table.removesuffix("/events")})
        shown = said[table] + json.dumps(later)
        assert not re.search(r'"(hands|seed|ms)"', shown)

    matches = populated_server.matches(name)
    assert sorted(match["id"] for match in matches) == ids
    secrets = [organiser.details(name).tournament.secret, *(match["seed"] for match in matches)]
    assert not [each for each in secrets if each in "".join(said.values()) + shown]
    assert visitor.json(f"/api/v1/matches/{matches[0]['id']}") == matches[0]
