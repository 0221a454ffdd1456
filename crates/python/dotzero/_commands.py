"""A function for each command. Its keywords go to the engine by name, which has their defaults and checks."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from dotzero import _native

if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Sequence

    from torch.nn import Module
    from torch.optim import Optimizer

    from dotzero._native import _Board, _Model, _Path, _Player, _Position, _Positions, _Row


def solve(
    position: _Positions,
    *,
    time: str | float | None = None,
    memory: str | float | None = None,
    disk: str | float | None = None,
    tables: _Path | None = None,
    value_only: bool = False,
    outcome_only: bool = False,
    seed: int | None = None,
    threads: int | None = None,
    progress: bool = True,
) -> Any:
    """The position's row, with its exact `margin` and the `margins` of its lines.

    A margin counts only the open boxes, so the game ends with `lead + margin` for the mover.

    For a list, a suite or a file of rows, it returns a list. `time` is for each position, as "90s"
    or in seconds. `memory` is the most for the solver's tables, as "500MB" or in bytes. If either
    is too little, it warns, and the row has only what was proven. The same call then carries on,
    as it does after a kill. `disk` is the most for tables that do not fit the memory, and `tables` is
    their folder.

    `value_only` asks for just the margin and a `best_line`, and `outcome_only` for just enough
    `bounds` to tell win, draw or loss.
    """
    return _native.solve(locals())


def analyse(
    position: _Position,
    *,
    player: _Player | None = None,
    model: _Model | None = None,
    dot: _Path | None = None,
    depth: int | None = None,
    min_visits: int | None = None,
    boards: bool = False,
    seed: int | None = None,
    threads: int | None = None,
    progress: bool = True,
) -> _Row:
    """Searches a position, and returns its `best` line, its `value`, its ranked `lines` and an `explanation`.

    `player` is a spec of mcts, net or rollout. `model` is a Model, a path or a callable.

    `dot` names a file for the tree, in Graphviz dot. It fits a page, unless `depth` or `min_visits` say
    how much to show. `boards` draws the board in each node.
    """
    return _native.analyse(locals())


def review(
    position: _Positions,
    *,
    player: _Player | None = None,
    model: _Model | None = None,
    seed: int | None = None,
    threads: int | None = None,
    progress: bool = True,
) -> list[_Row]:
    """Goes through a game, and returns a row for each move, and last a summary that says where it was lost.

    For a list, or a file of several games, it returns a row for each game, and then one for each player.
    `player` judges the moves that the solver does not reach. `model` is a Model, a path or a callable.
    """
    return _native.review(locals())


def puzzles(
    *sources: _Path | Iterable[_Row],
    player: _Player | Sequence[_Player] | None = None,
    by: str | Sequence[str] = (),
    paired: bool = False,
    model: _Model | None = None,
    seed: int | None = None,
    threads: int | None = None,
    progress: bool = True,
) -> list[_Row]:
    """Scores players on positions with known answers.

    Each source is a built-in suite, a file, or a list of rows; with none, it is "berlekamp".
    `player` is one player or a list. `model` is a Model, a path or a callable.

    For each player it returns a row a puzzle, and then a summary with `solved` and `total`. A row's
    `index` is its place in what `read` gives. `by` adds scores by "lines", "closeness" or "answer", and
    `paired` the difference between every two players.
    """
    by = [by] if isinstance(by, str) else by
    return _native.puzzles(locals())


def arena(
    *players: _Player,
    games: int | None = None,
    board: _Board | None = None,
    opening: int | None = None,
    sprt: str | Sequence[float] | None = None,
    out: _Path | None = None,
    model: _Model | None = None,
    seed: int | None = None,
    threads: int | None = None,
    progress: bool = True,
) -> list[_Row]:
    """Plays a match between every two players, and returns a row for each, with its `share` and `interval`.

    `games` is for each pair. Each begins with `opening` random safe lines. With `sprt`, as (elo0, elo1)
    or (elo0, elo1, alpha, beta), two players play until one of the two leads is accepted. `model` is
    a Model, a path or a callable, for the players that have none of their own.

    `out` names a file for the games. With one, the same call carries on after a kill.
    """
    return _native.arena(locals())


def reanalyse(
    rows: _Positions,
    *,
    player: _Player | None = None,
    out: _Path | None = None,
    model: _Model | None = None,
    seed: int | None = None,
    threads: int | None = None,
    progress: bool = True,
) -> Any:
    """Returns the rows with the player's `policy` and `search_value`, or with exact margins.

    With `out`, the rows go to that file, it returns a summary, and the same call carries on after a kill.
    """
    return _native.reanalyse(locals())


def train(
    network: Module | None = None,
    *,
    optimiser: Optimizer | None = None,
    run: _Path | None = None,
    board: str | Sequence[str] = (),
    time: str | float | None = None,
    generations: int | None = None,
    from_: _Path | None = None,
    grow: bool = False,
    preset: str | Sequence[str] = (),
    pure: bool = False,
    config: _Path | None = None,
    set: Mapping[str, Any] | None = None,
    memory: str | float | None = None,
    seed: int | None = None,
    threads: int | None = None,
    progress: bool = True,
) -> _Row:
    """Begins or resumes a run, and returns its folder `run`, newest `model`, `settings` and `metrics`.

    `network` is a torch.nn.Module of your own, as `dotzero.torch` describes. It ends with the newest model's
    weights. Without one, dotzero's own network is trained, on the CPU. `optimiser` is for your network's
    parameters, in place of the one that the settings describe.

    `time` and `generations` are totals for the run. `set` changes settings, as in {"fit.rate": 0.002}.
    """
    board = board.split(",") if isinstance(board, str) else board
    preset = preset.split(",") if isinstance(preset, str) else preset
    return _learn(_native.train, locals())


def fit(
    *files: _Path,
    out: _Path,
    network: Module | None = None,
    optimiser: Optimizer | None = None,
    from_: _Path | None = None,
    time: str | float | None = None,
    epochs: int | None = None,
    config: _Path | None = None,
    set: Mapping[str, Any] | None = None,
    seed: int | None = None,
    threads: int | None = None,
    progress: bool = True,
) -> _Row:
    """Fits a network to files of rows, writes it to `out`, and returns its losses on games that it held out.

    `network`, `optimiser` and `set` are as for `train`. After a kill, the same call carries on.
    """
    return _learn(_native.fit, locals())


def _learn(work: Callable[[dict[str, Any]], _Row], given: dict[str, Any]) -> _Row:
    keywords = {**given, "set": _assignments(given["set"] or {})}
    network, optimiser = keywords.pop("network"), keywords.pop("optimiser")

    if network is None:
        if optimiser is not None:
            raise ValueError("`optimiser` is for a `network` of your own")
        return work({**keywords, "trainee": None})

    from dotzero.torch import load
    from dotzero.torch._trainee import Trainee

    with Trainee(network, optimiser) as trainee:
        result = work({**keywords, "trainee": trainee})

    load(network, result.get("model") or keywords["out"])
    return result


def _assignments(settings: Mapping[str, Any], section: str = "") -> list[str]:
    """As `--set` takes them. A section may be a dict of its own."""
    found = []
    for key, value in settings.items():
        if isinstance(value, Mapping):
            found += _assignments(value, f"{section}{key}.")
        else:
            found.append(f"{section}{key}={value}")
    return found


def selfplay(
    player: _Player,
    *,
    games: int,
    board: _Board | None = None,
    moves_left: str | int | tuple[int, int] | None = None,
    opener: _Player | None = None,
    out: _Path | None = None,
    model: _Model | None = None,
    seed: int | None = None,
    threads: int | None = None,
    progress: bool = True,
) -> Any:
    """Has a player play itself, and returns a list with a position row for each choice that it had.

    "solver" gives rows only within its `solve`. Here mcts has training's noise and temperature, unless its
    spec says otherwise. `opener` plays until `moves_left` lines are left: "all", "normal", or a range such
    as "28..32". `model` is a Model, a path or a callable.

    With `out`, the rows go to that file, it returns a summary, and the same call carries on after a kill.
    """
    return _native.selfplay(locals())
