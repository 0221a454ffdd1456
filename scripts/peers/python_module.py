"""Measures the Python module beside the command line and OpenSpiel. See scripts/peers/run-python."""

import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import dotzero
from turns import ROOT, compare
from turns import dotzero as command


def rate(count: int, work: Callable[[], object]) -> Callable[[], float]:
    def measure() -> float:
        began = time.perf_counter()
        work()
        return count / (time.perf_counter() - began)

    return measure


def compare_evaluating(folder: Path) -> None:
    """The command times the network's pass alone, without encoding positions or making priors."""
    rows = folder / "positions.jsonl"
    model = dotzero.Model.load()

    def bench(threads: int) -> float:
        flags = ("--model", "builtin", "--positions", rows, "--threads", threads, "--device", "cpu")
        return float(command("bench", "forward", "--time", "2s", "--seed", 1, *flags)[0]["value"])

    bench(1)
    positions = [dotzero.Position(row) for row in dotzero.read(rows)]
    positions *= 1 + 20_000 // len(positions)

    for threads in (1, 2):
        ours = rate(len(positions), partial(model.evaluate, positions, threads=threads))
        compare(f"evaluate, threads={threads}", ours, "bench forward", partial(bench, threads))


def compare_solving(program: str) -> None:
    """The program is run directly, since scripts/dotzero first looks whether it must be built."""
    for suite in ("5x5-late", "5x5-middle", "5x5-early"):
        count = len(dotzero.read(suite))
        ours = partial(dotzero.solve, suite)
        theirs = partial(subprocess.check_output, [program, "solve", suite, "--json"])
        compare(f"solve {suite}", rate(count, ours), "dotzero solve", rate(count, theirs))


def compare_self_play() -> None:
    import mlp_self_play

    for sims, games in [(100, 256), (100, 16), (800, 16)]:
        ours = rate(1000 * games, partial(mlp_self_play.in_dotzero, sims, games))
        theirs = rate(1000, partial(mlp_self_play.in_openspiel, sims))
        compare(f"{games} games, sims={sims}", ours, "OpenSpiel, games in 1000 s", theirs)


def time_importing() -> None:
    code = (
        "import numpy, time; began = time.perf_counter(); import dotzero; print(time.perf_counter() - began)"
    )
    seconds = [float(subprocess.check_output([sys.executable, "-c", code])) for _ in range(11)]
    print(f"import dotzero takes {1000 * statistics.median(seconds):.1f} ms after NumPy")


def main() -> None:
    # After our own packages, so that only torch comes from there.
    sys.path.append(str((ROOT / ".libtorch").resolve().parent))

    time_importing()
    with tempfile.TemporaryDirectory() as folder:
        compare_evaluating(Path(folder))
    compare_solving(sys.argv[1])
    compare_self_play()


if __name__ == "__main__":
    main()
