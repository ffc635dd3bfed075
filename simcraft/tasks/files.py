"""A user's own task, from a Python file. A run names such a file, but only its user can let it be run."""

import functools
import hashlib
import importlib.util
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import platformdirs

from simcraft_sim.errors import InputError

if TYPE_CHECKING:
    from simcraft.tasks.task import Task


def _digest(path: Path) -> str:
    return hashlib.sha256(bytes(path.resolve())).hexdigest()[:32]


def _mark_of(path: Path) -> Path:
    return platformdirs.user_state_path("simcraft") / "task-files" / _digest(path)


def trust(path: Path) -> None:
    """From now on, runs may name this file as their task."""
    _mark_of(path).parent.mkdir(parents=True, exist_ok=True)
    _mark_of(path).write_bytes(bytes(path.resolve()))


def check_trusted(path: Path, run: Path) -> None:
    if not _mark_of(path).exists():
        raise InputError(
            f"{run} needs the task in {path}, and loading a run starts no code that you have not named; "
            "if you trust that file, give it to `simcraft tasks` once"
        )


@functools.cache
def task_in(path: Path) -> "type[Task[Any]]":
    """The file's one subclass of `Task`, or else a pool of missions from its function `xml`."""
    from simcraft.tasks.mission.task import MissionTask
    from simcraft.tasks.task import Task

    if not path.is_file():
        raise InputError(f"there is no file {path}")
    spec: Any = importlib.util.spec_from_file_location(f"simcraft_task_{_digest(path)}", path)
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    sys.path.append(str(path.parent))  # so that it finds the modules beside it
    spec.loader.exec_module(module)
    own = {each for each in vars(module).values() if isinstance(each, type) and each.__module__ == spec.name}
    tasks = [each for each in own if issubclass(each, Task) and not own.intersection(each.__subclasses__())]
    if not tasks and callable(xml := getattr(module, "xml", None)):
        tasks = [type(path.stem, (MissionTask,), {"xml": staticmethod(xml), "__doc__": module.__doc__})]
    if len(tasks) != 1:
        raise InputError(f"{path} must define one subclass of Task, not {len(tasks)}, or else a function xml(seed)")
    return tasks[0]
