"""The plain network as an ONNX graph for ONNX Runtime, in f32 and with its own dynamic int8.

Like dotzero it computes only nodes and options, and joins a batch's positions into one graph.
"""

from pathlib import Path
from typing import Any

import dotzero.torch
import numpy as np
import onnx
import onnxruntime
import searches
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from onnxruntime.quantization import quantize_dynamic
from safetensors.numpy import load_file

Row = dict[str, Any]
Inputs = dict[str, NDArray[Any]]
# Each is a dense matrix: how often each row of a table goes into a sum.
DENSE = ["node_features", "option_features", "position_features", "messages", "ends", "pooling"]
OWNERS = ["node_positions", "option_positions"]


class Graph:
    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []

    def op(self, kind: str, *inputs: str | NDArray[Any], **attributes: Any) -> str:
        names = [value if isinstance(value, str) else self.constant(value) for value in inputs]
        output = f"value{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, names, [output], output, **attributes))
        return output

    def constant(self, array: NDArray[Any]) -> str:
        self.constants.append(numpy_helper.from_array(array, f"constant{len(self.constants)}"))
        return str(self.constants[-1].name)


def export(model: Path, path: Path) -> None:
    w, graph = load_file(model), Graph()
    op = graph.op
    width = w["embed.node"].shape[1]

    def normalise(x: str) -> str:
        return op("RMSNormalization", x, np.ones(width, np.float32), epsilon=1e-30)

    def dense(x: str, matrix: NDArray[Any], start: str | NDArray[Any]) -> str:
        return op("Add", op("MatMul", x, matrix.reshape(-1, matrix.shape[-1])), start)

    # Gemm, which the quantiser is told to leave alone, since embeddings are no matrices to dotzero either.
    g = op("Gemm", "position_features", w["embed.position"])
    x = op("Add", op("Gemm", "node_features", w["embed.node"]), op("Gather", g, "node_positions"))
    y, z = normalise(x), normalise(g)

    for at in range(len(w["node.up"])):
        messages = op("Reshape", op("Gemm", "messages", y), np.array([-1, 2 * width]))
        whole = op("Gather", dense(z, w["node.whole"][at], w["node.bias"][at]), "node_positions")
        hidden = op("Relu", dense(op("Concat", y, messages, axis=1), w["node.up"][at], whole))
        x = dense(hidden, w["node.down"][at], x)
        y = normalise(x)

        pooled = op("Concat", z, op("Gemm", "pooling", y), axis=1)
        hidden = op("Relu", dense(pooled, w["position.up"][at], w["position.bias"][at]))
        g = dense(hidden, w["position.down"][at], g)
        z = normalise(g)

    o = op("Gemm", "ends", op("MatMul", y, w["option.end"]), op("Gemm", "option_features", w["embed.option"]))
    o = op("Add", o, op("Gather", op("MatMul", z, w["option.whole"]), "option_positions"))
    hidden = op("Relu", dense(normalise(o), w["option.up"], w["option.bias"]))
    options = op("MatMul", op("Relu", dense(hidden, w["option.down"], o)), w["option.out"])
    margins = op("MatMul", op("Relu", dense(z, w["margin.up"], w["margin.bias"])), w["margin.out"])

    inputs = [helper.make_tensor_value_info(name, TensorProto.FLOAT, [None, None]) for name in DENSE]
    inputs += [helper.make_tensor_value_info(name, TensorProto.INT64, [None]) for name in OWNERS]
    outputs = [
        helper.make_tensor_value_info(name, TensorProto.FLOAT, [None, None]) for name in (options, margins)
    ]
    whole_graph = helper.make_graph(graph.nodes, "dotzero", inputs, outputs, graph.constants)
    onnx.save(
        helper.make_model(whole_graph, opset_imports=[helper.make_opsetid("", 23)], ir_version=11), path
    )


def encode(positions: list[Row], tables: list[int]) -> Inputs:
    """`tables` has the rows of the three embeddings."""
    graph = dotzero.torch.encode(positions, dotzero.torch.GraphEncoding())
    nodes, options, count = len(graph.node_position), len(graph.option_position), len(positions)

    def dense(shape: tuple[int, int], rows: Any, columns: Any, weights: Any = 1) -> NDArray[Any]:
        matrix = np.zeros(shape, np.float32)
        np.add.at(matrix, (np.asarray(rows), np.asarray(columns)), np.asarray(weights))
        return matrix

    # A node's message to itself is left out.
    messages = dense((3 * nodes, nodes), graph.receivers, graph.senders).reshape(nodes, 3, nodes)[:, 1:]
    return {
        "node_features": dense((nodes, tables[0]), graph.node_rows, graph.node_features),
        "option_features": dense((options, tables[1]), graph.option_rows, graph.option_features)
        + dense((options, tables[1]), range(options), graph.lead_feature[graph.option_position]),
        "position_features": dense(
            (count, tables[2]), graph.position_rows, graph.position_features, graph.position_weights
        ),
        "messages": messages.reshape(2 * nodes, nodes),
        "ends": dense((options, nodes), graph.end_options, graph.end_nodes),
        "pooling": dense((count, nodes), graph.node_position, range(nodes), 1 / 4),
        "node_positions": graph.node_position.numpy(),
        "option_positions": graph.option_position.numpy(),
    }


class Network:
    def __init__(self, model: Path, folder: Path, in_int8: bool) -> None:
        path = folder / "network.onnx"
        export(model, path)
        if in_int8:
            keep = [node.name for node in onnx.load(path).graph.node if node.op_type != "MatMul"]
            quantize_dynamic(
                path, path, op_types_to_quantize=["MatMul"], nodes_to_exclude=keep, per_channel=True
            )

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self.session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
        self.tables = [len(load_file(model)[f"embed.{name}"]) for name in ("node", "option", "position")]

    def priors(self, position: Row) -> dict[int, float]:
        """By line. The lines of an option share its chance."""
        logits = self.session.run(None, encode([position], self.tables))[0][:, 0]
        weights = np.exp(logits - logits.max())

        options = dotzero.torch.encode([position], dotzero.torch.GraphEncoding()).line_option[0].tolist()
        return {
            line: weights[option] / weights.sum() / options.count(option)
            for line, option in enumerate(options)
            if option >= 0
        }

    def timer(self, positions: list[Row], size: int, seconds: float) -> searches.Timer:
        """Positions a second on one thread, with the inputs made beforehand."""
        batches = [encode(positions[at : at + size], self.tables) for at in range(0, len(positions), size)]
        return searches.timer(
            lambda: [self.session.run(None, batch) for batch in batches], len(positions), seconds
        )
