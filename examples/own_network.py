"""A PyTorch network of your own, in dotzero's training loop.

It needs the wheel and any PyTorch. Run it as `python examples/own_network.py --time 10m`.
"""

import argparse

import dotzero
import dotzero.torch
from torch import Tensor, nn


class Network(nn.Module):
    """Convolutions alone, so that it plays any board."""

    def __init__(self, channels: int = 48, layers: int = 5) -> None:
        super().__init__()
        self.stem = nn.Conv2d(dotzero.torch.PLANES, channels, 3, padding=1)
        self.tower = nn.ModuleList(nn.Conv2d(channels, channels, 3, padding=1) for _ in range(layers))
        self.policy = nn.Conv2d(channels, 2, 1)
        self.value = nn.Sequential(nn.Linear(channels, 64), nn.ReLU(), nn.Linear(64, 1), nn.Tanh())

    def forward(self, planes: Tensor) -> tuple[Tensor, Tensor]:
        x = self.stem(planes).relu()
        for layer in self.tower:
            x = x + layer(x).relu()
        return self.policy(x), self.value(x.mean((2, 3)))


if __name__ == "__main__":
    cli = argparse.ArgumentParser(description=__doc__)
    cli.add_argument("--time", default="3m")

    network = Network()  # or Network().cuda()
    trained = dotzero.train(network, run="runs/own", board="3x3", time=cli.parse_args().time)

    summary = dotzero.puzzles("3x3", player="net", model=dotzero.torch.evaluator(network))[-1]
    print(f"It solves {summary['solved']} of {summary['total']}. See {trained['run']}/report.html.")
