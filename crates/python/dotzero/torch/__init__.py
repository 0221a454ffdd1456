"""A PyTorch network of your own, in dotzero's training loop: `dotzero.train(network)`.

Its `forward` takes planes, [positions, PLANES, height + 1, width + 1], and returns logits and values:

- The logits are [positions, lines], by line number, or else two planes, for the lines across and down.
- The values are [positions] or [positions, 1]. Each is the mover's, from -1 to 1.

With the attribute `encoding = GraphEncoding()`, it takes a `Graph`, and returns a logit for each option.

With a method `loss(batch)`, which takes a `PlanesBatch` or a `GraphBatch` and returns a `Loss`, that is
used in place of AlphaZero's.
"""

from dotzero.torch._batches import PLANES, Graph, GraphBatch, GraphEncoding, Loss, PlanesBatch, encode
from dotzero.torch._playing import evaluator, load
from dotzero.torch.graph_network import GraphNetwork

__all__ = [
    "PLANES",
    "Graph",
    "GraphBatch",
    "GraphEncoding",
    "GraphNetwork",
    "Loss",
    "PlanesBatch",
    "encode",
    "evaluator",
    "load",
]
