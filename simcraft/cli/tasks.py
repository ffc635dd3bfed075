"""List the tasks, with their presets and options."""

import dataclasses
from argparse import ArgumentParser, Namespace
from typing import Any

from simcraft.cli.console import output, print_table
from simcraft.cli.flags import stored_name
from simcraft.tasks import NAMED, task_class


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("task", nargs="?", help="only this task, or the one in this Python file")


def run(given: Namespace) -> dict[str, Any]:
    return {"tasks": [_describe(name) for name in ([stored_name(given.task)] if given.task else NAMED)]}


def _describe(name: str) -> dict[str, Any]:
    task = task_class(name)
    fields = dataclasses.fields(task.options_class)
    return {
        "name": name,
        "id": NAMED[name].gym_id if name in NAMED else None,
        "summary": task.__doc__,
        "agents": ["random", *task.planners],
        "presets": dict(task.presets),
        "options": {field.name: {"default": field.default, "help": field.metadata["help"]} for field in fields},
    }


def show(result: dict[str, Any]) -> None:
    for task in result["tasks"]:
        output.print(f"{task['name']} ({task['id'] or 'your own'}): {task['summary']}", style="bold")
        output.print(f"Agents: {', '.join(task['agents'])}")
        presets = {
            name: " ".join(f"{key}={value}" for key, value in set_.items()) for name, set_ in task["presets"].items()
        }
        print_table(["preset", "options"], ([name, options or "the defaults"] for name, options in presets.items()))
        rows = ([name, str(about["default"]), about["help"]] for name, about in task["options"].items())
        print_table(["option", "default", "meaning"], rows)
