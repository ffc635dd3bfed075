"""What happens in a process before the script's first line."""

import atexit
import importlib
import logging
import os
import random
import sys
from importlib.machinery import ModuleSpec
from types import ModuleType

import numpy as np

from simcraft.scripts import ending, timekeeping
from simcraft.scripts.settings import FIRST, settings

OURS = "simcraft.scripts.malmo"
LACKING = {
    "malmo": OURS,
    "malmo.minecraftbootstrap": f"{OURS}.minecraftbootstrap",
    **dict.fromkeys(("malmoutils", "malmo.malmoutils"), f"{OURS}.malmoutils"),
}


class _Alias:
    """Finds one of our modules under Malmo's name for it, and loads that."""

    def __init__(self, first: bool) -> None:
        self._first = first

    def _ours(self, name: str) -> str | None:
        if not self._first:
            return LACKING.get(name)
        is_client = name.rpartition(".")[2] == "MalmoPython" and not name.startswith(OURS)
        return f"{OURS}.MalmoPython" if is_client else None

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        if not (ours := self._ours(name)):
            return None
        return ModuleSpec(name, self, loader_state=ours, is_package=ours == OURS)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        if module.__spec__ and (ours := module.__spec__.loader_state) != OURS:  # the package stays empty
            sys.modules[module.__name__] = importlib.import_module(ours)


def start() -> None:
    # The client is always ours. The other modules are ours where the script has none.
    sys.meta_path[:] = _Alias(first=True), *sys.meta_path, _Alias(first=False)
    notes = logging.getLogger("simcraft")
    notes.handlers, notes.propagate, notes.level = [logging.StreamHandler()], False, logging.WARNING
    logging.getLogger("numba").setLevel(logging.WARNING)  # or a script's logging would show all that it compiles
    atexit.register(ending.insist)
    if not settings().games:
        timekeeping.replace_time()
    if os.environ.pop(FIRST, None):
        _start_the_first_process()


def _start_the_first_process() -> None:
    """Workers that took the same seed would all play the same episodes."""
    if (seed := settings().seed) is not None:
        random.seed(seed)
        np.random.seed(seed)  # noqa: NPY002 (it is the one that scripts draw from)
    if gif := settings().gif:
        from simcraft.scripts.gif import save_gif

        atexit.register(save_gif, gif)
