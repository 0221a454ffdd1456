"""A module's answers, checked and in one form."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, TypeVar

import torch
from torch import Tensor, nn

from dotzero import _native
from dotzero.torch._batches import MASKED, GraphEncoding, input_of, on_device
from dotzero.torch._weights import load_weights, unpacked

if TYPE_CHECKING:
    from dotzero._native import Position, _Evaluator, _Path

Network = TypeVar("Network", bound=nn.Module)

# A tanh in half precision can be off by this much.
VALUE_TOLERANCE = 0.01


def load(network: Network, model: _Path) -> Network:
    """Gives `network` the weights of a model file, or of a run's newest model, and returns it."""
    load_weights(network, unpacked(_native.read_model(model)[1]))
    return network


def evaluator(network: nn.Module) -> _Evaluator:
    """The network as a `model`, for `puzzles`, `arena` and the other functions. It is put into eval mode."""
    network.eval()

    def evaluate(positions: list[Position]) -> tuple[Any, Any]:
        tensors = on_device(_native.encode(positions, encoding_of(network)), device_of(network))
        logits, values = play(network, tensors)

        if "line_option" in tensors:
            # The lines of an option share its chance.
            options = tensors["line_option"].cpu()
            sharers = torch.bincount(options[options >= 0])
            logits = (logits - sharers.log())[options].masked_fill(options < 0, MASKED)
        return logits.softmax(1).numpy(), values.numpy()

    return evaluate


def encoding_of(network: nn.Module) -> GraphEncoding | None:
    encoding = getattr(network, "encoding", None)
    return encoding if isinstance(encoding, GraphEncoding) else None


def device_of(network: nn.Module) -> torch.device:
    return next(network.parameters(), torch.zeros(0)).device


def play(network: nn.Module, tensors: dict[str, Tensor]) -> tuple[Tensor, Tensor]:
    """As `predict`, on the CPU, and with the numbers checked too."""
    with torch.no_grad():
        logits, values = (output.cpu() for output in predict(network, tensors))

    if logits.isnan().any() or values.isnan().any():
        raise ValueError("the network gave NaN")
    if values.abs().max() > 1 + VALUE_TOLERANCE:
        raise ValueError(
            f"the network gave a value of size {values.abs().max():.3g}; values are from -1 to 1"
        )
    return logits, values


def predict(network: nn.Module, tensors: dict[str, Tensor]) -> tuple[Tensor, Tensor]:
    """The logits, [positions, lines] with drawn lines ruled out or else [options], and the values."""
    outputs = network(input_of(tensors))
    if not isinstance(outputs, (tuple, list)) or len(outputs) != 2:
        raise TypeError("the network must return two tensors, the logits and the values")
    logits, values = (output.float() for output in outputs)

    if "planes" not in tensors:
        count, options = len(tensors["is_possible"]), len(tensors["option_position"])
        check_shape("logits", logits, [(options,)])
    else:
        planes, cells = tensors["planes"], tensors["cells"]
        count = len(planes)
        check_shape("logits", logits, [(count, len(cells)), (count, 2, *planes.shape[2:])])

        by_line = logits if logits.dim() == 2 else logits.flatten(1)[:, cells]
        logits = by_line.masked_fill(planes.flatten(1)[:, cells] == 0, MASKED)

    # `squeeze` leaves nothing of a batch of one.
    check_shape("values", torch.atleast_1d(values), [(count,), (count, 1)])
    return logits, values.reshape(count)


def check_shape(name: str, output: Tensor, shapes: list[tuple[int, ...]]) -> None:
    if output.shape not in shapes:
        needed = " or ".join(str(list(shape)) for shape in shapes)
        raise ValueError(
            f"the network's {name} have the shape {list(output.shape)}; this batch needs {needed}"
        )
