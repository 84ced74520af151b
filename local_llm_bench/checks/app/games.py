"""Whether a game obeys its keys, judged only by what is on the screen.

The page is played again and again from the same seed and clock. Whatever only animates is the same
in every replay, so what differs between two of them was caused by the keys.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import NamedTuple, Union

from local_llm_bench.checks.app.chrome import BrowserError
from local_llm_bench.checks.app.tab import PageError, StuckError, Tab


class _Click(NamedTuple):
    finder: str  # the function of inspect.js that says where


Step = Union[str, int, _Click]  # a key, milliseconds to wait, or a click
Script = tuple[Step, ...]
Moves = Callable[[str], Script]  # makes a script from a key

_AXES = (("ArrowLeft", "ArrowRight"), ("ArrowUp", "ArrowDown"))
_IDLE_KEY = "F9"  # the control for an arrow: it causes only what any key would
_LEAST_GAP = 2  # pixels
_SNAKE_PACES = (300, 120, 800)  # milliseconds: a cell or more, but short of the wall
_ROW = 1100  # milliseconds in which even a slow piece falls, and is redrawn
_PIECE_IN_VIEW = 2 * _ROW
_SEEDS_FOR_ROTATION = (1, 2, 3, 4)  # the square looks the same when it is turned


class _Replays:
    """A game's pictures after one way of starting it, and how much has been seen to work."""

    def __init__(self, tab: Tab, start: Script) -> None:
        self._tab, self._start = tab, start
        self._pictures: dict[tuple[Script, int], str] = {}
        self.progress = 0

    def picture(self, script: Script, seed: int = 1) -> str:
        if (script, seed) not in self._pictures:
            self._pictures[script, seed] = self._play(script, seed)
        return self._pictures[script, seed]

    def difference(self, one: Script, other: Script, seed: int = 1) -> list[float] | None:
        """The middle of what differs, if anything does."""
        return self._middle(self.picture(one, seed), self.picture(other, seed))

    def gap(self, axis: int, moves: Moves, seed: int = 1) -> float:
        """How far what only Right (or Down) drew lies past what only Left (or Up) drew."""
        back, forth = (self.picture(moves(key), seed) for key in _AXES[axis])
        if back == forth:
            return 0
        near, far = self._tab.ask("ownParts", back, forth, self.picture(moves(_IDLE_KEY), seed))
        return far[axis] - near[axis] if near and far else 0

    def require(self, holds: bool, fault: str, progress: int) -> None:
        if not holds:
            raise PageError(fault)
        self.progress = max(self.progress, progress)

    def require_repeatable(self, script: Script) -> None:
        if self._middle(self.picture(script), self._play(script, 1)):
            raise BrowserError("the page differs between equal replays, so play it to judge it")

    def _middle(self, one: str, other: str) -> list[float] | None:
        return None if one == other else self._tab.ask("difference", one, other)

    def _play(self, script: Script, seed: int) -> str:
        self._tab.load(seed)
        for step in (*self._start, *script):
            if isinstance(step, str):
                self._tab.press(step)
            elif isinstance(step, int):
                self._tab.wait(step)
            else:
                self._tab.settle()
                if place := self._tab.ask(step.finder):
                    self._tab.click(*place)
        picture = self._tab.picture()
        self._tab.refuse_errors("when it is played")
        return picture


def snake(tab: Tab) -> str:
    _play_somehow(tab, _steer_snake, _turn((), _SNAKE_PACES[0], "ArrowUp"))
    return "the snake turns all four ways and keeps moving"


def tetris(tab: Tab) -> str:
    _play_somehow(tab, _steer_piece, _shift(1, "ArrowLeft"))
    return "a piece falls, moves left and right, and rotates"


def _play_somehow(tab: Tab, steer: Callable[[_Replays], None], sample: Script) -> None:
    """Try each way of starting. If none works, the fault is that of the one that got furthest."""
    faults: list[tuple[int, PageError]] = []
    seen: set[str] = set()
    for start in _starts(tab):
        game = _Replays(tab, start)
        try:
            if game.picture(sample) in seen:
                continue  # this start changed nothing
            seen.add(game.picture(sample))
            game.require(not tab.ask("isBlank", game.picture(sample)), "it draws nothing", 0)
            game.require_repeatable(sample)
            return steer(game)
        except StuckError:
            raise
        except PageError as fault:
            faults.append((game.progress, fault))
    raise max(faults, key=lambda entry: entry[0])[1]


def _starts(tab: Tab) -> list[Script]:
    others: list[Script] = [(), ("Enter", 50), ("Space", 50), (_Click("board"), 50)]
    return [(_Click("startButton"), 50), *others] if tab.ask("startButton") else others


def _turn(before: Script, milliseconds: int, key: str) -> Script:
    return (*before, key, milliseconds)


def _steer_snake(game: _Replays) -> None:
    """A snake can't reverse, so only one axis is open at first. Its speed is unknown too."""
    fault = "the arrow keys do not turn the snake their way"
    for seed, pace in enumerate(_SNAKE_PACES, 1):
        for axis in (1, 0):
            gap = game.gap(axis, partial(_turn, (), pace), seed)
            if gap < _LEAST_GAP:
                continue
            if game.gap(axis, partial(_turn, (), 2 * pace), seed) < gap + _LEAST_GAP:
                if game.progress < 2:
                    game.progress, fault = 1, "the snake does not keep moving after a turn"
                continue
            turned = _turn((), pace, _AXES[axis][0])
            if game.gap(1 - axis, partial(_turn, turned, pace), seed) >= _LEAST_GAP:
                return
            game.progress, fault = 2, f"{' and '.join(_AXES[1 - axis])} do not turn the snake"
    raise PageError(fault)


def _shift(presses: int, key: str, rows: int = 1) -> Script:
    return (_PIECE_IN_VIEW, *(key, 200) * presses, rows * _ROW)


def _falls(game: _Replays, rows: int) -> bool:
    """Whether the piece that the keys moved is lower after one more row's time."""
    before, after = (
        game.difference(_shift(1, "ArrowLeft", waited), _shift(1, _IDLE_KEY, waited))
        for waited in (rows, rows + 1)
    )
    return bool(before and after and after[1] >= before[1] + _LEAST_GAP)


def _steer_piece(game: _Replays) -> None:
    once = game.gap(0, partial(_shift, 1))
    moves = once >= _LEAST_GAP and game.gap(0, partial(_shift, 2)) >= once + _LEAST_GAP
    game.require(moves, "the arrow keys do not move a piece left and right", 1)
    falls = _falls(game, 1) or _falls(game, 0)  # a fast piece has landed by the later look
    game.require(falls, "what the arrow keys move does not fall", 2)
    turned, idle = _shift(1, "ArrowUp"), _shift(1, _IDLE_KEY)
    rotates = any(game.difference(turned, idle, seed) for seed in _SEEDS_FOR_ROTATION)
    game.require(rotates, "ArrowUp does not rotate the piece", 3)
