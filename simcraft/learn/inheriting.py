"""A new run's first weights, from another run. Inputs and actions are matched by what they mean."""

import itertools
import math
from collections.abc import Hashable, Sequence
from typing import Any

import torch
from torch import Tensor

from simcraft.learn.network import Network
from simcraft.learn.runs import Run, RunFolder
from simcraft.learn.softening import soften
from simcraft.tasks.task import Task
from simcraft_sim.errors import InputError

# Logits differ by several units, and the worths of actions by hundredths of a reward.
LOGITS_A_WORTH = 100
FIRST_EXPLORATION = 0.1


def network_settings(parent: RunFolder) -> dict[str, Any]:
    """Those that give its layers again. `auto` might choose another encoder for another task."""
    run, network = parent.read(), parent.policy().network
    settings = {"width": run.settings.width, "layers": run.settings.layers, "encoder": run.settings.encoder}
    if settings["encoder"] == "auto":
        settings["encoder"] = "conv" if network.encoder and network.encoder.convolutions else "dense"
    if not (network.encoder or run.make_task().state_grid):
        del settings["encoder"]
    return settings | ({"memory": network.memory} if network.memory else {})


@torch.no_grad()
def inherited(parent: RunFolder, plan: Run) -> Network:
    """An input that is new has no effect at first, and an action that is new has fresh weights."""
    stored, theirs, ours = parent.read(), parent.policy().network, plan.make_network()
    old, new = stored.make_task(), plan.make_task()
    old_state, new_state = _state_labels(old, new)
    if (old.channels, old.options.resolution) != (new.channels, new.options.resolution) or not (
        new.channels or set(old_state) & set(new_state)
    ):
        raise InputError(
            f"{parent.path} shares no observation with this task: it has {old.observation_space!s:.80}, "
            f"and this has {new.observation_space!s:.80}"
        )
    given, weights = theirs.state_dict(), ours.state_dict()
    given["hidden.0.weight"] = given["hidden.0.weight"] * theirs.scale
    rows = _action_labels(old), _action_labels(new)
    columns = _input_labels(theirs, old_state), _input_labels(ours, new_state)
    for name in weights.keys() & given.keys() - {"scale"}:
        if name.startswith("head") or name == "log_std":
            _copy_matching(given[name], weights[name], *(each[: -1 if name == "log_std" else None] for each in rows))
        elif name == "hidden.0.weight":
            _copy_matching(given[name].T, weights[name].zero_().T, *columns)
            weights[name] /= ours.scale
        elif name == "encoder.convolutions.0.weight" and theirs.encoder and ours.encoder and new.channels:
            planes = theirs.encoder.planes.names, ours.encoder.planes.names
            _copy_matching(given[name].transpose(0, 1), weights[name].zero_().transpose(0, 1), *planes)
        else:
            weights[name].copy_(given[name])
    hand_over(ours, new, stored.algo, plan.algo)
    return ours


@torch.no_grad()
def hand_over(network: Network, task: Task[Any], old: str | None, new: str) -> None:
    """Scale the actions' outputs for another learner, which changes no choice. `old` is None after imitation."""
    if network.log_std is not None:
        if old is None:  # a control that was never shown to move has been left no spread to explore with
            soften(network, task, FIRST_EXPLORATION)
    elif new not in (old or "ppo", "evolve"):
        for part in (network.head.weight, network.head.bias):
            part[:-1] *= LOGITS_A_WORTH if new == "ppo" else 1 / LOGITS_A_WORTH
        if new == "ppo":
            soften(network, task, FIRST_EXPLORATION)


def _state_labels(old: Task[Any], new: Task[Any]) -> tuple[Sequence[Hashable], ...]:
    if old.state_space == new.state_space:
        return (range(new.state_space.shape[0]),) * 2
    return tuple(
        [(task.name, label) for label in task.state_labels] or [object() for _ in task.state_space.low]
        for task in (old, new)
    )


def _input_labels(network: Network, state: Sequence[Hashable]) -> list[Hashable]:
    seen: list[Hashable] = []
    if (encoder := network.encoder) and (encoder.convolutions or not encoder.planes.names):
        seen += (f"feature {number}" for number in range(encoder.outputs))
    elif encoder:
        seen += itertools.product(range(math.prod(encoder.planes.shape[:2])), encoder.planes.names)
    return [*seen, *state][: len(network.scale)]


def _action_labels(task: Task[Any]) -> list[Hashable]:
    """A control that an action leaves at 0 is as good as one that the task lacks."""
    if task.continuous:
        return [*(line.split()[0] for line in task.actions[0].splitlines()), None]
    return [*(frozenset(line for line in row.splitlines() if not line.endswith(" 0")) for row in task.actions), None]


def _copy_matching(source: Tensor, target: Tensor, old: Sequence[Hashable], new: Sequence[Hashable]) -> None:
    if old == new:
        target.copy_(source)
        return
    rows = {label: row for row, label in enumerate(old)}
    shared = [row for row, label in enumerate(new) if label in rows]
    target[shared] = source[[rows[new[row]] for row in shared]]
