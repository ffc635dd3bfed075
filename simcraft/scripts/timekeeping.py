"""The `time` module's clocks: the game's for the script, and the wall's for libraries, which wait for real things."""

import functools
import math
import sys
import time
import timeit
from collections.abc import Callable
from pathlib import PurePath
from typing import Any

from simcraft.scripts.pace import PACE
from simcraft_bridge.clock import NANOSECONDS

_LIBRARY_FOLDERS = {"site-packages", "dist-packages"}
_LIBRARIES = {*sys.stdlib_module_names, "simcraft", "simcraft_bridge", "simcraft_sim"}
_players: set[str] = set()
_in_game_time: dict[str, bool] = {}


def count_as_script(module: str) -> None:
    """An installed package that makes an `AgentHost` waits for the game as a script does."""
    if (package := module.partition(".")[0]) not in _players | _LIBRARIES:
        _players.add(package)
        _in_game_time.clear()


def _is_script(module: str, file: str) -> bool:
    package = module.partition(".")[0]
    installed = package in _LIBRARIES or not _LIBRARY_FOLDERS.isdisjoint(PurePath(file).parts)
    return package in _players or not installed


class _Builtin(staticmethod):  # type: ignore[type-arg]
    """Like what it replaces, it pickles by name, and does not become a method in a class that stores it."""

    def __reduce__(self) -> str:
        return self.__name__


def _by_caller(real: Callable[..., Any], virtual: Callable[..., Any]) -> _Builtin:
    @functools.wraps(real)
    def call(*arguments: Any) -> Any:
        caller = sys._getframe(1).f_globals
        module = caller.get("__name__", "")
        if (in_game_time := _in_game_time.get(module)) is None:
            in_game_time = _in_game_time[module] = _is_script(module, caller.get("__file__") or "")
        return virtual(*arguments) if in_game_time else real(*arguments)

    return _Builtin(call)


def replace_time() -> None:
    virtual: dict[str, Callable[..., Any]] = {"sleep": PACE.sleep}
    for name in ("time", "monotonic", "perf_counter"):
        # From a whole second, so that the readings are rounded alike in every run.
        start = PACE.clock.start if name == "time" else math.ceil(getattr(time, name)())
        virtual[name] = lambda start=start: start + PACE.read() / NANOSECONDS
        virtual[f"{name}_ns"] = lambda start=start: start * NANOSECONDS + PACE.read()
    for name, function in virtual.items():
        setattr(time, name, _by_caller(getattr(time, name), function))
    timeit.default_timer = time.perf_counter
