"""Each function against its command."""

import multiprocessing
import os
import shutil
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import dotzero
import pytest
from conftest import ROOT, command, knows_nothing, untimed

OTHER_MODEL = ROOT / "tests/fixtures/version-1/built-in.safetensors"


def test_solve():
    assert [dotzero.solve("berlekamp-13")] == command("solve", "berlekamp-13")
    assert dotzero.solve("berlekamp", value_only=True) == command("solve", "berlekamp", "--value-only")
    assert [dotzero.solve("3x3", outcome_only=True, time=60, memory=1e9 / 10, threads=1)] == command(
        "solve", "3x3", "--outcome-only", "--memory", "100MB", "--threads", 1
    )
    assert dotzero.solve([]) == []


def test_a_solve_that_runs_out_of_time_warns_and_gives_bounds():
    with pytest.warns(UserWarning, match="out of time"):
        row = dotzero.solve("5x5", time=1 / 30, memory="20MB")
    assert row["bounds"][0] < row["bounds"][1] and "margin" not in row


def test_analyse():
    ours = dotzero.analyse("berlekamp-3", model=OTHER_MODEL, seed=1)
    assert untimed([ours]) == untimed(command("analyse", "berlekamp-3", "--model", OTHER_MODEL, "--seed", 1))


def test_arena_and_review():
    ours = dotzero.arena("net", "easy", "hard", games=2, board="3x3", opening=2, out="ours.jsonl", seed=1)
    flags = ("--games", 2, "--board", "3x3", "--opening", 2, "--out", "games.jsonl", "--seed", 1)

    assert untimed(ours) == untimed(command("arena", "net", "easy", "hard", *flags))
    assert Path("ours.jsonl").read_text() == Path("games.jsonl").read_text()

    second = dotzero.read("games.jsonl")[1]
    assert dotzero.review(second, seed=1) == command("review", "games.jsonl", "--row", 2, "--seed", 1)
    assert [row.get("player") for row in dotzero.review([second])] == [None, "easy", "net"]
    assert dotzero.review("games.jsonl", seed=1) == command("review", "games.jsonl", "--seed", 1)


def test_a_sequential_test():
    ours = dotzero.arena("hard", "easy", sprt=(0, 50), seed=1)
    assert untimed(ours) == untimed(command("arena", "hard", "easy", "--sprt", "0,50", "--seed", 1))


def test_puzzles():
    assert untimed(dotzero.puzzles(seed=1)) == untimed(command("puzzles", "--seed", 1))

    summary = command("puzzles", "3x3", "--player", "easy", "--seed", 1)[-1]
    assert dotzero.puzzles("3x3", player="easy", seed=1)[-1] == summary
    assert dotzero.puzzles(dotzero.read("3x3"), player="easy", seed=1)[-1] == summary


def test_selfplay():
    keywords = {"games": 6, "board": "4x3", "moves_left": "20..26", "opener": "medium", "seed": 1}
    flags = [word for key, value in keywords.items() for word in ("--" + key.replace("_", "-"), value)]
    summary = command("selfplay", "--player", "mcts:sims=20", "--out", "rows.jsonl", *flags)

    assert dotzero.selfplay("mcts:sims=20", **keywords) == dotzero.read("rows.jsonl")
    assert untimed([dotzero.selfplay("mcts:sims=20", out="ours.jsonl", **keywords)]) == untimed(summary)
    assert Path("ours.jsonl").read_text() == Path("rows.jsonl").read_text()


def test_reanalyse():
    dotzero.selfplay("hard", games=2, board="3x3", out="rows.jsonl", seed=1)
    command(
        "reanalyse", "rows.jsonl", "--player", "mcts:sims=20,solve=0", "--out", "again.jsonl", "--seed", 1
    )
    assert dotzero.reanalyse("rows.jsonl", player="mcts:sims=20,solve=0", seed=1) == dotzero.read(
        "again.jsonl"
    )


def test_train_and_fit():
    settings = {"selfplay": {"games": 16}, "evaluate.positions": 4, "fit.augment": False}
    trained = dotzero.train(run="ours", board="3x3", generations=2, set=settings, seed=1, threads=1)
    flags = ("--set", "selfplay.games=16", "--set", "evaluate.positions=4", "--seed", 1, "--threads", 1)
    *metrics, theirs = [
        row for row in command("train", "--board", "3x3", "--generations", 2, *flags) if "player" not in row
    ]

    assert untimed(trained["metrics"]) == untimed(metrics)
    assert Path(trained["model"]).read_bytes() == Path(theirs["model"]).read_bytes()

    shards = sorted(Path("ours/datasets").iterdir())
    dotzero.fit(*shards, out="ours.safetensors", from_="ours", epochs=1, seed=1, threads=1)
    command("fit", *shards, "--out", "theirs.safetensors", "--from", "ours", "--epochs", 1, *flags[4:])
    assert Path("ours.safetensors").read_bytes() == Path("theirs.safetensors").read_bytes()


def test_a_tree_as_dot():
    dotzero.analyse("berlekamp-3", dot="ours.dot", depth=2, seed=1)
    command("analyse", "berlekamp-3", "--dot", "theirs.dot", "--depth", 2, "--seed", 1)
    assert Path("ours.dot").read_text() == Path("theirs.dot").read_text()


def test_the_rows_of_puzzles_join_with_those_of_read():
    rows = dotzero.read("3x3")
    *attempts, _summary = dotzero.puzzles("3x3", player="solver")
    assert all(rows[row["index"]]["margins"][row["line"]] == rows[row["index"]]["margin"] for row in attempts)


def test_an_output_whose_name_misleads_warns():
    with pytest.warns(UserWarning, match="will hold JSON Lines"):
        dotzero.selfplay("hard", games=1, out="rows.npz")


