#!/usr/bin/env python3
"""Measures this dotzero beside the processor's peak, and beside another build of it.

The two take turns, and each figure is the median of the turns' ratios. The machine should be idle.
DOTZERO_KERNEL chooses the kernel.
"""

import argparse
import json
import os
import shlex
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
MODEL = ROOT / "models/default.safetensors"
RELEASED_MODEL = ROOT / "tests/fixtures/features-3/built-in.safetensors"
SUITES = ["berlekamp", "3x3", "sizes", "5x5-late", "5x5-middle", "5x5-early"]
FIGURES = ["playouts", "search", "rollout", "features", "forward", "selfplay", "fit", "solver"]

Rate = Callable[[], float]


def run(program: Path, arguments: str) -> list[dict[str, Any]]:
    command = [str(program), *shlex.split(arguments), "--device", "cpu", "--seed", "1", "--json"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise SystemExit(done.stderr)
    return [json.loads(row) for row in done.stdout.splitlines()]


def bench(program: Path, arguments: str, threads: int = 1) -> Rate:
    return lambda: float(run(program, f"bench {arguments} --threads {threads}")[0]["value"])


def compare(name: str, first: Rate, second: Rate, turns: int) -> None:
    pairs = [(first(), second()) for _ in range(turns)]
    ratios = sorted(a / b for a, b in pairs)
    rates = "".join(f"{statistics.median(side):>10.0f}" for side in zip(*pairs, strict=True))
    print(
        f"{name:<44}{rates}{statistics.median(ratios):>7.2f}  ({ratios[0]:.2f} to {ratios[-1]:.2f})",
        flush=True,
    )


def figures(ours: Path, baseline: Path, turns: int) -> None:
    # Two builds may have other defaults.
    alike = f"--time 1s --model {shlex.quote(str(RELEASED_MODEL))} --set selfplay.difficulty=17"
    for name in FIGURES:
        compare(name, bench(ours, f"{name} {alike}"), bench(baseline, f"{name} {alike}"), turns)


def kernels(ours: Path, _baseline: Path, turns: int) -> None:
    model = f"--model {shlex.quote(str(MODEL))}"
    short = f"{model} --time 500ms"
    for name, figure in [("matrix products", "matmul"), ("the whole pass", "products")]:
        peak = bench(ours, f"peak {short}")
        compare(f"{name} over the int8 peak", bench(ours, f"{figure} {short}"), peak, turns)

    compare(
        "one search, two threads over one",
        bench(ours, f"shared {short}", 2),
        bench(ours, f"shared {short}"),
        turns,
    )

    few = f"nodes {short} --set selfplay.parallel=2"
    compare("nodes a second, 5x5 over 20x20", bench(ours, few), bench(ours, f"{few} --board 20x20"), turns)


def milliseconds(program: Path, arguments: str) -> Rate:
    """Each run has a folder of its own, so that none carries on from another."""

    def measure() -> float:
        with tempfile.TemporaryDirectory() as folder:
            began = time.perf_counter()
            command = [str(program), *shlex.split(arguments)]
            subprocess.run(
                command,
                cwd=folder,
                env=os.environ | {"XDG_CACHE_HOME": folder, "XDG_DATA_HOME": folder},
                capture_output=True,
                check=True,
            )
            return 1000 * (time.perf_counter() - began)

    return measure


def solving(ours: Path, baseline: Path, turns: int) -> None:
    for arguments in ["5x5-middle --threads 1", "5x5-early --threads 1", "4x4 --value-only"]:
        times = [milliseconds(program, f"solve {arguments} --json") for program in (baseline, ours)]
        compare(f"ms before and now, {arguments}", times[0], times[1], turns)

    times = [milliseconds(ours, f"solve 4x4 --value-only --threads {threads}") for threads in (1, 2)]
    compare("ms for 4x4 on one thread and on two", times[0], times[1], turns)


def training(ours: Path, baseline: Path, turns: int) -> None:
    arguments = "train --run run --generations 30 --seed 1 --device cpu"
    compare(
        "ms before and now, 30 generations",
        milliseconds(baseline, arguments),
        milliseconds(ours, arguments),
        turns,
    )


def start(ours: Path, baseline: Path, turns: int) -> None:
    def until_ready(program: Path, arguments: list[str]) -> float:
        began = time.perf_counter()
        subprocess.run([program, *arguments], input=b"ugi\nisready\nquit\n", capture_output=True, check=True)
        return 1000 * (time.perf_counter() - began)

    for arguments in (["show", "berlekamp-3"], ["engine", "--device", "cpu"]):
        times = [partial(until_ready, program, arguments) for program in (ours, baseline)]
        compare(f"milliseconds for {arguments[0]}", times[0], times[1], turns)


def puzzles(ours: Path, _baseline: Path, _turns: int) -> None:
    for suite in SUITES:
        int8, f32 = (
            run(ours, f"puzzles {suite} --player net:precision={kind}")[-1] for kind in ("int8", "f32")
        )
        print(
            f"{suite:<12} int8 {int8['solved']:>5}   f32 {f32['solved']:>5}   of {int8['total']}", flush=True
        )


PARTS = {part.__name__: part for part in (figures, solving, training, start, kernels, puzzles)}
WITHOUT_A_BASELINE = ["kernels", "puzzles"]


def main() -> None:
    cli = argparse.ArgumentParser(description=__doc__)
    cli.add_argument("--baseline", type=Path, help="the other build's program")
    cli.add_argument("--only", choices=PARTS, action="append")
    cli.add_argument("--turns", type=int, default=5)
    cli.add_argument("--ours", type=Path, default=ROOT / "target/release/dotzero")
    args = cli.parse_args()

    facts = {row["name"]: row["value"] for row in run(args.ours, "doctor")}
    print(f"The kernel is {facts['kernel']}.")
    for name in args.only or (PARTS if args.baseline else WITHOUT_A_BASELINE):
        PARTS[name](args.ours.resolve(), (args.baseline or args.ours).resolve(), args.turns)


if __name__ == "__main__":
    main()
