"""The same network in eager PyTorch, with every box and line computed. It shares no code with
dotzero, so its priors are also a second opinion on ours."""

import json
from bisect import bisect_right
from dataclasses import dataclass
from pathlib import Path

import searches
import torch
from safetensors.torch import load_file
from torch import Tensor
from torch.nn import functional

COUNTS = 24
COARSE = [12, 14, 17, 20, 24, 28, 33, 38, 44, 51, 68, 118]
SIDES, CHAIN, JUNCTION, SIZE, SPARE = 1, 26, 122, 127, 151


def count(number: int) -> int:
    return min(number, 11) + bisect_right(COARSE, number)


@dataclass
class Chain:
    boxes: list[int]
    ends: list[int]


class Position:
    """Node 0 is the outside, and the boxes follow."""

    def __init__(self, width: int, height: int, drawn: list[int]) -> None:
        row = 2 * width + 1
        self.ends = [[0, 0] for _ in range(height * row + width)]
        self.free = sorted(set(range(len(self.ends))) - set(drawn))
        self.sides: list[list[int]] = [[]]
        for box in range(width * height):
            top = box // width * row + box % width
            lines = [top, top + width, top + width + 1, top + row]
            for line in lines:
                self.ends[line] = [box + 1, self.ends[line][0]]
            self.sides.append([line for line in lines if line not in drawn])

    def degree(self, node: int) -> int:
        return len(self.sides[node]) if node else 4

    def neighbours(self, node: int) -> list[int]:
        return [sum(self.ends[line]) - node for line in self.sides[node]]

    def is_safe(self, line: int) -> bool:
        return min(map(self.degree, self.ends[line])) > 2

    def chain(self, start: int) -> Chain:
        chain = Chain([], [])
        for node in self.ends[start]:
            line = start
            while self.degree(node) == 2:
                if node in chain.boxes:
                    return Chain(sorted(chain.boxes), [])
                chain.boxes.append(node)
                line = sum(self.sides[node]) - line
                node = sum(self.ends[line]) - node
            chain.ends.append(node)
        return Chain(sorted(chain.boxes), chain.ends)

    def chain_feature(self, chain: Chain) -> int:
        ends = "".join(
            sorted("o" if end == 0 else "t" if self.degree(end) == 1 else "j" for end in chain.ends)
        )
        kind = ["", "oo", "jj", "back", "tt", "jo", "ot", "jt"].index(ends)
        return (
            CHAIN + 12 * (kind + (ends == "jj" and len(set(chain.ends)) == 1)) + min(len(chain.boxes), 12) - 1
        )

    def region_features(self, node: int) -> list[int]:
        boxes = [node]
        for box in boxes:
            boxes += set(self.neighbours(box)) - {0, *boxes}
        lines = {line for box in boxes for line in self.sides[box]}
        return [SIZE + count(len(boxes)), SPARE + count(len(lines) + 1 - len(boxes))]

    def features(self) -> list[int]:
        chains = {tuple(chain.boxes): chain for chain in map(self.chain, self.free) if chain.boxes}.values()
        loops = sum(not chain.ends for chain in chains)
        long = sum(len(chain.boxes) > 2 for chain in chains) - loops
        boxes, safe = sum(map(bool, self.sides)), sum(map(self.is_safe, self.free))
        spare = abs(len(self.free) - boxes)
        counts = [len(self.free), boxes, spare, safe, len(chains) - long - loops, long, loops]
        rows = [at * (COUNTS + 2) + row for at, n in enumerate(counts) for row in (count(n), COUNTS + n % 2)]
        return [*rows, 7 * (COUNTS + 2) + 2 * count(safe) + (spare + long) % 2]

    def inputs(self) -> list[Tensor]:
        """The features of the nodes and of the position, whom each node hears, and which boxes are open."""
        nodes = len(self.sides)
        features, hears = torch.zeros(nodes, 4, dtype=torch.long), torch.zeros(nodes, 2, nodes)
        for node in filter(self.sides.__getitem__, range(nodes)):
            chains = [chain for chain in map(self.chain, self.sides[node]) if chain.boxes]
            if self.degree(node) == 2:
                kind, far = self.chain_feature(chains[0]), [(end, 1.0) for end in chains[0].ends]
            else:
                kind = JUNCTION + sum(map(self.is_safe, self.sides[node]))
                far = [(box, 1 / len(chain.boxes)) for chain in chains for box in chain.boxes]
                far += [(sum(chain.ends) - node, 1.0) for chain in chains]
            for way, heard in enumerate([[(other, 1.0) for other in self.neighbours(node)], far]):
                for other, weight in heard:
                    hears[node, way, other] += weight
            sides = SIDES + 5 * self.degree(node) + self.neighbours(node).count(0)
            features[node] = torch.tensor([sides, kind, *self.region_features(node)])
        is_open = torch.tensor([[bool(sides) / 8 for sides in self.sides]])
        return [features, torch.tensor(self.features()), hears.flatten(0, 1), is_open]