def test_a_warning_names_a_keyword_and_points_at_the_call():
    with pytest.warns(UserWarning, match="^`model` has no effect") as warnings:
        dotzero.arena("hard", "easy", games=2, model=knows_nothing)
    assert warnings[0].filename == __file__


def test_long_work_shows_a_bar_in_a_notebook_unless_asked_not_to(capsys, monkeypatch):
    def slow(positions):
        time.sleep(0.15)
        return knows_nothing(positions)

    monkeypatch.setitem(sys.modules, "ipykernel", None)
    for progress in [True, False]:
        dotzero.selfplay("net", games=2, board="3x3", model=slow, progress=progress, seed=1)
        assert ("self-play: 0 of 2" in capsys.readouterr().err) == progress


def test_the_same_call_carries_on_after_a_kill():
    call = "dotzero.arena('hard', 'medium', games=60_000, out='games.jsonl', seed=1, threads=1)"
    with subprocess.Popen([sys.executable, "-c", f"import dotzero; {call}"]) as killed:
        while killed.poll() is None and sum(path.stat().st_size for path in Path().glob(".*journal*")) < 9000:
            time.sleep(0.01)
        killed.kill()

    with pytest.warns(UserWarning, match="Carrying on"):
        eval(call)
    command("arena", "hard", "medium", "--games", 60_000, "--out", "unbroken.jsonl", "--seed", 1)
    assert Path("games.jsonl").read_bytes() == Path("unbroken.jsonl").read_bytes()


def test_no_output_replaces_a_model():
    shutil.copy(OTHER_MODEL, "model")
    for model in ["model", dotzero.Model.load("model")]:
        with pytest.raises(ValueError, match="is an input too"):
            dotzero.selfplay("net", games=1, model=model, out="./model")
    assert Path("model").read_bytes() == OTHER_MODEL.read_bytes()


@pytest.mark.parametrize(
    ("wrong", "kind", "words"),
    [
        (lambda: dotzero.arena("hard"), ValueError, "two players"),
        (lambda: dotzero.arena("hard", "mtcs"), ValueError, "did you mean `mcts`"),
        (lambda: dotzero.arena("hard", knows_nothing), TypeError, r'Player\("mcts", model\)'),
        (lambda: dotzero.arena("hard", "easy", games=0), ValueError, "`games` must be"),
        (lambda: dotzero.Player("net:model=builtin", knows_nothing), ValueError, "no effect"),
        (lambda: dotzero.analyse("3x3", player="hard"), ValueError, "no search"),
        (lambda: dotzero.analyse("1x1:0,1,2,3"), ValueError, "the game is over"),
        (lambda: dotzero.analyse("3x3", threads=-1), ValueError, "threads must be"),
        (lambda: dotzero.analyse("3x3", model="missing"), FileNotFoundError, "no model at missing"),
        (lambda: dotzero.review("3x3"), ValueError, "no moves"),
        (lambda: dotzero.review([dotzero.Position("1x1:0")] * 100_001), ValueError, "limit of 100000 games"),
        (lambda: dotzero.solve("3x3", time="soon"), ValueError, "time"),
        (lambda: dotzero.solve("3x3", time=-1), ValueError, "duration"),
        (lambda: dotzero.solve("3x3", memory="much"), ValueError, "no size"),
        (lambda: dotzero.selfplay("hard", games=1, board="2x2", moves_left="1..20"), ValueError, "1..12"),
    ],
)
def test_a_mistake_names_its_cause(wrong, kind, words):
    with pytest.raises(kind, match=words):
        wrong()


HOURS = "mcts:sims=10000000,solve=0"
LONG_WORK = {
    "solve": lambda: dotzero.solve("5x5", time="1h", memory="100MB"),
    "analyse": lambda: dotzero.analyse("5x5", player=HOURS),
    "review": lambda: dotzero.review("5x5:0,1,2", player=HOURS),
    "puzzles": lambda: dotzero.puzzles("5x5-early", player=HOURS),
    "arena": lambda: dotzero.arena(HOURS, "hard"),
    "selfplay": lambda: dotzero.selfplay(HOURS, games=100),
    "many games": lambda: dotzero.arena("easy", "medium", "hard", games=10**9),
    "many rows": lambda: dotzero.selfplay("hard", games=10**9),
    "callable": lambda: dotzero.selfplay(HOURS, games=100, model=knows_nothing),
    "evaluate": lambda: dotzero.Model.load(precision="f32").evaluate(
        [dotzero.Position("20x20")] * 200_000, threads=1
    ),
}


@pytest.mark.parametrize("name", LONG_WORK)
def test_long_work_lets_another_thread_run_and_stops_on_its_ctrl_c(name):
    # A process in the background may have inherited that it ignores the signal.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    interrupt = threading.Timer(0.5, os.kill, (os.getpid(), signal.SIGINT))
    interrupt.start()

    try:
        with pytest.raises(KeyboardInterrupt):
            LONG_WORK[name]()
    finally:
        interrupt.cancel()


def random_game(_):
    return tuple(dotzero.selfplay("random", games=1, board="4x4")[-1]["moves"])


def test_forked_workers_without_a_seed_play_different_games():
    random_game(None)
    with multiprocessing.get_context("fork").Pool(2, maxtasksperchild=1) as pool:
        assert len(set(pool.map(random_game, range(4), chunksize=1))) == 4


def test_an_archive_of_little_golem_is_a_file_of_rows():
    archive = ROOT / "tests/foreign/golem-export-archive.txt"
    assert [(row["first"], row["width"]) for row in dotzero.read(archive)] == [
        ("First", n) for n in (5, 4, 5, 6)
    ]
    assert len(dotzero.solve(archive, time=0.001)) == 4
