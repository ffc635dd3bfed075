"""Flags that several commands share."""

import dataclasses
from argparse import ArgumentParser, Namespace
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from simcraft.games import Malmo, as_malmo
from simcraft.tasks import CATALOGUE, MISSION, NAMED, is_mission_file, is_task_file, make_task, task_class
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
    parser.add_argument("--profile", metavar="FILE", help="simulate the lag and constants that `calibrate` wrote there")


def add_fields(group: Any, settings: Any, defaults: Mapping[str, Any]) -> None:
    """A flag for each option of a dataclass."""
    for field in filter(lambda field: field.metadata, dataclasses.fields(settings)):
        default = defaults.get(field.name, field.default)
        about = field.metadata["help"] + ("" if default is None else f" (default: {default})")
        group.add_argument(flag_of(field.name), metavar="X", help=about)


def given_fields(given: Namespace, settings: Any) -> dict[str, Any]:
    values = {field.name: getattr(given, field.name) for field in dataclasses.fields(settings) if field.metadata}
    return {name: value for name, value in values.items() if value is not None}


def flag_of(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def add_malmo(parser: ArgumentParser, required: bool) -> None:
    group = parser.add_argument_group("the game")
    about = (
        "Malmo's clients: HOST:PORT or HOST:FIRST-LAST; or stand-in[:COUNT], which needs no game and runs at full speed"
    )
    group.add_argument("--malmo", nargs="+", action="extend", required=required, metavar="HOST:PORT", help=about)
    add_fields(group, Malmo, {})


def malmo_of(given: Namespace) -> Malmo | None:
    settings = given_fields(given, Malmo)
    if settings and not given.malmo:
        raise InputError(f"{flag_of(next(iter(settings)))} is for a game; add --malmo")
    return as_malmo(Malmo(given.malmo, **settings)) if given.malmo else None


def malmo_words(given: Namespace) -> list[str]:
    """The game's flags, as they were given."""
    settings = [word for name, value in given_fields(given, Malmo).items() for word in (flag_of(name), value)]
    return ["--malmo", *given.malmo, *settings] if given.malmo else []


def stored_name(name: str) -> str:
    """What a run calls the task. Naming a Python file on the command line lets runs load it from then on."""
    if not is_task_file(name):
        return MISSION if is_mission_file(name) or (name not in NAMED and Path(name).is_dir()) else name
    from simcraft.tasks.files import trust

    task_class(name)
    trust(Path(name))
    return str(Path(name).resolve())


def task_of(name: str, given: Namespace, base: dict[str, Any] | None = None) -> "Task[Any]":
    """The task with the command line's preset and options, over any others."""
    options = {"profile": given.profile} if given.profile else {}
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
    parser.add_argument("--seed", type=int, help="which unseen levels to play (default: 0, or the run's own)")
    add_options(parser)


def player_of(given: Namespace) -> "tuple[Task[Any], Agent]":
    """Also settles `given.seed`."""
    from simcraft.learn.runs import RunFolder

    folder = RunFolder(Path(given.source))
    is_task = given.source in NAMED or is_mission_file(given.source) or is_task_file(given.source)
    if is_task and (given.agent or not folder.description.exists()):
        if not given.agent:
            raise InputError(f"{given.source} is a task: add --agent random or --agent expert, or give a run folder")
        given.seed = given.seed or 0
        return task_of(given.source, given), given.agent
    if not folder.path.exists():
        raise InputError(f"{given.source} is neither a run folder nor a task; the tasks are {', '.join(CATALOGUE)}")
    run = folder.read()
    task = task_of(run.task, given, run.options)
    given.seed = run.evaluation_seed if given.seed is None else given.seed
    if not given.agent and task.channels != (trained := run.make_task().channels):
        raise InputError(
            f"{folder.path} learnt from {', '.join(trained) or 'state'}, and cannot play from "
            f"{', '.join(task.channels) or 'state'}; leave out -o observation and -o camera"
        )
    return task, given.agent or folder.policy()