class Network:
    def __init__(self, model: Path, ends: list[list[int]]) -> None:
        self.weights, self.ends = load_file(model), torch.tensor(ends).T
        self.layers = sum(name.endswith(".down") for name in self.weights)

    @torch.inference_mode()  # type: ignore[untyped-decorator]
    def __call__(
        self, boxes: Tensor, position: Tensor, hears: Tensor, is_open: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Every line's logit and margin, and the logits of the position's margin."""
        w, (batch, nodes, _) = self.weights, boxes.shape
        x = functional.embedding_bag(boxes.flatten(0, 1), w["embed.box"], mode="sum").view(batch, nodes, -1)
        x += functional.embedding_bag(position, w["embed.position"], mode="sum")[:, None]
        x[:, 0] = w["embed.box"][0]
        scale = x.shape[2] ** 0.5
        for layer in (f"layer{number}." for number in range(self.layers)):
            y = functional.normalize(x, dim=2).mul_(scale)
            hidden = torch.cat([y, (hears @ y).view(batch, nodes, -1)], dim=2) @ w[layer + "up"]
            hidden += w[layer + "bias"]
            hidden[:, 1:] += is_open @ y @ w[layer + "pooled"]
            x += hidden.relu_() @ w[layer + "down"]
        y = functional.normalize(x, dim=2).mul_(scale)
        whole, ends = is_open @ y, y @ w["line.end"]
        lines = ends.index_select(1, self.ends[0]).add_(ends.index_select(1, self.ends[1]))
        lines += whole @ w["line.whole"] + w["line.bias"]
        margins = (whole @ w["margin.up"] + w["margin.bias"]).relu_()
        return lines.relu_() @ w["line.out"], margins @ w["margin.out"]


def read(rows: Path) -> list[Position]:
    found = map(json.loads, rows.read_text().splitlines())
    return [Position(row["width"], row["height"], row.get("drawn", row.get("moves"))) for row in found]


def priors(model: Path, position: Position) -> dict[int, float]:
    lines, _ = Network(model, position.ends)(*(tensor[None] for tensor in position.inputs()))
    return dict(zip(position.free, lines[0, position.free, 0].softmax(0).tolist(), strict=True))


def timer(model: Path, positions: list[Position], seconds: float) -> searches.Timer:
    """Positions a second on one thread, at the best batch size, with the inputs made beforehand."""
    torch.set_num_threads(1)
    network = Network(model, positions[0].ends)
    inputs = [torch.stack(part) for part in zip(*map(Position.inputs, positions), strict=True)]

    def trial(size: int) -> searches.Timer:
        batches = list(zip(*(part.split(size) for part in inputs), strict=True))
        return searches.timer(lambda: [network(*batch) for batch in batches], len(positions), seconds)

    return max(map(trial, [16, 32, 64, 128, 256]), key=lambda rate: rate())
