"""What episodes were played in, and whether they suit another task."""

import dataclasses
import json
from dataclasses import dataclass
from typing import Any, Self

from gymnasium.spaces import Box, Dict, Space

from simcraft.rows import parts_of
from simcraft.tasks.task import Task


@dataclass(frozen=True)
class Setting:
    """A task in plain values, which can be stored and compared without running its code."""

    task: str
    options: dict[str, Any]
    commands: list[str]
    continuous: bool

    @classmethod
    def of(cls, task: Task[Any]) -> Self:
        options = json.loads(json.dumps(dataclasses.asdict(task.options)))
        return cls(task.name, options, list(task.actions), task.continuous)

    def difference(self, task: Task[Any]) -> str:
        """The first way in which this is not that very task, or nothing."""
        other = self.of(task)
        if self.task != other.task:
            return f"it is of {self.task}, not {other.task}"
        for name in {**self.options, **other.options}:
            if (ours := self.options.get(name)) != (theirs := other.options.get(name)):
                is_short = max(len(str(ours)), len(str(theirs))) < 40
                return f"it has {name}={ours}, not {theirs}" if is_short else f"it has another {name}"
        return self.misfit(task)

    def misfit(self, task: Task[Any]) -> str:
        """Why observations or actions of equal spaces would mean something else in the task, or nothing."""
        if self.task not in (vars(kind).get("name") for kind in type(task).__mro__):
            return f"it is of {self.task}, not {task.name}"
        for name in ("observation", *("camera", "viewpoint") * bool(task.channels)):
            if (ours := self.options.get(name)) != (theirs := getattr(task.options, name)):
                return f"it has {name}={ours}, not {theirs}"
        if self.continuous != task.continuous:
            return f"its actions are {'continuous, not discrete' if self.continuous else 'discrete, not continuous'}"
        if task.continuous:
            ours, theirs = (", ".join("".join(rows[:1]).split()[::2]) for rows in (self.commands, task.actions))
            return f"its actions send {ours}, not {theirs}" if ours != theirs else ""
        for action, (ours, theirs) in enumerate(zip(self.commands, task.actions, strict=False)):
            if ours != theirs:
                return f"its action {action} sends {ours!r}, not {theirs!r}"
        return ""


def space_misfit(observations: Space[Any], actions: Space[Any], task: Task[Any]) -> str:
    if actions != task.action_space:
        return f"its actions are {actions}, not {task.action_space}"
    if observations == task.observation_space:
        return ""
    ours, theirs = map(_in_words, (observations, task.observation_space))
    return f"its observations are {ours}, not {theirs}" if ours != theirs else "its observations have other bounds"


def _in_words(space: Any) -> str:
    parts = parts_of(space) if isinstance(space, Box | Dict) else {}
    return " and ".join(f"{name} {part.shape} of {part.dtype}" for name, part in parts.items()) or str(space)
