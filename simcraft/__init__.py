"""SimCraft: Project Malmo's tasks, simulated fast. Importing it only registers the Gymnasium ids."""

from pathlib import Path
from typing import TYPE_CHECKING

import gymnasium

from simcraft.tasks import CATALOGUE
from simcraft_sim.errors import InputError

if TYPE_CHECKING:
    from simcraft.learn.policy import Policy

__all__ = ["InputError", "load"]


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
