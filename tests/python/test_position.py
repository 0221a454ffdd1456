import copy
import json
import pickle
import random
import re
import warnings
from functools import cache
from pathlib import Path
from xml.etree import ElementTree

import dotzero
import numpy as np
import pandas as pd
import pytest
from conftest import ROOT, command
from dotzero import Position

DIAGRAM = """
+--+  +--+
|B |  |A |
+--+  +--+
|        |
+  +  +  +
"""


def random_games(seed):
    rng = random.Random(seed)
    for start in ["1x1", "3x2", "3x3-swedish", "2x4-icelandic", "berlekamp-9", DIAGRAM]:
        position = Position(start)
        yield position
        while not position.is_over:
            position = position.play(rng.choice(position.free))
            yield position


def test_closing_a_box_scores_and_keeps_the_turn():
    before = Position("2x1:0,2,3")
    after = before.play("a1-b1")

    assert (before.mover, before.score, before.free) == ("B", (0, 0), [1, 4, 5, 6])
    assert (after.mover, after.score, after.lead, after.moves) == ("B", (1, 0), 1, [0, 2, 3, 5])
    assert (after.play(np.int64(1)).mover, after.play(1).score) == ("A", (0, 1))
    assert after.play(1, 4, 6).is_over and (after.width, after.height) == (2, 1)
    assert after.name_of(5) == "a1-b1"


def test_the_order_of_the_moves_does_not_tell_positions_apart():
    assert len({Position("3x3:0,1"), Position("3x3:1,0"), Position("3x3").play(0, 1)}) == 1
    assert Position("3x3:0") != Position("3x3:1") != "3x3:1"
    assert Position("2x1:0,2,3,5,1") != Position("2x1:0,1,2,3,5")


@pytest.mark.parametrize("seed", range(5))
def test_pickles_reprs_and_rows_read_back(seed):
    for position in random_games(seed):
        for again in [pickle.loads(pickle.dumps(position)), copy.deepcopy(position), eval(repr(position))]:
            assert (again, hash(again), again.moves, str(again)) == (
                position,
                hash(position),
                position.moves,
                str(position),
            )
        assert Position(position.to_row()) == Position(json.dumps(position.to_row())) == position


def test_the_solver_and_the_candidates_agree_with_brute_force():
    @cache
    def final_lead(position):
        return max((after_line(position, line) for line in position.free), default=position.lead)

    def after_line(position, line):
        after = position.play(line)
        return final_lead(after) * (1 if after.mover == position.mover else -1)

    positions = [position for position in random_games(1) if 0 < len(position.free) <= 11]
    for position, row in zip(positions, dotzero.solve(positions), strict=True):
        for line in position.free:
            assert position.lead + row["margins"][line] == after_line(position, line)
        assert max(after_line(position, line) for line in position.candidates) == final_lead(position)


def test_it_draws_itself_with_the_numbers_of_its_free_lines():
    position = Position("2x1:0,2,3,5")
    texts = {text.text for text in ElementTree.fromstring(position._repr_svg_()).iterfind(".//{*}text")}

    assert {"4", "6", "B"} <= texts and "5" not in texts
    assert str(position) == "+--+  +\n|B |\n+--+  +\nB to move (A 0, B 1)"


@pytest.mark.parametrize(
    "path",
    sorted(ROOT.glob("tests/foreign/*")),
    ids=lambda path: path.name,
)
def test_a_file_is_read_or_refused_as_the_command_does(path):
    try:
        [expected] = command("show", path)
    except AssertionError as refusal:
        with pytest.raises((ValueError, OSError)) as raised:
            Position(path)
        assert re.sub(r"Position\(…, (\w+)=…\)", r"--\1", str(raised.value)) in str(refusal)
        assert "--" not in str(raised.value).split("; ")[-1]
        return

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        assert Position(path) == Position(str(path)) == Position(dotzero.read(path)[0]) == Position(expected)


