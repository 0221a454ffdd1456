"""Dots and Boxes: the rules, an exact solver, and AlphaZero's search with our network or yours.

    >>> import dotzero
    >>> position = dotzero.Position("berlekamp-3")
    >>> dotzero.analyse(position)["best"]
    7

Each function is named after a command, takes its flags as keywords, and returns its JSON. They
release the GIL, use every core unless `threads` says otherwise, and stop on Ctrl-C.
"""

from dotzero import _native
from dotzero._native import (
    Model,
    Player,
    Position,
    analyse,
    arena,
    arrays,
    puzzles,
    read,
    review,
    selfplay,
    solve,
)

__version__ = _native.VERSION
__all__ = [
    "Model",
    "Player",
    "Position",
    "analyse",
    "arena",
    "arrays",
    "puzzles",
    "read",
    "review",
    "selfplay",
    "solve",
]
