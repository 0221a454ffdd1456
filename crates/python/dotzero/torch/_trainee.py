"""A module as dotzero's training loop uses it. src/module.rs calls these methods, on the user's thread."""

from __future__ import annotations

import copy
from typing import TYPE_CHECKING, Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from dotzero.torch._batches import GraphBatch, Loss, batch_of, log_sum_exp, on_device
from dotzero.torch._playing import device_of, encoding_of, play, predict
from dotzero.torch._weights import load_weights, packed, unpacked

if TYPE_CHECKING:
    from collections.abc import Callable

    from dotzero._native import _Tensors

Arrays = dict[str, Any]


def loss_of(network: nn.Module, tensors: dict[str, Tensor]) -> Loss:
    """The network's own, or else AlphaZero's: (z - v)² - π · log p."""
    batch = batch_of(tensors)
    own_loss = getattr(network, "loss", None)
    if callable(own_loss) and not isinstance(own_loss, nn.Module):
        loss = own_loss(batch)
        if not isinstance(loss, tuple | list) or len(loss) != len(Loss._fields):
            raise TypeError("a network's `loss` must return dotzero.torch.Loss(total, policy, value)")
        return Loss(*loss)

    logits, values = predict(network, tensors)
    if isinstance(batch, GraphBatch):
        log_priors = logits - log_sum_exp(logits, batch.graph)[batch.graph.option_position]
    else:
        log_priors = logits.log_softmax(1)

    policy = -(batch.policy * log_priors).sum() / len(values)
    value = functional.mse_loss(values, batch.value)
    return Loss(policy + value, policy, value)


class Trainee:
    """The user's module has the latest weights. A copy has their average, which is what is published."""

    def __init__(self, network: nn.Module, optimiser: torch.optim.Optimizer | None) -> None:
        if not isinstance(network, nn.Module):
            raise TypeError(f"`network` must be a torch.nn.Module, not {type(network).__name__}")

        optimised = (
            {id(tensor) for group in optimiser.param_groups for tensor in group["params"]}
            if optimiser
            else None
        )
        if optimised is not None and optimised.isdisjoint(map(id, network.parameters())):
            raise ValueError(
                "`optimiser` has none of this network's parameters; make it from network.parameters()"
            )

        self.network = network
        self.average = copy.deepcopy(network).eval().requires_grad_(False)
        self.encoding = encoding_of(network)
        self.device = device_of(network)

        # Saved work is carried on only where this is the same.
        self.identity = f"{network!r} {[tensor.shape for tensor in tensors_of(network)]} {optimiser!r}"
        self.optimiser = optimiser
        self.follows_settings = optimiser is None
        self.saved_state: dict[str, Tensor] = {}
        self.published = packed(network.state_dict())
        self.sums = torch.zeros(3, device=self.device)  # the two losses, and the rows

    def __enter__(self) -> Trainee:
        return self

    def __exit__(self, *_error: object) -> None:
        load_weights(self.network.eval(), unpacked(self.published))

    def first_weights(self) -> _Tensors:
        return self.published

    def player(self, weights: _Tensors) -> Callable[[Arrays], tuple[Any, Any]]:
        network = copy.deepcopy(self.average)
        load_weights(network, unpacked(weights))

        def evaluate(arrays: Arrays) -> tuple[Any, Any]:
            logits, values = play(network, on_device(arrays, self.device))
            return logits.flatten().numpy(), values.numpy()

        return evaluate

    def resume(self, average: _Tensors, state: _Tensors) -> None:
        load_weights(self.average, unpacked(average))
        self.saved_state = unpacked(state)
        load_weights(self.network, under("latest.", self.saved_state) or self.average.state_dict())

        # The first step loads the rest, since the settings come with that.
        self.saved_state = {
            name: tensor for name, tensor in self.saved_state.items() if name.startswith("optimiser.")
        }

    def weights(self) -> _Tensors:
        return packed(self.average.state_dict())

    def state(self) -> _Tensors:
        """It is asked for when the work so far is saved."""
        self.published = self.weights()
        tensors = {f"latest.{name}": tensor for name, tensor in self.network.state_dict().items()}

        if self.saved_state or not self.optimiser:
            return packed(tensors | self.saved_state)
        for index, moments in self.optimiser.state_dict()["state"].items():
            prefix = f"optimiser.{type(self.optimiser).__name__}.{index}"
            tensors |= {
                f"{prefix}.{name}": torch.as_tensor(value)
                for name, value in moments.items()
                if value is not None
            }
        return packed(tensors)

    def step(self, parts: list[Arrays], kind: str, rate: float, decay: float, averaging: float) -> None:
        optimiser = self.ready_optimiser(kind)
        if self.follows_settings:
            optimiser.param_groups[0].update(lr=rate, weight_decay=decay)

        optimiser.zero_grad()
        with torch.enable_grad():
            self.add_losses(self.network.train(), parts).backward()
        optimiser.step()

        with torch.no_grad():
            for average, latest in zip(tensors_of(self.average), tensors_of(self.network), strict=True):
                average.lerp_(latest, averaging) if average.is_floating_point() else average.copy_(latest)

    def measure(self, parts: list[Arrays]) -> None:
        with torch.no_grad():
            self.add_losses(self.average, parts)

    def take_losses(self) -> tuple[float, float, bool]:
        """Their means since the last call, and whether they and the weights are finite."""
        is_finite = all(bool(tensor.isfinite().all()) for tensor in [self.sums, *self.average.parameters()])
        policy, value, rows = self.sums.tolist()
        self.sums.zero_()
        return policy / max(rows, 1), value / max(rows, 1), is_finite

    def add_losses(self, network: nn.Module, parts: list[Arrays]) -> Any:
        """Returns the mean of the total."""
        counts = [len(part["value"]) for part in parts]
        totals = []

        for part, count in zip(parts, counts, strict=True):
            total, policy, value = loss_of(network, on_device(part, self.device))
            self.sums += count * torch.stack([policy, value, torch.ones_like(value)]).detach()
            totals.append(total * (count / sum(counts)))
        return sum(totals)

    def ready_optimiser(self, kind: str) -> torch.optim.Optimizer:
        if self.optimiser is None and kind == "sgd":
            self.optimiser = torch.optim.SGD(self.network.parameters(), lr=0, momentum=0.9)
        elif self.optimiser is None:
            self.optimiser = torch.optim.AdamW(self.network.parameters(), lr=0, betas=(0.9, 0.99))

        # Another kind of optimiser starts afresh.
        state: dict[int, dict[str, Tensor]] = {}
        for key, tensor in under(f"optimiser.{type(self.optimiser).__name__}.", self.saved_state).items():
            index, name = key.split(".", 1)
            state.setdefault(int(index), {})[name] = tensor
        if state:
            self.optimiser.load_state_dict({**self.optimiser.state_dict(), "state": state})

        self.saved_state = {}
        return self.optimiser


def tensors_of(network: nn.Module) -> list[Tensor]:
    return [*network.parameters(), *network.buffers()]


def under(prefix: str, tensors: dict[str, Tensor]) -> dict[str, Tensor]:
    return {name.removeprefix(prefix): tensor for name, tensor in tensors.items() if name.startswith(prefix)}
