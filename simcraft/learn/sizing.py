"""How many worlds and how large a minibatch suit a task's observations, and whether they fit in memory."""

import dataclasses
import math
from collections.abc import Mapping
from types import SimpleNamespace
from typing import Any

from simcraft.arrays import memory_of
from simcraft.learn.settings import CUDA_SETTINGS, SETTINGS, DQNSettings, Settings
from simcraft.rows import parts_of
from simcraft.tasks.task import Task
from simcraft_sim.errors import InputError
from simcraft_sim.mission.video import lens_of

CUDA_BYTES = 8 << 30
CPU_INPUT_BYTES = 30 << 20  # the allocator gives larger blocks back, and each is then faulted in again
REPLAY_BYTES = 256 << 20
FEWEST_WORLDS, SMALLEST_MINIBATCH = 16, 128


def input_bytes(task: Task[Any]) -> int:
    """Of one observation, as the numbers that a network computes with."""
    parts = parts_of(task.observation_space)
    numbers = sum(math.prod(part.shape) for part in parts.values())
    if "kind" in task.channels:
        numbers += math.prod(parts["pixels"].shape[:2]) * (len(task.sights) - 1)
    return 4 * numbers


def pictures_at_once(task: Task[Any]) -> int:
    """How many of a task's observations the CPU takes together at full speed."""
    return max(CPU_INPUT_BYTES // input_bytes(task), 1)


def default_settings(task: Task[Any], device: str, algo: str = "ppo") -> dict[str, Any]:
    """The task's own for learning in the simulator, with batches that suit the device and the observations."""
    settings = dataclasses.asdict(SETTINGS[algo]())
    shared = task.learner_settings.keys() if algo == "ppo" else settings.keys() & {"discount", "reward_scale"}
    settings |= {name: task.learner_settings[name] for name in shared & task.learner_settings.keys()}
    on_cuda = device.startswith("cuda") and algo == "ppo"
    if on_cuda:
        settings |= CUDA_SETTINGS
    settings["worlds"] = task.capacity.at_most(settings["worlds"], lens_of(task.mission).size)

    def is_too_large() -> bool:
        if on_cuda:
            return bytes_needed(task, settings) > CUDA_BYTES
        most = max(pictures_at_once(task), SMALLEST_MINIBATCH)
        return bool(task.channels) and max(settings["worlds"], settings.get("minibatch", 0)) > most

    while is_too_large() and settings["worlds"] >= 2 * FEWEST_WORLDS:
        settings["worlds"] //= 2
        if size := settings.get("minibatch"):
            settings["minibatch"] = max(size // 2, min(size, SMALLEST_MINIBATCH))
    if algo == "dqn":
        settings["replay"] = min(DQNSettings.replay, REPLAY_BYTES // (2 * _row_bytes(task)))
    if algo == "evolve":
        settings["population"] = max(min(settings["population"], settings["worlds"]), 2)
        settings["worlds"] -= settings["worlds"] % settings["population"]
    return settings


def _row_bytes(task: Task[Any]) -> int:
    return sum(part.low.nbytes for part in parts_of(task.observation_space).values())


def bytes_needed(task: Task[Any], given: Mapping[str, Any]) -> int:
    """Roughly, for the frames, the rollouts, the networks and one pass through them. Worlds have their own limit."""
    settings = SimpleNamespace(**{"window": 1, "memory": 0, "minibatch": 0, "replay": 0, "population": 0, **given})
    row, steps = _row_bytes(task), settings.worlds * settings.horizon * settings.window
    frames = settings.worlds * (lens_of(task.mission).size + 3 * row)
    minibatch = max(settings.minibatch, settings.horizon) if settings.memory else settings.minibatch
    units = settings.width * settings.layers + 8 * settings.memory
    one_pass = max(min(minibatch, steps + settings.replay), settings.worlds) * 2 * (input_bytes(task) + 4 * units)
    weights = settings.width**2 * (settings.layers - 1) + 3 * settings.memory * (settings.width + settings.memory)
    population = settings.population * 4 * (4 * weights + settings.width * input_bytes(task))
    # A checkpoint copies the replay as it is written.
    return int(frames + (steps + 6 * settings.replay) * (row + 64) + one_pass + 16 * weights + population)


def check_room(task: Task[Any], settings: Settings, device: str) -> None:
    task.capacity.check_room(settings.worlds, lens_of(task.mission).size)
    if (needed := bytes_needed(task, vars(settings))) > (there := memory_of(device)):
        sizes = (name for name in ("worlds", "horizon", "minibatch", "replay", "population") if name in vars(settings))
        raise InputError(
            f"learning needs about {needed / 2**30:,.0f} GB, and {device} has {there / 2**30:,.0f} GB; "
            f"lower --{' or --'.join(sizes)}{', or the resolution' if task.channels else ''}"
        )
