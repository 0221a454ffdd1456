"""Prints what mctx's Gumbel search makes of a fixed tree: crates/core/src/search/gumbel_by_mctx.txt.

Below each of the root's seven moves is a single chain, whose value drifts with the depth.
"""

from typing import Any

import jax
import jax.numpy as jnp
import mctx

LOGITS = jnp.array([0.9, -0.4, 0.3, 0.0, -1.2, 0.6, -0.1])
FIRST_VALUES = jnp.array([-0.2, 0.5, 0.1, 0.3, 0.8, 0.25, -0.6])
DRIFTS = jnp.array([0.02, -0.06, 0.03, 0.01, -0.04, 0.0, 0.05])
ROOT_VALUE = 0.1


def step(_params: None, _key: Any, action: Any, state: Any) -> Any:
    """A state is the root's move, and the depth."""
    move, depth = jnp.where(state[:, 1] == 0, action, state[:, 0]), state[:, 1]
    value = FIRST_VALUES[move] + DRIFTS[move] * depth
    logits = jnp.where(jnp.arange(7) == 0, 0.0, -1e9)[None]
    output = mctx.RecurrentFnOutput(
        reward=jnp.zeros(1), discount=jnp.ones(1), prior_logits=logits, value=value
    )
    return output, jnp.stack([move, depth + 1], 1)


for seed, (considered, sims) in enumerate(
    [(1, 5), (2, 9), (4, 4), (4, 16), (5, 30), (7, 3), (7, 24), (16, 40)]
):
    root = mctx.RootFnOutput(
        prior_logits=LOGITS[None], value=jnp.array([ROOT_VALUE]), embedding=jnp.zeros((1, 2), int)
    )
    found = mctx.gumbel_muzero_policy(
        None, jax.random.key(seed), root, step, sims, max_num_considered_actions=considered
    )
    tree = found.search_tree

    noise, visits, policy = (
        tree.extra_data.root_gumbel[0],
        tree.children_visits[0, 0],
        found.action_weights[0],
    )
    print(considered, sims, found.action[0], *(f"{number:.5g}" for number in [*noise, *visits, *policy]))
