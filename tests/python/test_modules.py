"""Networks in PyTorch: the user's in our loop, and ours beside the Rust."""

import json
import runpy
from pathlib import Path

import dotzero
import numpy as np
import pytest
from conftest import ROOT, command, untimed

pytestmark = pytest.mark.pytorch
torch = pytest.importorskip("torch")
from dotzero.torch import GraphEncoding, GraphNetwork, encode, evaluator, load  # noqa: E402
from torch import nn  # noqa: E402

SMALL = {
    "selfplay.games": 128,
    "selfplay.shards": 2,
    "evaluate.positions": 40,
    "evaluate.games": 4,
    "fit.batch": 32,
    "selfplay.exact_generations": 0,
}


class Perceptron(nn.Module):
    """For 3x3 alone. `spoil` makes its answers wrong."""

    def __init__(self, spoil=None, hidden=64):
        super().__init__()
        torch.manual_seed(1)
        self.layers = nn.Sequential(
            nn.Flatten(), nn.Linear(128, hidden), nn.BatchNorm1d(hidden), nn.ReLU(), nn.Linear(hidden, 25)
        )
        self.spoil = spoil or (lambda logits, values: (logits, values))

    def forward(self, planes):
        output = self.layers(planes)
        return self.spoil(output[:, :24], output[:, 24].tanh())


def train(network, run, generations, **settings):
    return dotzero.train(
        network, run=run, board="3x3", generations=generations, set=SMALL | settings, seed=1, threads=1
    )


def test_a_module_learns_resumes_and_is_saved_as_its_state_dict():
    from safetensors.torch import load_file

    network = Perceptron()
    unbroken = train(network, "unbroken", 4)
    train(Perceptron(), "resumed", 2)
    resumed = train(Perceptron(), "resumed", 4)

    assert untimed(unbroken["metrics"]) == untimed(resumed["metrics"])
    assert Path(unbroken["model"]).read_bytes() == Path(resumed["model"]).read_bytes()
    assert unbroken["metrics"][-1]["value_loss"] < unbroken["metrics"][0]["value_loss"] - 0.03
    report = Path("resumed/report.html").read_text()
    assert unbroken["metrics"][-1]["rating"] and "Value loss" in report and " of 7</h3>" in report

    saved = Perceptron()
    saved.load_state_dict(load_file(unbroken["model"]))
    for other in [saved, load(Perceptron(), "resumed")]:
        assert all(
            torch.equal(tensor, other.state_dict()[name]) for name, tensor in network.state_dict().items()
        )

    with pytest.raises(ValueError, match="another network's"):
        train(Perceptron(hidden=8), "resumed", 5)
    with pytest.raises(ValueError, match="need its code"):
        dotzero.puzzles(model="resumed")


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (
            lambda logits, values: (logits[:, :20], values),
            r"logits have the shape \[3, 20\]; this batch needs \[3, 24\]",
        ),
        (lambda logits, values: (logits, logits), "values have the shape"),
        (lambda logits, values: (logits, values + 5), "from -1 to 1"),
        (lambda logits, values: (logits * torch.nan, values), "NaN"),
        (lambda logits, values: logits, "two tensors"),
    ],
)
def test_a_wrong_module_is_refused_before_a_folder_is_made(spoil, words):
    with pytest.raises((ValueError, TypeError), match=words):
        train(Perceptron(spoil), "run", 1)
    assert not Path("run").exists()


def test_a_module_that_diverges_leaves_its_run_whole():
    train(Perceptron(), "run", 1)
    network = Perceptron(
        lambda logits, values: (logits * (torch.nan if torch.is_grad_enabled() else 1), values)
    )

    with pytest.raises(ValueError, match="NaN"):
        train(network, "run", 3)
    assert all(tensor.isfinite().all() for tensor in network.parameters())
    assert (
        train(Perceptron(), "run", 3)["metrics"][-1]["policy_loss"]
        == train(Perceptron(), "other", 3)["metrics"][-1]["policy_loss"]
    )


