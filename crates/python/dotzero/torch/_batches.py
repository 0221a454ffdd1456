"""What a network is given, and what it should say."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

import torch
from torch import Tensor

from dotzero import _native

if TYPE_CHECKING:
    from dotzero._native import _Positions

# The free lines across and down, the drawn lines across and down, the open boxes, and the mover's lead / 4.
# A plane has a cell for each dot. A line lies at its top or left dot, and a box at its top left corner.
PLANES = 8
# Added to a logit to rule it out.
MASKED = -1e4


class GraphEncoding(NamedTuple):
    version: int = 3
    features: bool = True  # Whether it tells about chains, regions and parities, or only the rules.


class Graph(NamedTuple):
    """Positions of any boards as one graph. An option is a group of equal lines.

    The fields that come in pairs list which row of one table is added to which row of another.
    """

    node_rows: Tensor
    node_features: Tensor
    option_rows: Tensor
    option_features: Tensor
    position_rows: Tensor
    position_features: Tensor
    position_weights: Tensor  # for each of those pairs
    receivers: Tensor  # 3 * node, + 1 for a neighbour across a line, + 2 for one across a chain
    senders: Tensor
    end_options: Tensor
    end_nodes: Tensor

    node_position: Tensor  # [nodes]
    option_position: Tensor  # [options]
    lead_feature: Tensor  # [positions]: the mover's lead, as one of the options' features
    line_option: Tensor  # [positions, lines]; -1 for a drawn line
    is_possible: Tensor  # [positions, 65]: whether the margin can be -32, ..., 32
    margin_values: Tensor  # [positions, 65]: the value that each would give


class PlanesBatch(NamedTuple):
    """Positions of one board."""

    planes: Tensor  # [positions, PLANES, height + 1, width + 1]
    cells: Tensor  # [lines]: where each line lies in the first two planes, flattened
    policy: Tensor  # [positions, lines]
    value: Tensor  # [positions]


class GraphBatch(NamedTuple):
    graph: Graph
    policy: Tensor  # [options]
    value: Tensor  # [positions]
    margin_bin: Tensor  # [positions]: the margin + 32

    # Only rows that the solver labelled know these. Each is [options].
    is_wrong: Tensor
    option_wins: Tensor  # 1, 0.5 or 0
    option_margin: Tensor  # in fours of boxes
    option_weight: Tensor  # 1 / the position's options, or 0 if the row is not exact


class Loss(NamedTuple):
    """Means over the batch. The total is minimised, and the others are reported."""

    total: Tensor
    policy: Tensor
    value: Tensor


def encode(positions: _Positions, encoding: GraphEncoding | None = None) -> Any:
    """Positions as a network reads them: as planes, or with an `encoding` as a Graph."""
    return input_of(on_device(_native.encode(positions, encoding), torch.device("cpu")))


def on_device(arrays: dict[str, Any], device: torch.device) -> dict[str, Tensor]:
    return {name: torch.from_numpy(array).to(device) for name, array in arrays.items()}


def input_of(tensors: dict[str, Tensor]) -> Tensor | Graph:
    return tensors["planes"] if "planes" in tensors else Graph(*(tensors[name] for name in Graph._fields))


def batch_of(tensors: dict[str, Tensor]) -> PlanesBatch | GraphBatch:
    graph = input_of(tensors)
    if isinstance(graph, Graph):
        return GraphBatch(graph, *(tensors[name] for name in GraphBatch._fields[1:]))
    return PlanesBatch(**tensors)


def add_up(rows: Tensor, numbers: Tensor, count: int) -> Tensor:
    """A scatter-add: row i of the result is the sum of the `numbers` whose entry in `rows` is i."""
    index = rows.view(-1, *[1] * (numbers.dim() - 1)).expand_as(numbers)
    return numbers.new_zeros(count, *numbers.shape[1:]).scatter_add(0, index, numbers)


def log_sum_exp(logits: Tensor, graph: Graph) -> Tensor:
    """Over the options of each position."""
    positions, count = graph.option_position, graph.is_possible.shape[0]
    largest = logits.new_full((count,), -torch.inf).scatter_reduce(0, positions, logits.detach(), "amax")
    return largest + add_up(positions, (logits - largest[positions]).exp(), count).log()
