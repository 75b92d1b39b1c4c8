from functools import partial
from random import Random

import numpy as np
import pytest
from pettingzoo.test import api_test, render_test, seed_test

from scopone import RULE_SETS, Deal, IllegalMoveError, Rules, cards, encoding, play_deal, play_match
from scopone.bots import greedy
from scopone.env import AGENTS, env


def play_out(game):
    """Greedy plays every seat. Returns each agent's reward."""
    rewards = dict.fromkeys(AGENTS, 0)
    for agent in game.agent_iter():
        _, reward, ended, _, _ = game.last(observe=False)
        rewards[agent] += reward
        view = game.view(agent)
        game.step(None if ended else encoding.to_action(view, greedy.play(view)))
    return list(rewards.values())


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("episode", ["deal", "match"])
@pytest.mark.parametrize("name", RULE_SETS)
def test_pettingzoo_finds_nothing_to_warn_of(name, episode):
    make = partial(env, Rules.named(name, target=5), episode)
    api_test(make())
    seed_test(make)


def test_pettingzoo_can_render_it(capsys):
    render_test(env)
    assert "table: " in capsys.readouterr().out


def test_deals_follow_the_seed_and_pay_the_margin():
    game = env("traditional")
    for number in range(4):
        game.reset(seed=None if number else np.int64(7))
        ours, theirs = play_deal([greedy.play] * 4, Deal.shuffled(7, number, game.rules)).points
        assert game.agent_selection == AGENTS[number]
        assert play_out(game) == [ours - theirs, theirs - ours] * 2


def test_match_pays_its_winners_and_the_next_has_new_cards():
    game = env(episode="match")
    for seed in range(4):
        game.reset(seed=seed)
        first = game.view("player_0")
        won = play_match([greedy.play] * 4, seed, game.rules).winner
        assert play_out(game) == ([-1, 1] if won else [1, -1]) * 2
        game.reset()
        assert game.view("player_0").hand != first.hand


def test_observation_is_the_same_wherever_the_hidden_cards_lie():
    game, rng = env(), Random(0)
    game.reset(seed=3)
    for agent in game.agent_iter(36):
        view = game.view(agent)
        hidden = iter(rng.sample(list(view.unseen), len(view.unseen)))
        hands = [
            view.hand if seat == view.seat else cards(next(hidden) for _ in range(size))
            for seat, size in enumerate(view.hand_sizes)
        ]
        other, seen = Deal.imagined(view, hands).view(view.seat), game.observe(agent)
        assert np.array_equal(seen["observation"], encoding.observation(other))
        assert np.array_equal(seen["action_mask"], encoding.action_mask(other))
        game.step(rng.choice(encoding.legal_actions(view)))


def test_misuse_is_explained_and_changes_nothing():
    with pytest.raises(ValueError, match='"deal" or "match"'):
        env(episode="hand")
    game = env()
    with pytest.raises(RuntimeError, match=r"call reset\(\)"):
        game.step(0)
    game.reset(seed=1)
    before = game.view("player_0")
    with pytest.raises(IllegalMoveError, match="apply the action mask"):
        game.step(encoding.ACTIONS - 1)
    assert game.view("player_0") == before
    play_out(game)
    with pytest.raises(RuntimeError, match="episode is over"):
        game.step(None)