def test_a_module_on_the_graph_is_fitted_to_files_with_its_own_optimiser():
    class Linear(nn.Module):
        encoding = GraphEncoding()

        def __init__(self):
            super().__init__()
            self.logits = nn.Parameter(torch.zeros(1000))

        def forward(self, graph):
            logits = torch.zeros(len(graph.option_position)).index_add(
                0, graph.option_rows, self.logits[graph.option_features]
            )
            return logits, torch.zeros(len(graph.is_possible))

    dotzero.selfplay("solver", games=300, board="3x3", moves_left="12..20", out="rows.jsonl", seed=1)

    def loss(rate):
        network = Linear()
        optimiser = torch.optim.Adam(network.parameters(), rate)
        return dotzero.fit("rows.jsonl", out="model.safetensors", network=network, optimiser=optimiser)[
            "policy_loss"
        ]

    assert loss(0.1) < loss(0.0) - 0.05

    with pytest.raises(ValueError, match="none of this network's parameters"):
        dotzero.fit(
            "rows.jsonl", out="other", network=Linear(), optimiser=torch.optim.Adam(Linear().parameters())
        )


def rules_only():
    return command(
        "train",
        "--board",
        "3x3",
        "--generations",
        1,
        "--set",
        "network.features=false",
        "--set",
        "evaluate.positions=0",
    )[-1]["model"]


@pytest.mark.parametrize(
    "model", [lambda: "builtin", lambda: ROOT / "tests/fixtures/version-1/built-in.safetensors", rules_only]
)
def test_our_network_in_pytorch_answers_as_the_rust_does(model):
    path = model()
    network = GraphNetwork.load(path)
    network.save("again.safetensors")

    for suite in ["3x3", "5x5-middle"]:
        positions = [dotzero.Position(row) for row in dotzero.read(suite)[:60]]
        for source in [path, "again.safetensors"]:
            expected = dotzero.Model.load(source, precision="f32").evaluate(positions)
            for found, wanted in zip(evaluator(network)(positions), expected, strict=True):
                np.testing.assert_allclose(found, wanted, atol=2e-4)


def test_our_loss_in_pytorch_has_the_gradient_that_the_rust_has():
    """One step of Muon is the gradient made orthogonal, which depends on the weight of every term."""
    rows = dotzero.selfplay("solver", games=3, board="3x3", moves_left="14..20", seed=1)
    rows += dotzero.selfplay("mcts:sims=20,solve=0", games=2, board="4x3", seed=1)
    Path("rows.jsonl").write_text("".join(json.dumps(row | {"game": 1}) + "\n" for row in rows))

    torch.manual_seed(1)
    network = GraphNetwork(16, 2)
    network.save("start.safetensors")
    before = network.node["down"].detach().clone()

    one_step = {"fit.batch": 1000, "fit.rate": 1, "fit.decay": 0, "fit.average": 1}
    dotzero.fit(
        "rows.jsonl",
        out="rust.safetensors",
        from_="start.safetensors",
        epochs=1,
        set=one_step | {"precision": "f32"},
    )
    dotzero.fit(
        "rows.jsonl",
        out="ours.safetensors",
        network=network,
        epochs=1,
        set=one_step | {"fit.optimiser": "sgd"},
    )

    gradient = before - network.node["down"].detach()
    x = gradient / gradient.norm(dim=(1, 2), keepdim=True)
    for _ in range(4):
        gram = x @ x.mT
        x = 3.4445 * x + (-4.775 * gram + 2.0315 * gram @ gram) @ x

    change = before - GraphNetwork.load("rust.safetensors").node["down"].detach()
    torch.testing.assert_close(x / x.norm(), change / change.norm(), atol=2e-4, rtol=0)


def test_the_export_to_onnx_answers_as_the_network_does():
    import onnxruntime

    runpy.run_path(ROOT / "examples/export_onnx.py")["export"]("builtin", "model.onnx")
    session = onnxruntime.InferenceSession("model.onnx", providers=["CPUExecutionProvider"])

    network = GraphNetwork.load()
    graph = encode(dotzero.read("5x5-middle")[:5], network.encoding)
    found = session.run(
        None, {field.name: getattr(graph, field.name).numpy() for field in session.get_inputs()}
    )

    for ours, theirs in zip(network(graph), found, strict=True):
        np.testing.assert_allclose(ours.detach(), theirs, atol=2e-3)
