"""Measures dotzero beside OpenSpiel, mctx and eager PyTorch. Run it through scripts/peers/run."""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import openspiel_trainer
import searches

SIMS = 1500


def dotzero(*arguments: object) -> list[dict[str, Any]]:
    command = [str(Path(__file__).parents[1] / "dotzero"), *map(str, arguments), "--json"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise SystemExit(done.stderr)
    return [json.loads(row) for row in done.stdout.splitlines()]


def show(ours: str, value: float, peer: str, theirs: float) -> None:
    print(f"{ours:<24}{value:>10.0f}   {peer:<40}{theirs:>10.0f}{value / theirs:>8.2f} x", flush=True)


def compare_speeds(folder: Path, seconds: float) -> None:
    import eager

    def bench(figure: str, *more: object) -> float:
        return float(dotzero("bench", figure, "--time", f"{seconds}s", "--device", "cpu", *more)[0]["value"])

    one = ("--threads", 1)
    show(
        "search, one thread",
        bench("search", *one),
        "OpenSpiel's PUCT",
        searches.openspiel_puct(SIMS, seconds),
    )
    show("search, all cores", bench("search"), "mctx, all cores", searches.mctx_search(seconds))
    show(
        "rollout, one thread",
        bench("rollout", *one),
        "OpenSpiel's C++",
        searches.openspiel_rollout(SIMS, seconds),
    )

    model, rows = (
        Path(dotzero("train", "--run", folder / "new", "--generations", 0)[-1]["model"]),
        folder / "rows",
    )
    ours = bench("forward", *one, "--model", model, "--positions", rows, "--set", "precision=f32")
    positions = eager.read(rows)
    for number, position in enumerate(positions[:10], 1):
        lines = dotzero("analyse", rows, "--row", number, "--model", model, "--player", "net:reduce=false")[
            0
        ]["lines"]
        theirs = eager.priors(model, position)
        # Wide enough for bf16, where the processor has it.
        if any(abs(line["prior"] / theirs[line["line"]] - 1) > 0.02 for line in lines):
            raise SystemExit(f"the two networks disagree on position {number}")
    show(
        "forward, one thread", ours, "eager PyTorch, every box", eager.forward_rate(model, positions, seconds)
    )


def compare_trainers(folder: Path, minutes: float) -> None:
    dotzero("train", "--run", folder / "pure", "--pure", "--board", "3x3", "--time", "1m", "--device", "cpu")
    ours = dotzero("puzzles", "3x3", "--player", "net", "--model", folder / "pure")[-1]
    print(f"dotzero solves {ours['solved']} of {ours['total']} puzzles after 1 minute", flush=True)
    rows = dotzero("solve", Path(__file__).parents[2] / "datasets/3x3.jsonl.zst")
    openspiel_trainer.train(folder / "openspiel", minutes * 60)
    for games, solved, total in openspiel_trainer.scores(folder / "openspiel", rows):
        print(f"OpenSpiel solves {solved} of {total} puzzles after {games} games")


def main() -> None:
    cli = argparse.ArgumentParser(prog="scripts/peers/run", description=__doc__)
    cli.add_argument("--seconds", type=float, default=4, help="for each speed")
    cli.add_argument(
        "--train", type=float, metavar="MINUTES", help="also let OpenSpiel's AlphaZero train this long"
    )
    args = cli.parse_args()
    # After our own packages, so that only torch comes from there.
    sys.path.append(str((Path(__file__).parents[2] / ".libtorch").resolve().parent))
    with tempfile.TemporaryDirectory() as folder:
        compare_speeds(Path(folder), args.seconds)
        if args.train:
            compare_trainers(Path(folder), args.train)


if __name__ == "__main__":
    main()
