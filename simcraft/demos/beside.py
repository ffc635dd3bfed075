"""A dataset's score beside an agent's on the same levels."""

from pathlib import Path
from typing import Any

from simcraft.demos.episodes import scores_of
from simcraft.demos.reading import read_dataset
from simcraft.evaluation import Agent, episodes_on, summary
from simcraft.tasks.task import Task
from simcraft_sim.errors import InputError


def beside(source: str | Path, task: Task[Any], agent: Agent) -> dict[str, Any]:
    dataset = read_dataset(source, task)
    seeds = [each.seed for each in dataset.episodes if each.seed is not None]
    if not dataset.setting:
        cause = "it does not say with which options it was played"
    elif difference := dataset.setting.difference(task):
        cause = f"{difference}; give eval the same options"
    elif len(seeds) < len(dataset.episodes):
        cause = f"{len(dataset.episodes) - len(seeds)} of its episodes have no seed, so their levels are unknown"
    elif dataset.unjudged:
        cause = f"{dataset.unjudged} of its episodes have no known outcome"
    else:
        scores = {
            "scores": summary(scores_of(dataset.episodes, task)),
            "agent": summary(episodes_on(task, agent, seeds)),
        }
        return {"dataset": str(source), "by": dataset.by, "maker": dataset.maker, **scores}
    raise InputError(f"cannot compare with {source}: {cause}")
