"""How many worlds and how large a minibatch suit a task's observations, and whether they fit in memory."""

import dataclasses
import math
from typing import Any

from simcraft.arrays import memory_of
from simcraft.learn.settings import CUDA_SETTINGS, PPOSettings
from simcraft.rows import parts_of
from simcraft.tasks.task import Task
from simcraft_sim.errors import InputError
from simcraft_sim.mission.video import lens_of

CUDA_BYTES = 8 << 30
CPU_INPUT_BYTES = 30 << 20  # the allocator gives larger blocks back, and each is then faulted in again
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


def default_settings(task: Task[Any], device: str) -> dict[str, Any]:
    """The task's own for learning in the simulator, with batches that suit the device and the observations."""
    settings = PPOSettings(**task.learner_settings)
    on_cuda = device.startswith("cuda")
    if on_cuda:
        worlds = task.capacity.at_most(CUDA_SETTINGS["worlds"], lens_of(task.mission).size)
        settings = dataclasses.replace(settings, worlds=worlds, minibatch=CUDA_SETTINGS["minibatch"])

    def is_too_large() -> bool:
        if on_cuda:
            return bytes_needed(task, settings) > CUDA_BYTES
        most = max(pictures_at_once(task), SMALLEST_MINIBATCH)
        return bool(task.channels) and max(settings.worlds, settings.minibatch) > most

    while is_too_large() and settings.worlds >= 2 * FEWEST_WORLDS:
        minibatch = max(settings.minibatch // 2, min(settings.minibatch, SMALLEST_MINIBATCH))
        settings = dataclasses.replace(settings, worlds=settings.worlds // 2, minibatch=minibatch)
    return dataclasses.asdict(settings)


def bytes_needed(task: Task[Any], settings: PPOSettings) -> int:
    """Roughly, for the frames, the rollouts, the network and one pass through it. Worlds have their own limit."""
    row = sum(part.low.nbytes for part in parts_of(task.observation_space).values())
    steps = settings.worlds * settings.horizon * settings.window
    frames = settings.worlds * (lens_of(task.mission).size + 3 * row)
    minibatch = max(settings.minibatch, settings.horizon) if settings.memory else settings.minibatch
    units = settings.width * settings.layers + 8 * settings.memory
    one_pass = max(min(minibatch, steps), settings.worlds) * 2 * (input_bytes(task) + 4 * units)
    weights = settings.width**2 * (settings.layers - 1) + 3 * settings.memory * (settings.width + settings.memory)
    return frames + steps * (row + 64) + one_pass + 16 * weights


def check_room(task: Task[Any], settings: PPOSettings, device: str) -> None:
    task.capacity.check_room(settings.worlds, lens_of(task.mission).size)
    if (needed := bytes_needed(task, settings)) > (there := memory_of(device)):
        raise InputError(
            f"learning needs about {needed / 2**30:,.0f} GB, and {device} has {there / 2**30:,.0f} GB; "
            f"lower --worlds, --horizon or --minibatch{', or the resolution' if task.channels else ''}"
        )
