from collections.abc import Callable, Iterable
from os import PathLike
from typing import Any, Literal, TypeAlias, final

import numpy as np
from numpy.typing import ArrayLike, NDArray

__all__ = [
    "VERSION",
    "Model",
    "Player",
    "Position",
    "analyse",
    "arena",
    "arrays",
    "command_line",
    "puzzles",
    "read",
    "review",
    "selfplay",
    "solve",
]

_Row: TypeAlias = dict[str, Any]
_Path: TypeAlias = str | PathLike[str]
_Line: TypeAlias = int | np.integer[Any] | str
_Board: TypeAlias = str | tuple[int, int]
_Position: TypeAlias = Position | _Row | _Path
_Positions: TypeAlias = _Position | Iterable[_Position]
_Evaluator: TypeAlias = Callable[[list[Position]], tuple[ArrayLike, ArrayLike]]
_Model: TypeAlias = Model | _Evaluator | _Path
_Player: TypeAlias = Player | str

VERSION: str

@final
class Position:
    def __new__(
        cls,
        position: _Position,
        *,
        row: int | None = None,
        move: int | None = None,
        size: _Board | None = None,
        mover: str | None = None,
        numbering: Literal["dotzero", "openspiel"] | None = None,
        dbl: Literal["dabble", "ksquares"] | None = None,
    ) -> Position: ...
    def play(self, *lines: _Line) -> Position: ...
    def name_of(self, line: _Line) -> str: ...
    @property
    def width(self) -> int: ...
    @property
    def height(self) -> int: ...
    @property
    def free(self) -> list[int]: ...
    @property
    def candidates(self) -> list[int]: ...
    @property
    def moves(self) -> list[int]: ...
    @property
    def mover(self) -> Literal["A", "B"]: ...
    @property
    def score(self) -> tuple[int, int]: ...
    @property
    def lead(self) -> int: ...
    @property
    def is_over(self) -> bool: ...
    def to_row(self) -> _Row: ...
    def __eq__(self, other: object, /) -> bool: ...
    def __hash__(self) -> int: ...
    def _repr_svg_(self) -> str: ...

@final
class Model:
    @staticmethod
    def load(path: _Path | None = None, *, precision: Literal["int8", "f32"] = "int8") -> Model: ...
    def evaluate(
        self, positions: _Positions, *, threads: int | None = None
    ) -> tuple[NDArray[np.float32], NDArray[np.float32]]: ...

@final
class Player:
    def __new__(cls, spec: str, model: _Model) -> Player: ...

def read(source: _Path) -> list[_Row]: ...
def arrays(positions: _Positions) -> dict[str, NDArray[Any]]: ...
def solve(keywords: dict[str, Any]) -> Any: ...
def analyse(keywords: dict[str, Any]) -> _Row: ...
def review(keywords: dict[str, Any]) -> list[_Row]: ...
def puzzles(keywords: dict[str, Any]) -> list[_Row]: ...
def arena(keywords: dict[str, Any]) -> list[_Row]: ...
def selfplay(keywords: dict[str, Any]) -> Any: ...
def command_line(arguments: list[str], hand_over: Callable[[], str]) -> int: ...
