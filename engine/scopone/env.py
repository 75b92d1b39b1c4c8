"""Scopone as a PettingZoo environment, in which the four seats take turns (the AEC API)."""

import hashlib
import operator
import secrets
from typing import Any, ClassVar, Final, Literal, SupportsIndex, TypeAlias

from scopone._distribution import extra_command

try:
    import numpy as np
    from gymnasium import spaces
    from numpy.typing import NDArray
    from pettingzoo import AECEnv
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        f"scopone.env needs the `env` extra, as {error.name} is missing. "
        f"Install it with: {extra_command('env')}",
        name=error.name,
    ) from None

from scopone import encoding
from scopone.deal import Deal
from scopone.rules import Rules
from scopone.scoring import winner
from scopone.shuffle import SEED_BYTES, seed_bytes
from scopone.view import View

AGENTS: Final = ("player_0", "player_1", "player_2", "player_3")
"""By seat, so the even ones are partners, and so are the odd."""

Observation: TypeAlias = dict[str, NDArray[Any]]


class ScoponeEnv(AECEnv[str, Observation, SupportsIndex | None]):
    """An episode is a deal, which pays the margin in points, or a match, which pays 1 or -1."""

    metadata: ClassVar[dict[str, Any]] = {  # type: ignore[misc]
        "name": "scopone_v0",
        "render_modes": ["ansi", "human"],
        "is_parallelizable": False,
    }

    def __init__(
        self,
        rules: Rules | str = "automatic",
        episode: Literal["deal", "match"] = "deal",
        render_mode: Literal["ansi", "human"] | None = None,
    ) -> None:
        if episode not in ("deal", "match"):
            raise ValueError(f'episode is "deal" or "match", not {episode!r}')
        if render_mode not in (None, *self.metadata["render_modes"]):
            raise ValueError(f'render_mode is "ansi", "human" or None, not {render_mode!r}')
        self.rules = Rules.named(rules) if isinstance(rules, str) else rules
        self.episode = episode
        self.render_mode = render_mode
        self.possible_agents = list(AGENTS)
        self.observation_spaces = {agent: _observation_space() for agent in AGENTS}
        self.action_spaces = {agent: _action_space() for agent in AGENTS}
        self._seed = secrets.token_bytes(SEED_BYTES)
        self._number = 0
        self._deal: Deal | None = None

    def observation_space(self, agent: str) -> spaces.Space[Observation]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[SupportsIndex | None]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """A seed gives the cards that it gives the engine. Without one, its sequence goes on."""
        if seed is not None:
            self._seed, self._number = seed_bytes(operator.index(seed)), 0
        elif self.episode == "deal":
            self._number += 1
        else:
            self._seed, self._number = hashlib.sha256(self._seed).digest(), 0
        self.agents = list(AGENTS)
        self.rewards = dict.fromkeys(AGENTS, 0.0)
        self._cumulative_rewards = dict.fromkeys(AGENTS, 0.0)
        self.terminations = dict.fromkeys(AGENTS, False)
        self.truncations = dict.fromkeys(AGENTS, False)
        self.infos = {agent: {} for agent in AGENTS}
        self._advance(Deal.shuffled(self._seed, self._number, self.rules))

    def view(self, agent: str) -> View:
        """What the agent may know, as a bot is told it: any bot can take a seat with this."""
        if agent not in AGENTS:
            raise ValueError(f"the agents are {', '.join(AGENTS)}, not {agent!r}")
        return self._position.view(AGENTS.index(agent))

    def observe(self, agent: str) -> Observation:
        view = self.view(agent)
        mask = encoding.action_mask(view)
        if not view.plays_left:
            # Learners evaluate the last observation too, and a softmax over no action is NaN.
            mask[:] = 1
        return {"observation": encoding.observation(view), "action_mask": mask}

    def step(self, action: SupportsIndex | None) -> None:
        """An action that the mask rules out raises `IllegalMoveError`, and changes nothing."""
        deal = self._position
        if deal.turn is None:
            if not self.agents:
                raise RuntimeError("the episode is over: call reset()")
            self._was_dead_step(action)
            return
        if action is None:
            raise ValueError(f"{self.agent_selection} is still playing, and needs an action")
        deal = deal.after(encoding.to_move(deal.view(deal.turn), action))
        self._advance(self._finish_deal(deal) if deal.turn is None else deal)

    def render(self) -> str | None:
        """The table as a spectator sees it: returned under "ansi", and printed under "human"."""
        if self.render_mode is None:
            raise RuntimeError('to render, make the environment with render_mode="ansi" or "human"')
        deal = self._position
        lines = [f"score: {deal.score[0]}-{deal.score[1]}", *map(str, deal.plays[-1:])]
        text = "\n".join([*lines, f"table: {deal.table or 'empty'}"])
        if self.render_mode == "ansi":
            return text
        print(text, end="\n\n")
        return None

    def close(self) -> None:
        """There is nothing to free, but PettingZoo asks for this wherever there is `render`."""

    @property
    def _position(self) -> Deal:
        if self._deal is None:
            raise RuntimeError("nothing is dealt yet: call reset()")
        return self._deal

    def _advance(self, deal: Deal) -> None:
        self._deal = deal
        self.agent_selection = AGENTS[deal.turn or 0]
        if self.render_mode == "human":
            self.render()

    def _finish_deal(self, deal: Deal) -> Deal:
        """Scores a finished deal. Returns the next one, or this one if it ends the episode."""
        points = deal.points
        score = (deal.score[0] + points[0], deal.score[1] + points[1])
        if self.episode == "deal":
            reward = points[0] - points[1]
        elif (side := winner(score, self.rules)) is not None:
            reward = -1 if side else 1
        else:
            self._number += 1
            return Deal.shuffled(self._seed, self._number, self.rules, score)
        for seat, agent in enumerate(AGENTS):
            self.rewards[agent] = float(-reward if seat % 2 else reward)
            self.terminations[agent] = True
            self.infos[agent] = {"score": score}
        self._accumulate_rewards()
        return deal


env: Final = ScoponeEnv
"""The name by which PettingZoo's own games are made."""


def _observation_space() -> spaces.Space[Any]:
    return spaces.Dict(
        observation=spaces.Box(0, 1, (encoding.OBSERVATION_SIZE,), np.float32),
        action_mask=spaces.Box(0, 1, (encoding.ACTIONS,), np.int8),
    )


def _action_space() -> spaces.Space[Any]:
    return spaces.Discrete(encoding.ACTIONS)
