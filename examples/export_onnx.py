"""Exports a model of dotzero's to ONNX: `python examples/export_onnx.py builtin model.onnx`.

It needs the wheel, PyTorch and onnx. The inputs are the fields of the `Graph` that `encode` gives.
"""

import sys

import torch
from dotzero.torch import Graph, GraphNetwork, encode
from torch import Tensor, nn


class Flat(nn.Module):
    """ONNX has no tuples."""

    def __init__(self, network: GraphNetwork) -> None:
        super().__init__()
        self.network = network

    def forward(self, *fields: Tensor) -> tuple[Tensor, Tensor]:
        logits, values = self.network(Graph(*fields))
        return logits, values


def export(model: str, path: str) -> None:
    network = GraphNetwork.load(model)
    torch.onnx.export(
        Flat(network),
        tuple(encode(["berlekamp-3", "berlekamp-13"], network.encoding)),
        path,
        input_names=list(Graph._fields),
        output_names=["logits", "values"],
        dynamic_axes={name: {0: name} for name in [*Graph._fields, "logits", "values"]},
        dynamo=False,
    )


if __name__ == "__main__":
    export(*sys.argv[1:])
