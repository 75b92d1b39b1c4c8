from urllib.parse import urldefrag, urljoin

import pytest

from arena_core.base.version import VERSION
from tests.arena_server.web.visiting import Document, Visitor
from tests.test_manual import PAGES, ROOT


def test_every_page_is_served_and_its_links_anchors_and_images_work(server):
    visitor, waiting, ids, anchors = Visitor(server), ["/manual"], {}, set()
    while waiting:
        if (path := waiting.pop()) in ids:
            continue
        answer = visitor.get(path)
        assert answer.status == 200, path
        ids[path] = set()
        if answer.headers["Content-Type"].startswith("image/"):
            assert answer.body == (ROOT / path.removeprefix("/manual/")).read_bytes()
            continue
        page = Document(answer.text)
        assert VERSION in page.text
        assert not [tag for tag, attributes in page.elements if "style" in attributes]
        ids[path] = {attributes.get("id") for _, attributes in page.elements}
        for target, anchor in (urldefrag(urljoin(path, link)) for link in page.links):
            if target.startswith("/manual"):
                waiting.append(target)
                anchors |= {(target, anchor)} if anchor else set()

    assert {f"/manual/{page.relative_to(ROOT).as_posix()}" for page in PAGES} <= ids.keys()
    assert {"/manual/docs/images/replay.png", "/manual/examples/bots/go/bot.go"} <= ids.keys()
    assert [(path, anchor) for path, anchor in anchors if anchor not in ids[path]] == []


@pytest.mark.parametrize("path", ["docs/nowhere", "pyproject.toml", "docs/../Makefile", "tests"])
def test_nothing_else_of_the_repository_is_served(server, path):
    answer = Visitor(server).get(f"/manual/{path}")
    assert answer.status == 404
    assert "manual has no such page" in answer.text
