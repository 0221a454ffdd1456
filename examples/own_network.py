"""AlphaZero with a PyTorch network of your own: dotzero plays the games, and this file learns from them.

It needs the wheel and any PyTorch. Run it as `python examples/own_network.py --generations 40`.
"""

import argparse
import random
from collections import deque
from typing import Any, NamedTuple

import dotzero
import torch
from torch import Tensor, nn
from torch.nn import functional

# Each board, with the lines that are left when the network takes over from a rule player.
BOARDS = {"3x3": "8..24", "5x3": "12..28", "5x5": "16..32"}
PLAYER = "mcts:sims=64"
GENERATIONS_KEPT = 10
BATCH = 128


class Batch(NamedTuple):
    """Positions of one board, and what the network should say of them."""

    planes: Tensor  # [positions, 4, 2 * height + 1, 2 * width + 1]
    policy: Tensor  # [positions, lines]
    outcome: Tensor  # [positions]


def encode(arrays: dict[str, Any], width: int, height: int) -> Tensor:
    """Dots, lines and boxes share one grid. Read row by row, every second cell is the next line."""
    drawn = torch.from_numpy(arrays["drawn"])
    planes = torch.zeros(len(drawn), 4, 2 * height + 1, 2 * width + 1)

    planes.flatten(2)[:, 0, 1::2] = ~drawn
    planes.flatten(2)[:, 1, 1::2] = drawn
    planes[:, 2, 1::2, 1::2] = 1
    planes[:, 3, 1::2, 1::2] = torch.from_numpy(arrays["lead"])[:, None, None] / 4
    return planes


class Network(nn.Module):
    """Convolutions alone, so that it plays any board."""

    def __init__(self, channels: int = 24, layers: int = 5) -> None:
        super().__init__()
        self.stem = nn.Conv2d(4, channels, 3, padding=1)
        self.tower = nn.ModuleList(nn.Conv2d(channels, channels, 3, padding=1) for _ in range(layers))
        self.policy = nn.Conv2d(channels, 1, 1)
        self.value = nn.Sequential(nn.Linear(channels, 64), nn.ReLU(), nn.Linear(64, 1), nn.Tanh())

    def forward(self, planes: Tensor) -> tuple[Tensor, Tensor]:
        """The logit of each line, and the mover's value."""
        x = self.stem(planes).relu()
        for layer in self.tower:
            x = x + layer(x).relu()

        is_drawn = planes[:, 1].flatten(1)[:, 1::2] == 1
        logits = self.policy(x).flatten(1)[:, 1::2].masked_fill(is_drawn, -1e9)
        return logits, self.value(x.mean((2, 3))).squeeze(1)

    @torch.no_grad()
    def evaluate(self, positions: list[dotzero.Position]) -> tuple[Tensor, Tensor]:
        """What the search calls. The positions of one call are on one board."""
        logits, values = self(encode(dotzero.arrays(positions), positions[0].width, positions[0].height))
        return logits.softmax(1), values


def play(network: Network, board: str, games: int) -> Batch:
    """Where the end is near, `mcts` asks the solver, and those rows are exact."""
    seed = random.getrandbits(32)
    rows = dotzero.selfplay(
        PLAYER, model=network.evaluate, board=board, moves_left=BOARDS[board], games=games, seed=seed
    )
    arrays = dotzero.arrays(rows)

    return Batch(
        planes=encode(arrays, rows[0]["width"], rows[0]["height"]),
        policy=torch.from_numpy(arrays["policy"]),
        outcome=torch.from_numpy(arrays["lead"] + arrays["margin"]).sign().float(),
    )


def fit(network: Network, optimiser: torch.optim.Optimizer, rows: Batch) -> float:
    """One step on a sample of the rows."""
    sample = torch.randint(len(rows.outcome), (BATCH,))
    logits, values = network(rows.planes[sample])

    policy_loss = functional.cross_entropy(logits, rows.policy[sample])
    loss = policy_loss + functional.mse_loss(values, rows.outcome[sample])

    optimiser.zero_grad()
    loss.backward()  # type: ignore[no-untyped-call]
    optimiser.step()
    return loss.item()


def report(network: Network, when: str) -> None:
    """The solver would settle every problem by itself, so both players do without it."""
    for row in dotzero.puzzles("berlekamp", player=["net", "mcts:solve=0"], model=network.evaluate, seed=1):
        if row.get("summary"):
            print(f"{when}, {row['player']} solves {row['solved']} of {row['total']} of Berlekamp's problems")


def main() -> None:
    cli = argparse.ArgumentParser(description=__doc__)
    cli.add_argument("--generations", type=int, default=40)
    cli.add_argument("--games", type=int, default=128, help="on each board, in each generation")
    cli.add_argument("--steps", type=int, default=60, help="of fitting, in each generation")
    cli.add_argument("--seed", type=int, default=1)
    args = cli.parse_args()

    random.seed(args.seed)
    torch.manual_seed(args.seed)
    network = Network()
    optimiser = torch.optim.AdamW(network.parameters(), lr=2e-3)
    replay_buffer: deque[Batch] = deque(maxlen=GENERATIONS_KEPT * len(BOARDS))
    report(network, "Untrained")

    for generation in range(1, args.generations + 1):
        replay_buffer.extend(play(network, board, args.games) for board in BOARDS)
        losses = [fit(network, optimiser, random.choice(replay_buffer)) for _ in range(args.steps)]
        print(f"generation {generation}: loss {sum(losses) / len(losses):.3f}", flush=True)

    report(network, "Trained")


if __name__ == "__main__":
    main()
