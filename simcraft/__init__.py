"""SimCraft: Project Malmo's tasks, simulated fast. Importing it only registers the Gymnasium ids."""

import importlib
from pathlib import Path
from typing import TYPE_CHECKING, Any

import gymnasium

from simcraft.tasks import CATALOGUE
from simcraft_sim.errors import InputError, RunError

if TYPE_CHECKING:
    from simcraft.games import Malmo
    from simcraft.learn.policy import Policy
    from simcraft.transfer.measuring import measure_transfer

__all__ = ["InputError", "Malmo", "RunError", "load", "measure_transfer"]
_LOADED_ON_USE = {"Malmo": "simcraft.games", "measure_transfer": "simcraft.transfer.measuring"}


def __getattr__(name: str) -> Any:
    if name not in _LOADED_ON_USE:
        raise AttributeError(f"module 'simcraft' has no attribute {name!r}")
    return getattr(importlib.import_module(_LOADED_ON_USE[name]), name)


def load(run: str | Path, device: str = "cpu") -> "Policy":
    """The trained policy in a run folder: a callable from observations to actions."""
    from simcraft.learn.runs import RunFolder

    return RunFolder(Path(run)).policy(device)


for _name, _entry in CATALOGUE.items():
    gymnasium.register(
        _entry.gym_id,
        entry_point="simcraft.envs:Env",
        vector_entry_point="simcraft.envs:VectorEnv",
        kwargs={"task": _name},
        # The environment checks its own use, and a wrapper would cost a tenth of a step.
        order_enforce=False,
        disable_env_checker=True,
    )
