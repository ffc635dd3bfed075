"""SimCraft: Project Malmo's tasks, simulated fast. Importing it only registers the Gymnasium ids."""

import importlib
from pathlib import Path
from typing import TYPE_CHECKING, Any

from simcraft.tasks import NAMED, register
from simcraft_sim.errors import InputError, RunError

if TYPE_CHECKING:
    from simcraft.games import Malmo
    from simcraft.learn.policy import Policy
    from simcraft.transfer.measuring import measure_transfer

__all__ = ["InputError", "Malmo", "RunError", "load", "measure_transfer", "register"]
_LOADED_ON_USE = {"Malmo": "simcraft.games", "measure_transfer": "simcraft.transfer.measuring"}


def __getattr__(name: str) -> Any:
    if name not in _LOADED_ON_USE:
        raise AttributeError(f"module 'simcraft' has no attribute {name!r}")
    return getattr(importlib.import_module(_LOADED_ON_USE[name]), name)


def load(run: str | Path, device: str = "cpu") -> "Policy":
    """The trained policy in a run folder: a callable from observations to actions."""
    from simcraft.learn.runs import RunFolder

    return RunFolder(Path(run)).policy(device)


for _name, _entry in NAMED.items():
    register(_entry.gym_id, _name)
