"""The built-in tasks. Nothing of a task is imported until it is asked for."""

import pkgutil
from typing import TYPE_CHECKING, Any, NamedTuple

from simcraft_sim.errors import InputError

if TYPE_CHECKING:
    from simcraft.tasks.task import Task


class Entry(NamedTuple):
    gym_id: str
    path: str


CATALOGUE = {
    "fire-maze": Entry("simcraft/FireMaze-v0", "simcraft.tasks.fire_maze.task:FireMaze"),
    "lava-corridor": Entry("simcraft/LavaCorridor-v0", "simcraft.tasks.lava_corridor.task:LavaCorridor"),
    "ghast-tennis": Entry("simcraft/GhastTennis-v0", "simcraft.tasks.ghast_tennis.task:GhastTennis"),
    "wood-harvest": Entry("simcraft/WoodHarvest-v0", "simcraft.tasks.wood_harvest.task:WoodHarvest"),
    "find-the-goal": Entry("simcraft/FindTheGoal-v0", "simcraft.tasks.find_the_goal.task:FindTheGoal"),
    "catch-the-mob": Entry("simcraft/CatchTheMob-v0", "simcraft.tasks.catch_the_mob.task:CatchTheMob"),
}


def task_name(name: str) -> str:
    """The task's name, from that or from its Gymnasium id."""
    return next((task for task, entry in CATALOGUE.items() if entry.gym_id == name), name)


def task_class(name: str) -> "type[Task[Any]]":
    if name not in CATALOGUE:
        raise InputError(f"there is no task {name!r}; choose from {', '.join(CATALOGUE)}")
    found: type[Task[Any]] = pkgutil.resolve_name(CATALOGUE[name].path)
    return found


def make_task(name: str, /, preset: str | None = None, **options: Any) -> "Task[Any]":
    """A task with its default options, under those of the preset, under the ones given."""
    from simcraft.checked import checked

    task = task_class(name)
    if preset is not None and preset not in task.presets:
        raise InputError(f"{name} has no preset {preset!r}; choose from {', '.join(task.presets)}")
    return task(checked(task.options_class, {**task.presets.get(preset or "", {}), **options}, f"{name} option"))
