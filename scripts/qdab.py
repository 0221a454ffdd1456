#!/usr/bin/env python3
"""Presents a running QDab server as a UGI engine.

    dotzero arena mcts:time=1s 'ugi:time=1s,cmd=scripts/qdab.py' --threads 1

QDab plays 5x5 only. Start its `server` first; docs/evaluating.md says how.
"""

import argparse
import json
import socket
import sys
from dataclasses import dataclass, field
from typing import TextIO

SIDE = 5
ROW = 2 * SIDE + 1
LINES = range(SIDE * ROW + SIDE)
TOPS = [y * ROW + x for y in range(SIDE) for x in range(SIDE)]
BOXES = [{top, top + SIDE, top + SIDE + 1, top + ROW} for top in TOPS]


def mask_bit(line: int) -> tuple[str, int]:
    """Where QDab keeps a line. Its mask V holds our horizontal lines, column by column."""
    y, x = divmod(line, ROW)
    return ("V", x * (SIDE + 1) + y) if x < SIDE else ("H", y * (SIDE + 1) + x - SIDE)


@dataclass
class Game:
    moves: list[int] = field(default_factory=list)
    score: list[int] = field(default_factory=lambda: [0, 0])
    turns: int = 0

    def is_free(self, line: int) -> bool:
        return line in LINES and line not in self.moves

    def gain(self, line: int) -> int:
        return sum(box.difference(self.moves) == {line} for box in BOXES)

    def play(self, line: int) -> None:
        if not self.is_free(line):
            raise ValueError(f"line {line} is not free")
        gain = self.gain(line)
        self.score[self.turns % 2] += gain
        self.turns += gain == 0
        self.moves.append(line)

    def answer(self, query: str) -> str:
        over, (first, second) = len(self.moves) == len(LINES), self.score
        result = "none" if not over else "p1win" if first > second else "p2win"
        answers = {"gameover": str(over), "p1turn": str(self.turns % 2 == 0), "result": result}
        if query not in answers:
            raise ValueError(f"unknown query {query}")
        return answers[query].lower()


class Qdab:
    """QDab answers with a whole turn, which UGI wants line by line."""

    def __init__(self, stream: TextIO) -> None:
        self.stream = stream
        self.rest_of_turn: list[int] = []
        self.expected_moves: list[int] = []

    def line(self, game: Game, milliseconds: int) -> int:
        if game.moves != self.expected_moves or not self.rest_of_turn:
            self.rest_of_turn = self.turn(game, milliseconds)
        # Captures first, since the line that captures nothing ends the turn.
        line = max(self.rest_of_turn, key=game.gain)
        self.rest_of_turn.remove(line)
        self.expected_moves = [*game.moves, line]
        return line

    def turn(self, game: Game, milliseconds: int) -> list[int]:
        masks = {"H": 0, "V": 0}
        for mask, bit in map(mask_bit, game.moves):
            masks[mask] |= 1 << bit
        board = {**masks, "S": game.score, "Now": game.turns % 2, "Turn": game.turns}
        call = {"Algorithm": "quctann", "Board": board, "Timeout": milliseconds}
        print(
            json.dumps({"id": 1, "method": "Server.MakeMove", "params": [call]}), file=self.stream, flush=True
        )
        reply = self.stream.readline()
        result = (json.loads(reply).get("result") if reply else None) or {"H": 0, "V": 0}
        drawn = [line for line in LINES if result[mask_bit(line)[0]] >> mask_bit(line)[1] & 1]
        turn = [line for line in drawn if game.is_free(line)]
        if not turn:
            raise SystemExit(f"QDab gave no move: {reply.strip() or 'it closed the connection'}")
        return turn


def read_position(words: list[str]) -> Game:
    listed = " ".join(words).replace(",", " ").replace(":", " ").split()
    if listed[:1] != ["startpos"] and listed[:2] != ["fen", "5x5"]:
        raise ValueError("write position startpos, or position fen 5x5:LINES")
    game = Game()
    for word in listed[1 + (listed[0] == "fen") :]:
        if word != "moves":
            game.play(int(word))
    return game


def serve(qdab: Qdab, default_milliseconds: int) -> None:
    game = Game()
    for row in sys.stdin:
        try:
            match row.lower().split():
                case ["ugi"]:
                    print("id name QDab\noption name Board type string default 5x5\nugiok")
                case ["isready"]:
                    print("readyok")
                case ["setoption", "name", "board", "value", board] if board != "5x5":
                    raise SystemExit(f"QDab plays only 5x5, not {board}")
                case ["uginewgame"]:
                    game = Game()
                case ["position", *words]:
                    game = read_position(words)
                case ["query", query]:
                    print("response", game.answer(query))
                case ["go", *words]:
                    limits = dict(zip(words[::2], map(int, words[1::2]), strict=False))
                    clock = limits.get(f"p{game.turns % 2 + 1}time", 20 * default_milliseconds)
                    print("bestmove", qdab.line(game, limits.get("movetime", clock // 20)))
                case ["quit"]:
                    return
                case [] | ["stop" | "setoption", *_]:
                    pass
                case [command, *_]:
                    raise ValueError(f"unknown command {command}")
        except ValueError as error:
            print("info string error:", error)
        sys.stdout.flush()


def main() -> None:
    cli = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    cli.add_argument("--port", type=int, default=12345, help="of the server on 127.0.0.1")
    cli.add_argument("--ms", type=int, default=1000, help="the time for a turn where `go` names none")
    args = cli.parse_args()
    try:
        with socket.create_connection(("127.0.0.1", args.port)) as connection:
            serve(Qdab(connection.makefile("rw")), args.ms)
    except OSError as error:
        raise SystemExit(f"cannot talk to a QDab server on 127.0.0.1:{args.port}: {error}") from error


if __name__ == "__main__":
    main()
