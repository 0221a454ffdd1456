"""Dots and Boxes: the rules, an exact solver, and AlphaZero's search with our network or yours.

    >>> import dotzero
    >>> position = dotzero.Position("berlekamp-3")
    >>> dotzero.analyse(position)["best"]
    7

Each function is named after a command, takes its flags as keywords, and returns its JSON. They
release the GIL, use every core unless `threads` says otherwise, and stop on Ctrl-C. Long work shows
its progress on standard error, unless `progress` is False. A keyword that is None has the flag's default.
"""

from dotzero import _native
from dotzero._commands import analyse, arena, fit, puzzles, reanalyse, review, selfplay, solve, train
from dotzero._native import Model, Player, Position, arrays, read

__version__ = _native.VERSION
__all__ = [
    "Model",
    "Player",
    "Position",
    "analyse",
    "arena",
    "arrays",
    "fit",
    "puzzles",
    "read",
    "reanalyse",
    "review",
    "selfplay",
    "solve",
    "train",
]
