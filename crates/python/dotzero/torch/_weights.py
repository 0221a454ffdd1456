"""Tensors by name, to and from the native side."""

from __future__ import annotations

from typing import TYPE_CHECKING

import torch
from torch import Tensor, nn

if TYPE_CHECKING:
    from collections.abc import Mapping

    from dotzero._native import _Tensors

# By their names in safetensors.
TYPES = {
    "F64": torch.float64,
    "F32": torch.float32,
    "F16": torch.float16,
    "BF16": torch.bfloat16,
    "I64": torch.int64,
    "I32": torch.int32,
    "I16": torch.int16,
    "I8": torch.int8,
    "U8": torch.uint8,
    "BOOL": torch.bool,
}
NAMES = {kind: name for name, kind in TYPES.items()}


def packed(tensors: Mapping[str, Tensor]) -> _Tensors:
    def pack(name: str, tensor: Tensor) -> tuple[str, list[int], bytes]:
        if not isinstance(tensor, Tensor) or tensor.dtype not in NAMES:
            raise TypeError(f"`{name}` cannot be saved, since it is no tensor of real numbers")
        numbers = tensor.detach().cpu().flatten().clone().view(torch.uint8)
        return NAMES[tensor.dtype], list(tensor.shape), numbers.numpy().tobytes()

    return {name: pack(name, tensor) for name, tensor in tensors.items()}


def unpacked(tensors: _Tensors) -> dict[str, Tensor]:
    def unpack(kind: str, shape: list[int], numbers: bytes) -> Tensor:
        flat = (
            torch.frombuffer(bytearray(numbers), dtype=TYPES[kind])
            if numbers
            else torch.zeros(0, dtype=TYPES[kind])
        )
        return flat.view(shape)

    return {name: unpack(*tensor) for name, tensor in tensors.items()}


def load_weights(network: nn.Module, weights: Mapping[str, Tensor]) -> None:
    """Leaves the network as it was if they do not fit."""
    shapes = [
        {name: tuple(tensor.shape) for name, tensor in each.items()}
        for each in (weights, network.state_dict())
    ]

    for name in sorted(shapes[0].keys() | shapes[1].keys()):
        saved, own = (each.get(name, "missing") for each in shapes)
        if saved != own:
            raise ValueError(
                f"the saved weights are another network's: `{name}` is {saved} there, and {own} here"
            )
    network.load_state_dict(weights)
