"""Trains OpenSpiel's AlphaZero on 3x3 for a fixed time and scores its network on solved puzzles."""

import json
import os
import signal
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

SIDE = 3
GAME = f"dots_and_boxes(num_rows={SIDE},num_cols={SIDE})"
# Its Python actors evaluate one position at a time, so a small MLP on nnx plays the most games.
MODEL, WIDTH, DEPTH, API = "mlp", 128, 2, "nnx"


def action(line: int) -> int:
    """OpenSpiel's number for one of our lines: it counts all horizontal lines first."""
    y, x = divmod(line, 2 * SIDE + 1)
    return y * SIDE + x if x < SIDE else SIDE * (SIDE + 1) + y * (SIDE + 1) + x - SIDE


def puzzles(rows: list[dict[str, Any]]) -> Iterator[tuple[list[int], set[int]]]:
    """The moves and the answers of each row whose lines differ in result, as actions."""
    for row in rows:
        lead = row["score"][0] - row["score"][1]
        ends = {line: lead + margin for line, margin in enumerate(row["margins"]) if margin is not None}
        results = {action(line): (end > 0) - (end < 0) for line, end in ends.items()}
        if len(set(results.values())) > 1:
            best = max(results.values())
            yield [action(line) for line in row["moves"]], {a for a in results if results[a] == best}


def train(folder: Path, seconds: float) -> None:
    """Runs the trainer, which has no time limit of its own, and ends it and its actors on time."""
    flags = {
        "game": GAME,
        "path": folder,
        "nn_api": API,
        "nn_model": MODEL,
        "nn_width": WIDTH,
        "nn_depth": DEPTH,
        "actors": os.cpu_count(),
        "evaluators": 0,
        "max_steps": 0,
        "checkpoint_freq": 1,
        "temperature_drop": 10,
        "replay_buffer_size": 4096,
        "replay_buffer_reuse": 8,
    }
    command = [sys.executable, "-m", "open_spiel.python.examples.alpha_zero"]
    command += [f"--{name}={value}" for name, value in flags.items()]
    with subprocess.Popen(command, stdout=sys.stderr, start_new_session=True) as trainer:
        try:
            raise SystemExit(f"OpenSpiel's trainer ended early with status {trainer.wait(seconds)}")
        except subprocess.TimeoutExpired:
            pass
        finally:
            os.killpg(trainer.pid, signal.SIGKILL)


def scores(folder: Path, rows: list[dict[str, Any]]) -> Iterator[tuple[int, int, int]]:
    """For the first and the last network: its games, and how many of how many puzzles it solves."""
    import pyspiel
    from open_spiel.python.algorithms.alpha_zero import utils

    game = pyspiel.load_game(GAME)
    shape, actions = game.observation_tensor_shape(), game.num_distinct_actions()
    model = utils.api_selector(API).Model.build_model(MODEL, shape, actions, WIDTH, DEPTH, 0, 0, str(folder))
    steps = [json.loads(text) for text in (folder / "learner.jsonl").read_text().splitlines()]
    for step in [{"step": 0, "total_trajectories": 0}, *steps[-1:]]:
        model.load_checkpoint(step["step"])
        solved = []
        for moves, answers in puzzles(rows):
            state = game.new_initial_state()
            for move in moves:
                state.apply_action(move)
            _, policy = model.inference(state.observation_tensor(), state.legal_actions_mask())
            solved.append(int(policy.argmax()) in answers)
        yield step["total_trajectories"], sum(solved), len(solved)
