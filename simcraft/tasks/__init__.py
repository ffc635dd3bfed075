"""Finding a task by its name. Nothing of a task is imported until it is asked for."""

import pkgutil
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import gymnasium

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
"""The built-in tasks."""

MISSION = "mission"
NAMED = CATALOGUE | {MISSION: Entry("simcraft/Mission-v0", "simcraft.tasks.mission.task:MissionTask")}


def register(gym_id: str, task: "str | type[Task[Any]]") -> None:
    """Give a task a Gymnasium id, for `make` and `make_vec`."""
    gymnasium.register(
        gym_id,
        entry_point="simcraft.envs:Env",
        vector_entry_point="simcraft.envs:VectorEnv",
        kwargs={"task": task},
        # The environment checks its own use, and a wrapper would cost a tenth of a step.
        order_enforce=False,
        disable_env_checker=True,
    )


def is_mission_file(name: object) -> bool:
    return str(name).lower().endswith(".xml")


def is_task_file(name: object) -> bool:
    return str(name).lower().endswith(".py")


def task_class(name: "str | PathLike[str] | type[Task[Any]]") -> "type[Task[Any]]":
    """From a task's name, its Gymnasium id, or the path of a mission or of a Python file."""
    if isinstance(name, type):
        return name
    name = str(name)
    if is_task_file(name):
        from simcraft.tasks.files import task_in

        return task_in(Path(name).resolve())
    if name in gymnasium.registry and "task" in gymnasium.registry[name].kwargs:
        return task_class(gymnasium.registry[name].kwargs["task"])
    if not (entry := NAMED.get(MISSION if is_mission_file(name) else name)):
        raise InputError(f"there is no task {name!r}; give a .xml or .py file, or one of {', '.join(CATALOGUE)}")
    found: type[Task[Any]] = pkgutil.resolve_name(entry.path)
    return found


def make_task(name: "str | type[Task[Any]]", /, preset: str | None = None, **options: Any) -> "Task[Any]":
    """A task with its default options, under those of the preset, under the ones given."""
    from simcraft.checked import checked

    task = task_class(name)
    if preset is not None and preset not in task.presets:
        raise InputError(f"{task.name} has no preset {preset!r}; choose from {', '.join(task.presets) or 'none'}")
    given = {**({"xml": name} if is_mission_file(name) else {}), **task.presets.get(preset or "", {}), **options}
    made = task(checked(task.options_class, task.completed(given), f"{task.name} option"))
    for part in ("mission", "actions", "state_space", "observe", "score"):
        if not hasattr(made, part):
            raise InputError(f"the task {task.name} has no `{part}`, which every task must set")
    if made.options.observation == "pixels" and not made.channels:
        raise InputError(f"the task {task.name} has no pixels; end its __init__ with self.add_camera()")
    return made
