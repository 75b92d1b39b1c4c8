"""Each language's rules file, and the search bot on top of it."""

import json
import shutil
import subprocess
from collections import Counter
from itertools import combinations

import pytest
from scipy import stats

from arena_cli.check.engine_positions import names, ruled_out
from arena_cli.check.engine_process import prepare_engine
from arena_cli.check.engine_questions import SampleQuestion
from arena_cli.local.templates import LANGUAGES, template_for, write_bot
from scopone import Deal, Rules, cards
from tests.arena_cli.commands.conftest import Command

pytestmark = pytest.mark.toolchain


@pytest.fixture(scope="module", params=[each for each in LANGUAGES if each != "python"])
def bot(request, tmp_path_factory):
    """A new search bot's folder. The tests share one build of it."""
    template = template_for(request.param)
    if not shutil.which(template.tool):
        pytest.skip(f"{template.tool} is not installed: run .ci/toolchains")
    folder = tmp_path_factory.mktemp(request.param)
    write_bot(folder / "bot", template, search=True)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ARENA_CACHE", str(folder / "cache"))
        yield str(folder / "bot")


def test_the_rules_agree_with_the_referee(bot, capsys):
    checks = Command(capsys).json("check", "--engine", bot)["checks"]
    assert [each["state"] for each in checks] == ["passed"] * 6


def fitting_deals(view):
    first, second, third = ((view.seat + step) % 4 for step in (1, 2, 3))
    for one in map(cards, combinations(view.unseen, 2)):
        for other in map(cards, combinations(view.unseen - one, 2)):
            hands = {first: one, second: other, third: view.unseen - one - other}
            if not any(hand & cards(ruled_out(view, seat)) for seat, hand in hands.items()):
                yield str([names(hands.get(seat, view.hand)) for seat in range(4)])


def position_with_partial_clues():
    """Two cards in each hand, and plays that rule out some of the 90 deals but not most."""
    for seed in range(1000):
        deal = Deal.shuffled(seed, 0, Rules())
        while len(deal.plays) < 28:
            deal = deal.after(deal.legal[0])
        if 30 < len(fitting := list(fitting_deals(deal.view(deal.turn)))) < 60:
            return deal, fitting
    raise AssertionError("no such position")


def test_every_deal_that_fits_is_equally_likely(bot):
    deal, fitting = position_with_partial_clues()
    engine = prepare_engine(bot, print)
    questions = f"{SampleQuestion(deal).line()}\n" * 1500
    said = subprocess.check_output(
        engine.run, shell=True, cwd=engine.folder, input=questions, text=True
    )
    drawn = Counter(str(json.loads(line)["hands"]) for line in said.splitlines())
    assert drawn.keys() == set(fitting)
    assert stats.chisquare(list(drawn.values())).pvalue > 1e-7


@pytest.mark.parametrize("rules", ["automatic", "traditional-10"])
def test_the_search_bot_plays_without_a_fault(bot, rules, capsys):
    flags = ["--boards", 1, "--jobs", 1, "--target", 1, "--move-ms", 5, "--bank-ms", 60_000]
    report = Command(capsys).json("match", bot, "house/random", "--rules", rules, *flags)
    assert report["matches"] == 2
    assert not any(report["bots"][0]["faults"].values())
