"""Self-play on 5x5 with one small PyTorch MLP, on one core: in dotzero, and in OpenSpiel's search."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import dotzero
import numpy as np
import pyspiel
import torch
from open_spiel.python.algorithms import mcts
from searches import GAME, LINES

torch.manual_seed(1)
torch.set_num_threads(1)
MLP = torch.nn.Sequential(
    torch.nn.Linear(LINES, 128),
    torch.nn.ReLU(),
    torch.nn.Linear(128, 128),
    torch.nn.ReLU(),
    torch.nn.Linear(128, LINES + 1),
)


def forward(drawn: Any) -> tuple[Any, Any]:
    with torch.inference_mode():
        output = MLP(torch.from_numpy(drawn).float())
        return output[:, :LINES].softmax(1).numpy(), output[:, LINES].tanh().numpy()


@contextmanager
def one_core() -> Iterator[None]:
    """Else dotzero could search on one core while the MLP runs on another."""
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, [min(cores)])
    yield
    os.sched_setaffinity(0, cores)


@one_core()
def in_dotzero(sims: int, games: int) -> None:
    """With every free line and no solver, as OpenSpiel plays."""
    dotzero.selfplay(
        f"mcts:sims={sims},solve=0,reduce=false",
        model=lambda positions: forward(dotzero.arrays(positions)["drawn"]),
        games=games,
        threads=1,
        seed=1,
    )


class CachingEvaluator:
    """Like its AlphaZero's, it runs the network once for a position's prior and value."""

    def __init__(self) -> None:
        self.cache: dict[tuple[int, ...], tuple[list[float], float]] = {}

    def infer(self, state: Any) -> tuple[list[float], float]:
        free = tuple(state.legal_actions_mask())
        if free not in self.cache:
            priors, values = forward(np.array([free]) == 0)
            self.cache[free] = priors[0].tolist(), values.item()
        return self.cache[free]

    def evaluate(self, state: Any) -> list[float]:
        value = self.infer(state)[1]
        return [value, -value] if state.current_player() == 0 else [-value, value]

    def prior(self, state: Any) -> list[tuple[int, float]]:
        priors = self.infer(state)[0]
        actions = state.legal_actions()
        total = sum(priors[action] for action in actions)
        return [(action, priors[action] / total) for action in actions]


@one_core()
def in_openspiel(sims: int) -> None:
    """One game."""
    game = pyspiel.load_game(GAME)
    bot = mcts.MCTSBot(
        game,
        2.0,
        sims,
        CachingEvaluator(),
        solve=False,
        random_state=np.random.RandomState(1),
        child_selection_fn=mcts.SearchNode.puct_value,
        dirichlet_noise=(0.25, 1.0),
        dont_return_chance_node=True,
    )

    state = game.new_initial_state()
    while not state.is_terminal():
        state.apply_action(bot.step(state))
