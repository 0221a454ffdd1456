"""dotzero's own network and its loss, in PyTorch. docs/architecture.md says why it is as it is."""

from __future__ import annotations

from typing import TYPE_CHECKING

import torch
from torch import Tensor, nn
from torch.nn import functional

from dotzero import _native
from dotzero.torch._batches import MASKED, Graph, GraphBatch, GraphEncoding, Loss, add_up, log_sum_exp
from dotzero.torch._weights import packed, unpacked

if TYPE_CHECKING:
    from dotzero._native import _Path, _Row, _Tensors


def norm(x: Tensor) -> Tensor:
    """By the root mean square."""
    return x * (x.square().mean(1, keepdim=True) + 1e-12).rsqrt()


class GraphNetwork(nn.Module):
    """Its `state_dict` has a model file's tensors. Matrices are [inputs, outputs], stacked by layer."""

    def __init__(
        self,
        width: int = 48,
        layers: int = 6,
        *,
        features: bool = True,
        gated: bool = True,
        option_states: bool = True,
    ) -> None:
        super().__init__()
        parts = {"features": features, "gated": gated, "option_states": option_states}
        self.adopt(
            *_native.untrained_model(
                {"width": width, "layers": layers, **parts}, int(torch.randint(2**62, ()))
            )
        )

    @classmethod
    def load(cls, model: _Path = "builtin") -> GraphNetwork:
        """From a model file, a run folder or "builtin"."""
        network = cls()
        network.adopt(*_native.read_model(model))
        return network

    def save(self, path: _Path) -> None:
        """As a model file that every command takes."""
        _native.write_model(path, self.description, packed(self.state_dict()))

    def adopt(self, description: _Row, tensors: _Tensors) -> None:
        if description["network"]["architecture"] != "graph":
            raise ValueError(
                "the model has another architecture; `dotzero.torch.load` loads a module's weights"
            )
        self.description = description
        self.encoding = GraphEncoding(description["features_version"], description["network"]["features"])
        weights = unpacked(tensors)

        def group(prefix: str) -> nn.ParameterDict:
            return nn.ParameterDict(
                {
                    name.removeprefix(prefix): tensor
                    for name, tensor in weights.items()
                    if name.startswith(prefix)
                }
            )

        self.embed, self.node, self.position = group("embed."), group("node."), group("position.")
        self.state, self.option, self.margin = group("state."), group("option."), group("margin.")

    def heads(self, graph: Graph) -> tuple[Tensor, Tensor]:
        """Each option's logit, logit of winning and margin; and each position's logits of the margin."""
        embed, state, node, position = self.embed, self.state, self.node, self.position
        option, margin, shape = self.option, self.margin, self.description["network"]
        nodes, options, positions = (
            graph.node_position.shape[0],
            graph.option_position.shape[0],
            graph.is_possible.shape[0],
        )

        weighted = embed["position"][graph.position_features] * graph.position_weights[:, None]
        g = add_up(graph.position_rows, weighted, positions)
        x = add_up(graph.node_rows, embed["node"][graph.node_features], nodes) + g[graph.node_position]
        o = add_up(graph.option_rows, embed["option"][graph.option_features], options)

        def from_ends(x: Tensor) -> Tensor:
            return add_up(graph.end_options, x[graph.end_nodes], options)

        for layer in range(node["up"].shape[0]):
            # Each node reads itself, its neighbours across lines and across chains, and its position.
            messages = add_up(graph.receivers, norm(x)[graph.senders], 3 * nodes).view(-1, 3 * x.shape[1])
            from_position = norm(g) @ node["whole"][layer] + node["bias"][layer]
            hidden = messages @ node["up"][layer].flatten(0, 1) + from_position[graph.node_position]

            if shape["option_states"]:
                # Each option reads itself, its ends and its position. Then each node reads its options too.
                from_position = norm(g) @ state["whole"][layer] + state["bias"][layer]
                inside = norm(o) @ state["up"][layer] + from_ends(norm(x) @ state["end"][layer])
                o = o + (inside + from_position[graph.option_position]).relu() @ state["down"][layer]
                hidden = (
                    hidden
                    + add_up(graph.end_nodes, norm(o)[graph.end_options], nodes) @ node["options"][layer]
                )

            gates, units = hidden.chunk(2, 1) if shape["gated"] else (0, hidden)
            x = x + ((1 + gates) * units.relu()) @ node["down"][layer]

            # Each position reads its nodes.
            pooled = torch.cat([norm(g), add_up(graph.node_position, norm(x), positions) / 4], 1)
            hidden = pooled @ position["up"][layer].flatten(0, 1) + position["bias"][layer]
            g = g + hidden.relu() @ position["down"][layer]

        # Only this head is told the lead, which has no bearing on the margin.
        o = o + from_ends(norm(x) @ option["end"])
        o = o + (norm(g) @ option["whole"] + embed["option"][graph.lead_feature])[graph.option_position]
        o = o + (norm(o) @ option["up"] + option["bias"]).relu() @ option["down"]

        margins = (norm(g) @ margin["up"] + margin["bias"]).relu() @ margin["out"]
        return o.relu() @ option["out"], margins.masked_fill(~graph.is_possible, MASKED)

    def forward(self, graph: Graph) -> tuple[Tensor, Tensor]:
        """There is no value head: the value is an expectation over the margin."""
        options, margins = self.heads(graph)
        return options[:, 0], (margins.softmax(1) * graph.margin_values).sum(1)

    def loss(self, batch: GraphBatch) -> Loss:
        graph, count = batch.graph, len(batch.value)
        options, margins = self.heads(graph)
        logits, win_logits, option_margins = options.unbind(1)

        log_priors = logits - log_sum_exp(logits, graph)[graph.option_position]
        policy = -(batch.policy * log_priors).sum() / count
        # Playing needs only one of the options that are no mistake.
        any_right = -log_sum_exp(log_priors + MASKED * batch.is_wrong, graph).mean()

        margin = functional.cross_entropy(margins, batch.margin_bin)
        value = functional.mse_loss((margins.softmax(1) * graph.margin_values).sum(1), batch.value)

        # In exact rows, every option teaches whether it wins, and by how much.
        wins = functional.binary_cross_entropy_with_logits(win_logits, batch.option_wins, reduction="none")
        huber = functional.smooth_l1_loss(option_margins, batch.option_margin, reduction="none", beta=0.5)
        of_options = ((6 * wins + 4 * huber) * batch.option_weight).sum() / count

        return Loss(policy + 2 * any_right + 0.6 * margin + value + of_options, policy, value)
