"""Runs the checkout's dotzero, and compares two rates."""

import json
import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import Any

ROOT = Path(__file__).parents[2]
ROUNDS = 5


def dotzero(*arguments: object) -> list[dict[str, Any]]:
    command = [str(ROOT / "scripts/dotzero"), *map(str, arguments), "--json"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise SystemExit(done.stderr)
    return [json.loads(row) for row in done.stdout.splitlines()]


def compare(ours: str, our_rate: Callable[[], float], peer: str, their_rate: Callable[[], float]) -> None:
    """They take turns, and the best of each counts: whatever else a machine does only slows them down."""
    best, theirs = map(max, zip(*((our_rate(), their_rate()) for _ in range(ROUNDS)), strict=True))
    print(f"{ours:<22}{best:>9.0f}   {peer:<26}{theirs:>9.0f}{best / theirs:>8.2f} x", flush=True)
