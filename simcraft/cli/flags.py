"""Flags that several commands share."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from simcraft.tasks import CATALOGUE, make_task, task_class
from simcraft_sim.errors import InputError

if TYPE_CHECKING:
    from simcraft.evaluation import Agent
    from simcraft.tasks.task import Task


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("--preset", help="a named set of the task's options")
    parser.add_argument(
        "-o",
        "--option",
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="see `simcraft tasks`; may be repeated",
    )


def task_of(name: str, given: Namespace, base: dict[str, Any] | None = None) -> "Task[Any]":
    """The task with the command line's preset and options, over any others."""
    options = {}
    for pair in given.option:
        key, equals, value = pair.partition("=")
        if not equals:
            raise InputError(f"-o {pair} has no value; write -o NAME=VALUE")
        options[key.strip().replace("-", "_")] = value.strip()
    if base and given.preset:
        # A preset stands for every option that some preset sets, whatever the run had.
        replaced = {key for preset in task_class(name).presets.values() for key in preset}
        base = {key: value for key, value in base.items() if key not in replaced}
    return make_task(name, **{"preset": given.preset, **(base or {}), **options})


def add_player(parser: ArgumentParser) -> None:
    parser.add_argument("source", metavar="RUN|TASK", help="a run folder, or a task to play with --agent")
    parser.add_argument("--agent", help="random, expert, or another of the task's scripted agents")
    parser.add_argument("--seed", type=int, default=0, help="which unseen levels to play (default: 0)")
    add_options(parser)


def player_of(given: Namespace) -> "tuple[Task[Any], Agent]":
    from simcraft.learn.runs import RunFolder

    folder = RunFolder(Path(given.source))
    if given.source in CATALOGUE and (given.agent or not folder.description.exists()):
        if not given.agent:
            raise InputError(f"{given.source} is a task: add --agent random or --agent expert, or give a run folder")
        return task_of(given.source, given), given.agent
    if not folder.path.exists():
        raise InputError(f"{given.source} is neither a run folder nor a task; the tasks are {', '.join(CATALOGUE)}")
    run = folder.read()
    return task_of(run.task, given, run.options), given.agent or folder.policy()
