#!/usr/bin/env python3
"""Times a UGI engine's answers to `go movetime 100`, in games against itself.

scripts/latency.py dotzero engine --threads 1
"""

import subprocess
import sys
import time

ANSWERS, MOVETIME = 300, 100


def main() -> None:
    if len(sys.argv) < 2 or sys.argv[1].startswith("-"):
        raise SystemExit(__doc__)
    with subprocess.Popen(sys.argv[1:], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as engine:

        def ask(commands: str, reply: str) -> str:
            print(commands, file=engine.stdin, flush=True)
            return next(row for row in engine.stdout or [] if row.startswith(reply)).split()[-1]

        ask("ugi", "ugiok")
        moves: list[str] = []
        times: list[float] = []
        while len(times) < ANSWERS:
            if ask(f"position startpos moves {' '.join(moves)}\nquery gameover", "response") == "true":
                moves = []
                ask("uginewgame\nisready", "readyok")
                continue
            began = time.perf_counter()
            moves.append(ask(f"go movetime {MOVETIME}", "bestmove"))
            times.append(1000 * (time.perf_counter() - began))
    in_time = sum(taken <= 1.2 * MOVETIME for taken in times)
    print(
        f"{in_time} of {ANSWERS} answers within {1.2 * MOVETIME:.0f} ms; the slowest took {max(times):.1f} ms"
    )


if __name__ == "__main__":
    main()
