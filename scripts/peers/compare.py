"""Measures dotzero beside OpenSpiel, mctx, PyTorch and ONNX Runtime. Run it through scripts/peers/run."""

import argparse
import json
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import openspiel_trainer
import searches
from turns import ROOT, compare, dotzero

SIMS = 1500
IN_F32 = "net:reduce=false,precision=f32"


def bench_for(seconds: float, figure: str, *more: object) -> Callable[[], float]:
    arguments = ("bench", figure, "--time", f"{seconds}s", "--device", "cpu", "--seed", 1, *more)
    return lambda: float(dotzero(*arguments)[0]["value"])


def compare_speeds(folder: Path, seconds: float) -> None:
    import pytorch

    bench = partial(bench_for, seconds)
    one = ("--threads", 1)
    compare("search, one thread", bench("search", *one), "OpenSpiel's PUCT", searches.puct(SIMS, seconds))
    compare("search, all cores", bench("search"), "mctx, all cores", searches.mctx_search(seconds))
    compare("rollout, one thread", bench("rollout", *one), "OpenSpiel's C++", searches.rollout(SIMS, seconds))

    model = Path(dotzero("train", "--run", folder / "new", "--generations", 0, "--seed", 1)[-1]["model"])
    rows = folder / "positions.jsonl"
    forward = bench("forward", *one, "--model", model, "--positions", rows)
    forward()
    compare("forward, one thread", forward, "eager PyTorch", pytorch.timer(model, rows, seconds))


def compare_with_onnx_runtime(folder: Path, seconds: float) -> None:
    import onnx_runtime

    # The peer has only the plain network.
    model = ROOT / "tests/fixtures/features-3/built-in.safetensors"
    rows = folder / "plain.jsonl"
    bench = partial(bench_for, seconds)
    ours = ("--threads", 1, "--model", model)
    bench("single", *ours, "--positions", rows)()
    positions = [json.loads(row) for row in rows.read_text().splitlines()]

    for name, in_int8 in [("f32", False), ("int8", True)]:
        network = onnx_runtime.Network(model, folder, in_int8)

        moved = 0.0
        for number, position in enumerate(positions[:10], 1):
            theirs = network.priors(position)
            analysis = dotzero("analyse", rows, "--row", number, "--player", IN_F32, "--model", model)
            for line in analysis[0]["lines"]:
                theirs[line["line"]] -= line["prior"]
            moved += sum(map(abs, theirs.values())) / 2 / 10
        if moved > 0.001 and not in_int8:
            raise SystemExit("the two networks disagree")

        peer = f"ONNX Runtime, {name}"
        best = max(
            (network.timer(positions, size, seconds) for size in (2, 4, 8, 16)), key=lambda rate: rate()
        )
        compare("single, one thread", bench("single", *ours), peer, network.timer(positions, 1, seconds))
        compare("forward, one thread", bench("forward", *ours), peer, best)
        print(f"{peer} moves {moved:.3f} of the prior.")


def compare_trainers(folder: Path, minutes: float) -> None:
    dotzero("train", "--run", folder / "pure", "--pure", "--board", "3x3", "--time", "1m", "--device", "cpu")
    ours = dotzero("puzzles", "3x3", "--player", "net", "--model", folder / "pure")[-1]
    print(f"dotzero solves {ours['solved']} of {ours['total']} puzzles after 1 minute", flush=True)
    rows = dotzero("solve", ROOT / "datasets/3x3.jsonl.zst")
    openspiel_trainer.train(folder / "openspiel", minutes * 60)
    for games, solved, total in openspiel_trainer.scores(folder / "openspiel", rows):
        print(f"OpenSpiel solves {solved} of {total} puzzles after {games} games")


def main() -> None:
    cli = argparse.ArgumentParser(prog="scripts/peers/run", description=__doc__)
    cli.add_argument("--seconds", type=float, default=1, help="for each turn at a speed")
    cli.add_argument(
        "--train", type=float, metavar="MINUTES", help="also let OpenSpiel's AlphaZero train this long"
    )
    cli.add_argument("--onnx-only", action="store_true", help="compare speeds with ONNX Runtime alone")
    args = cli.parse_args()
    # After our own packages, so that only torch comes from there.
    sys.path.append(str((ROOT / ".libtorch").resolve().parent))
    with tempfile.TemporaryDirectory() as folder:
        if not args.onnx_only:
            compare_speeds(Path(folder), args.seconds)
        compare_with_onnx_runtime(Path(folder), args.seconds)
        if args.train:
            compare_trainers(Path(folder), args.train)


if __name__ == "__main__":
    main()