def test_keywords_are_the_flags():
    Path("games.jsonl").write_text(
        '{"width":2,"height":2,"moves":[0,1]}\n{"width":3,"height":3,"moves":[4,5,6]}\n'
    )

    assert Position("games.jsonl", row=2, move=1) == Position("3x3:4")
    assert Position("0 6", size="2x2", numbering="openspiel") == Position("2x2:0,2")
    assert Position("+--+  +\n|B |\n+--+  +\n", mover="b").score == (1, 0)


def test_a_reading_that_was_a_guess_warns():
    with pytest.warns(UserWarning, match="5x5"):
        assert Position(ROOT / "tests/foreign/golem-numbered.txt").width == 5


@pytest.mark.parametrize(
    ("wrong", "kind", "words"),
    [
        (lambda: Position("3x3:0").play(0), ValueError, "already drawn"),
        (lambda: Position("3x3").play(-1), ValueError, "0 to 23"),
        (lambda: Position("3x3").play(24), ValueError, "0 to 23"),
        (lambda: Position("3x3").play(1.5), TypeError, "got float"),
        (lambda: Position("21x3"), ValueError, "20"),
        (lambda: Position(3), TypeError, "got int"),
        (lambda: Position("missing.dbl"), FileNotFoundError, "missing.dbl"),
        (lambda: Position(Path("3x3")), FileNotFoundError, "3x3"),
        (lambda: Position("5x5-late"), ValueError, "row"),
        (lambda: Position("3x3:0", move=-1), ValueError, "move must be"),
        (lambda: Position("3x3", dbl="dable"), ValueError, "dabble"),
        (lambda: Position({"width": 3}), ValueError, "height"),
        (lambda: Position({"width": 3, "height": 3, "moves": {1}}), ValueError, "`moves`"),
        (lambda: dotzero.arrays(["3x3", "3x3:99"]), ValueError, "at index 1"),
        (lambda: dotzero.arrays(["3x3", "4x4"]), ValueError, "3x3 and 4x4"),
    ],
)
def test_a_mistake_names_its_cause(wrong, kind, words):
    with pytest.raises(kind, match=words):
        wrong()


def test_a_data_frame_with_gaps_and_columns_of_its_own_holds_its_rows():
    rows = [
        dotzero.read("berlekamp")[0],
        dotzero.solve("3x3:0,1,2,3,4,5,6,7"),
        Position("3x3-swedish:4").to_row(),
    ]
    frame = pd.DataFrame(rows).assign(seen=pd.Timestamp(0))

    assert [Position(row) for _, row in frame.iterrows()] == [Position(row) for row in rows]
    assert (dotzero.arrays(frame)["drawn"] == dotzero.arrays(rows)["drawn"]).all()
    assert [row.get("name") for row in dotzero.read(frame)] == ["berlekamp-1", None, None]


def test_a_tilde_is_the_home_folder(monkeypatch):
    monkeypatch.setenv("HOME", str(Path("home").absolute()))
    dotzero.selfplay("solver", games=3, board=(3, 2), moves_left=(9, 12), out="~/rows.jsonl", seed=1)

    assert (
        dotzero.read("~/rows.jsonl") == dotzero.read(Path("~/rows.jsonl")) == dotzero.read("home/rows.jsonl")
    )
    assert dotzero.puzzles("~/rows.jsonl", player="hard")[-1]["total"] > 0


def test_arrays_are_those_of_export():
    command("selfplay", "--player", "solver", "--board", "3x2", "--games", 5, "--out", "rows.jsonl.zst")
    command("export", "rows.jsonl.zst", "--out", "rows.npz")
    rows = dotzero.read("rows.jsonl.zst")
    exported, arrays = np.load("rows.npz"), dotzero.arrays(rows)

    assert sorted(arrays) == sorted(exported)
    for name, array in arrays.items():
        np.testing.assert_array_equal(array, exported[name], strict=True)

    plain = dotzero.arrays(Position({**row, "moves": np.array(row["moves"])}) for row in rows)
    assert sorted(plain) == ["drawn", "lead"] and (plain["drawn"] == arrays["drawn"]).all()
