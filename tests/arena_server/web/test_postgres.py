import pytest

from tests.arena_server.web.visiting import Visitor
from tests.support.access import PUBLIC_PAGES

pytestmark = pytest.mark.postgres


def test_every_route_answers_from_postgresql(start_server, postgres):
    server = start_server("--database", postgres.database(), web=True)
    name = server.begin("house/greedy", "house/random", boards=2)
    names = {"tournament": name, "round": 1, "pairing": 0, "team": "house", "bot": "greedy"}
    names |= {"match": server.matches(name)[0]["id"], "file": "play.proto"}
    visitor = Visitor(server)
    for path in (path.format(**names, path="docs/organiser/site.md") for path in PUBLIC_PAGES):
        with visitor.opened(path) as answer:
            assert answer.status in (200, 307), path
    assert visitor.json("/api/v1/bots/house/greedy")["deals"] > 0
