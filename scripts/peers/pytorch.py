"""Our network in eager PyTorch, as `dotzero.torch` has it."""

from pathlib import Path

import dotzero
import searches
import torch
from dotzero.torch import GraphNetwork, encode


def timer(model: Path, rows: Path, seconds: float) -> searches.Timer:
    """Positions a second on one thread, at the best batch size, with the inputs made beforehand."""
    torch.set_num_threads(1)
    network = GraphNetwork.load(model).requires_grad_(False)
    positions = dotzero.read(rows)

    def trial(size: int) -> searches.Timer:
        batches = [
            encode(positions[at : at + size], network.encoding) for at in range(0, len(positions), size)
        ]
        return searches.timer(lambda: [network.heads(batch) for batch in batches], len(positions), seconds)

    return max(map(trial, [16, 32, 64, 128, 256]), key=lambda rate: rate())
