"""Other programs' searches from the empty 5x5 board, in simulations a second."""

import time
from collections.abc import Callable
from typing import Any

GAME = "dots_and_boxes(num_rows=5,num_cols=5)"
LINES = 60


Timer = Callable[[], float]


def timer(search: Callable[[], object], sims: int, seconds: float) -> Timer:
    def rate() -> float:
        began, done = time.perf_counter(), 0
        while time.perf_counter() < began + seconds:
            search()
            done += sims
        return done / (time.perf_counter() - began)

    search()
    return rate


def rollout(sims: int, seconds: float) -> Timer:
    """OpenSpiel's C++ search, with one random playout for each leaf and no proofs."""
    import pyspiel

    game = pyspiel.load_game(GAME)
    bot = pyspiel.MCTSBot(game, pyspiel.RandomRolloutEvaluator(1, 1), 2.0, sims, 10_000, False, 1, False)
    return timer(lambda: bot.step(game.new_initial_state()), sims, seconds)


def puct(sims: int, seconds: float) -> Timer:
    """The Python search that its AlphaZero uses, with an evaluator that costs next to nothing."""
    import pyspiel
    from open_spiel.python.algorithms import mcts

    class Free:
        def evaluate(self, _: Any) -> list[float]:
            return [0.0, 0.0]

        def prior(self, state: Any) -> list[tuple[int, float]]:
            actions = state.legal_actions()
            share = 1 / len(actions)
            return [(action, share) for action in actions]

    game = pyspiel.load_game(GAME)
    bot = mcts.MCTSBot(game, 2.0, sims, Free(), solve=False, child_selection_fn=mcts.SearchNode.puct_value)
    return timer(lambda: bot.mcts_search(game.new_initial_state()), sims, seconds)


def mctx_search(seconds: float) -> Timer:
    """Compiled, at its best number of trees and simulations, with no game: its step does nothing."""
    import jax
    import jax.numpy as jnp
    import mctx

    def trial(trees: int, sims: int) -> Timer:
        zeros, logits = jnp.zeros(trees), jnp.zeros((trees, LINES))
        root = mctx.RootFnOutput(prior_logits=logits, value=zeros, embedding=zeros)
        step = mctx.RecurrentFnOutput(reward=zeros, discount=zeros - 1, prior_logits=logits, value=zeros)
        search = jax.jit(lambda key: mctx.muzero_policy((), key, root, lambda *_: (step, zeros), sims).action)
        return timer(lambda: search(jax.random.key(1)).block_until_ready(), trees * sims, seconds)

    sizes = [(1, 1500), (16, 48), (128, 48), (1024, 48), (16, 400)]
    return max((trial(trees, sims) for trees, sims in sizes), key=lambda rate: rate())
