"""Our models, and callables in their place."""

import gc
import pickle
import threading
import weakref

import dotzero
import numpy as np
import pytest
from conftest import ROOT, command, knows_nothing, line_count, untimed
from dotzero import Model, Player, Position


def oracle(positions):
    """The solver in a network's place. This also calls dotzero from within dotzero."""
    priors, values = [], []
    for position, row in zip(positions, dotzero.solve(positions, threads=1), strict=True):
        priors.append([margin == row["margin"] for margin in row["margins"]])
        values.append(np.sign(position.lead + row["margin"]))
    return priors, values


def test_a_model_gives_the_priors_and_the_value_that_the_command_shows():
    path = ROOT / "tests/fixtures/version-1/built-in.safetensors"
    position = Position("berlekamp-13")
    [shown] = command(
        "analyse", "berlekamp-13", "--model", path, "--player", "net:reduce=false,precision=f32"
    )
    [priors], [value] = Model.load(path, precision="f32").evaluate([position])

    assert value == pytest.approx(shown["value"], abs=1e-6)
    assert {line: priors[line] for line in position.free} == pytest.approx(
        {line["line"]: line["prior"] for line in shown["lines"]}, abs=1e-6
    )
    assert priors.sum() == pytest.approx(1)


def test_a_large_batch_gives_what_its_positions_give_alone():
    model = Model.load()
    finished = Position("5x5").play(*range(60))
    positions = [finished, *map(Position, dotzero.read("5x5-middle"))]
    priors, values = model.evaluate(positions)

    assert (priors.shape, priors.dtype, values.dtype) == ((421, 60), np.float32, np.float32)
    assert not priors[0].any() and np.sign(values[0]) == np.sign(finished.lead)
    for index in range(0, len(positions), 20):
        alone = model.evaluate(positions[index])
        np.testing.assert_allclose(priors[index], alone[0][0], atol=1e-6)
        np.testing.assert_allclose(values[index], alone[1][0], atol=1e-6)


def test_models_and_players_pickle():
    for precision in ["int8", "f32"]:
        model = Model.load(precision=precision)
        again = pickle.loads(pickle.dumps(Player("net", model)))
        assert untimed([dotzero.analyse("5x5:0", player=again)]) == untimed(
            [dotzero.analyse("5x5:0", player="net", model=model)]
        )


def test_a_network_that_holds_its_own_player_is_freed():
    class Network:
        def evaluate(self, positions):
            return knows_nothing(positions)

    network = Network()
    network.player = Player("net", network.evaluate)
    network = weakref.ref(network)
    gc.collect()
    assert network() is None


def test_a_model_behind_a_callable_chooses_as_the_model_does():
    model = Model.load()
    ours = dotzero.puzzles("berlekamp", "sizes", player="net", model=model.evaluate, seed=1)
    assert untimed(ours) == untimed(dotzero.puzzles("berlekamp", "sizes", player="net", model=model, seed=1))


def test_the_search_follows_a_callables_priors():
    def prefers_the_worst(positions):
        priors, values = oracle(positions)
        return ~np.array(priors), values

    assert dotzero.puzzles("3x3", player="net", model=oracle)[-1]["solved"] == 446
    [match] = dotzero.arena(
        Player("net", oracle), Player("net", prefers_the_worst), board="3x2", games=20, seed=1
    )
    assert match["share"] > 0.8


def test_the_search_follows_a_callables_values():
    def values_alone(positions):
        return knows_nothing(positions)[0], np.array(oracle(positions)[1])[:, None]

    puzzles = dotzero.read("3x3")[:100]
    knowing, ignorant = (
        dotzero.puzzles(puzzles, player="mcts:sims=50,solve=0", model=model, seed=1)[-1]
        for model in (values_alone, knows_nothing)
    )
    assert knowing["solved"] == knowing["total"] > ignorant["solved"]


def test_an_analysis_by_a_callable_claims_no_final_lead():
    lines = dotzero.analyse("4x4", player="mcts:sims=100,solve=0", model=knows_nothing)["lines"]
    assert {(line["chance"], line["final_lead"]) for line in lines if line["visits"]} == {(0.5, None)}


@pytest.mark.parametrize("spec", ["mcts:sims=30", "mcts:time=2ms", "mcts:sims=60,threads=2"])
def test_a_callable_sees_open_positions_of_its_board_on_the_callers_thread(spec):
    seen = set()

    def watch(positions):
        seen.update((threading.get_ident(), position.width, position.is_over) for position in positions)
        return knows_nothing(positions)

    assert dotzero.selfplay(spec, board="4x4", games=4, model=watch, threads=2)
    assert seen == {(threading.get_ident(), 4, False)}


def test_a_seed_gives_the_same_games_on_any_threads():
    one, four = (
        dotzero.selfplay("mcts:sims=30", board="4x3", games=128, model=knows_nothing, seed=1, threads=count)
        for count in (1, 4)
    )
    assert one == four


USES = {
    "analyse": lambda model: dotzero.analyse("5x5", model=model),
    "shared search": lambda model: dotzero.analyse("5x5", player="mcts:threads=2", model=model),
    "review": lambda model: dotzero.review("5x5:0,1,2", model=model),
    "puzzles": lambda model: dotzero.puzzles(model=model),
    "arena": lambda model: dotzero.arena("hard", Player("mcts", model)),
    "selfplay": lambda model: dotzero.selfplay("mcts", games=20, model=model),
}


@pytest.mark.parametrize("use", USES)
@pytest.mark.parametrize("raised", [LookupError("mine"), SystemExit(3)], ids=repr)
def test_a_callables_exception_arrives_as_itself_and_ends_the_calls(use, raised):
    calls = []

    def fails_later(positions):
        calls.append(positions)
        if len(calls) >= 20:
            raise raised
        return knows_nothing(positions)

    with pytest.raises(type(raised)) as caught:
        USES[use](fails_later)
    assert caught.value is raised and caught.traceback[-1].name == "fails_later" and len(calls) == 20


@pytest.mark.parametrize(
    ("answer", "kind", "words"),
    [
        (lambda priors, values: None, TypeError, "priors and values"),
        (lambda priors, values: (values, priors), ValueError, r"need \[1, 24\]"),
        (lambda priors, values: (priors, priors), ValueError, "values have the shape"),
        (lambda priors, values: (-priors, values), ValueError, "softmax"),
        (lambda priors, values: (priors * np.nan, values), ValueError, "prior NaN"),
        (lambda priors, values: (priors, values + np.nan), ValueError, "value NaN"),
        (lambda priors, values: (priors, values + 3), ValueError, "from -1 to 1"),
    ],
)
def test_a_wrong_answer_names_its_cause(answer, kind, words):
    with pytest.raises(kind, match=words):
        dotzero.analyse("3x3", model=lambda positions: answer(*knows_nothing(positions)))


def test_priors_of_zero_everywhere_count_as_even():
    def silent(positions):
        return np.zeros((len(positions), line_count(positions[0]))), [0] * len(positions)

    priors = [
        line["prior"] for line in dotzero.analyse("2x2", player="net:reduce=false", model=silent)["lines"]
    ]
    assert priors == pytest.approx([1 / 12] * 12)
