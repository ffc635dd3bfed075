"""A task played in many worlds at once. Environments, learners and viewers are all built on this."""

import functools
import math
import secrets
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from gymnasium.vector import AutoresetMode
from numpy.typing import NDArray

from simcraft import kernels
from simcraft.kernels import EVALUATION_SEEDS, Episode, Schedule
from simcraft.rows import parts_of
from simcraft.tasks.camera import observe_pixels, pixel_format, set_aside
from simcraft.tasks.compiling import compiling
from simcraft.tasks.task import Illustrated, Task
from simcraft_sim.backend import Backend, Commands, command_table
from simcraft_sim.capacity import Capacity
from simcraft_sim.compiled.cpu import Cpu
from simcraft_sim.compiled.kernels import Device, Kernel, Launch, in_turn
from simcraft_sim.compiled.records import Table
from simcraft_sim.errors import InputError, WorldFaultError
from simcraft_sim.mission.video import lens_of
from simcraft_sim.simulator import Simulator

if TYPE_CHECKING:
    from simcraft.overhead import Overhead

MAX_WORLDS = 1 << 22


class Batch:
    """Write `actions` and call `step`; the other arrays then hold the result. All are on the device, and reused.

    With `levels`, episodes play those in place of the task's own, chosen by the seed's remainder. The back end is
    a simulator unless another is given. A simulator gets long levels a part at a time, unless `whole_levels`
    or a camera could see further. An observation is one row, whatever its space.
    """

    def __init__(
        self,
        task: Task[Any],
        count: int,
        *,
        autoreset: AutoresetMode = AutoresetMode.DISABLED,
        device: Device | None = None,
        levels: Table | None = None,
        backend: Backend | None = None,
        whole_levels: bool = False,
    ) -> None:
        if not (isinstance(count, int | np.integer) and 1 <= count <= MAX_WORLDS):
            raise InputError(f"the number of worlds must be from 1 to {MAX_WORLDS:,}, not {count!r}")
        self.task, self.count = task, int(count)
        self.device = device = device or Cpu()
        self.started = False
        table = command_table(task.actions)
        capacity = task.capacity if levels is None else Capacity.for_levels(levels, task.capacity)
        held_out, levels = 0 if levels else task.held_out, levels or task.pool
        width = sum(math.prod(part.shape) for part in parts_of(task.observation_space).values())
        self._frame_size = lens_of(task.mission).size and lens_of(task.mission).size + width
        capacity.check_room(count, 0 if task.channels else width * np.dtype(task.state_space.dtype).itemsize)
        extend = None if whole_levels or levels or backend or task.channels else task.extend
        self.backend = backend = backend or Simulator(
            task.mission,
            count,
            profile=task.profile,
            step_ticks=task.step_ticks,
            commands_a_step=table.lengths["lines"],
            head_start=task.head_start,
            recolour=task.options.recolour,
            variants=task.variants,
            capacity=capacity,
            device=device,
        )

        def zeros(dtype: Any, *shape: int) -> Any:
            return device.put(np.zeros((count, *shape), dtype))

        dtype, same_step = np.uint8 if task.channels else task.state_space.dtype, autoreset is AutoresetMode.SAME_STEP
        self.actions, self.rewards = zeros(np.float64, *task.action_space.shape or ()), zeros(np.float32)
        self.observations, self.final_observations = zeros(dtype, width), zeros(dtype, width if same_step else 0)
        views = self.observations, self.final_observations
        if task.channels:
            views = zeros(task.state_space.dtype, *task.state_space.shape), zeros(task.state_space.dtype, 0)
        self.commands = commands = Table(Commands, count, **table.lengths).to(device)
        self.terminated, self.truncated, self.success = zeros(bool), zeros(bool), zeros(bool)
        self.memories, self.episodes = task.memories(count).to(device), Table(Episode, count).to(device)
        self.levels = (levels or task.blank_levels(count, whole=not extend)).to(device)
        self.seeds, self.restarts = zeros(np.uint64), zeros(bool)

        schedule = Table.of(
            Schedule,
            same_step=same_step,
            next_step=autoreset is AutoresetMode.NEXT_STEP,
            fixed_levels=task.options.levels,
            given_levels=len(levels or ()),
            held_out=held_out,
        )
        chosen, choices = zeros(bool), zeros(np.int32)
        self._choices = choices
        episodes, schedules, senses = self.episodes.records, schedule.to(device).records, backend.senses.records
        own = task.settings.to(device).records, self.memories.records
        progress = episodes, self.restarts
        results = views[0], self.rewards, self.terminated, self.truncated, self.success
        judge, deal = kernels.judging(task.observe, task.score), kernels.dealing(task.generate)
        begin = kernels.beginning(task.observe)
        act = kernels.act_continuously if task.continuous else kernels.act
        self._act = device.bind(act, episodes, self.actions, table.to(device).records, commands.records, chosen)
        self._play = backend.stepper(commands, chosen)
        self._judge = self._bind(judge, *progress, schedules, *own, senses, chosen, *results, rows=views[0])
        self._deal = self._bind(deal, *progress, schedules, *own, self.levels.records, choices, self.seeds)
        self._reset = backend.resetter(self.levels, choices, self.seeds)
        self._begin = self._bind(begin, *progress, *own, senses, *views)
        if task.channels:
            self._add_pixels(chosen, views[0] if task.state_with_pixels else zeros(np.uint8, 0), same_step)
        parts = episodes, *own, senses, self.levels.records, choices
        self._extend = device.bind(kernels.extending(extend), *parts) if extend else None

    def _bind(self, kernel: Kernel, *arrays: Any, rows: Any = None) -> Launch:
        with compiling(self.task):
            return self.device.bind(kernel, *arrays, rows=rows)

    def _add_pixels(self, chosen: Any, states: Any, same_step: bool) -> None:
        bind = functools.partial(self.device.bind, crewed=True)
        sources = pixel_format(self.task.channels).to(self.device).records, self.backend.senses.records, states
        self._judge = in_turn(self._judge, bind(observe_pixels, self.observations, chosen, *sources))
        if same_step:
            self._begin = in_turn(
                self._begin, bind(set_aside, self.observations, self.final_observations, self.restarts)
            )
        self._begin = in_turn(self._begin, bind(observe_pixels, self.observations, self.restarts, *sources))

    def reset(self, seed: int | Sequence[int | None] | None = None, mask: NDArray[np.bool_] | None = None) -> None:
        """Start new episodes. World i gets `seed + i`; without a seed, it goes on from its last episode's."""
        mask = np.ones(self.count, bool) if mask is None else mask
        if not (self.started or mask.all()):
            raise InputError("the first reset must be of all worlds; leave out reset_mask")
        seeds = self._seeds_from(seed)
        self.check()
        episodes = self.episodes.copy_to_host()
        next_seeds = episodes["next_seed"]
        if not self.started:
            next_seeds[:] = np.arange(self.count, dtype=np.uint64) + np.uint64(secrets.randbits(62))
        for index, given in enumerate(seeds):
            if given is not None and mask[index]:
                next_seeds[index] = given
        self.device.write(self.episodes.memory, episodes.memory)
        self.device.write(self.restarts, mask)
        self.restart()
        self.started = True

    def restart(self) -> None:
        """Start the next episode in each world that is marked in `restarts`, without waiting for the device."""
        if self.device.spread(self._restart, self.count, self._frame_size) and self.device.eager:
            self.check()

    def step(self, afterwards: Callable[[int, int], None] | None = None) -> None:
        """`afterwards` is called with each range of worlds as it is finished, on the thread that stepped it."""
        if not self.started:
            raise InputError("call reset() before the first step()")
        eager = self.device.eager
        if self._act(0, self.count) and eager:
            self.check()

        def advance(start: int, stop: int) -> bool:
            faulted = self._advance(start, stop)
            if afterwards:
                afterwards(start, stop)
            return faulted

        if self.device.spread(advance if afterwards else self._advance, self.count, self._frame_size) and eager:
            self.check()

    def check(self) -> None:
        """Wait for the device, and raise if an action was bad or a world has a fault."""
        episodes = self.episodes.copy_to_host()
        if len(bad := np.flatnonzero(episodes["bad_action"])):
            episodes["bad_action"][:] = False
            self.device.write(self.episodes.memory, episodes.memory)
            if self.task.continuous:
                raise InputError(f"world {bad[0]} was given an action that holds NaN; use numbers from -1 to 1")
            action = f"the action {self.actions[bad[0]]:g}" if self.device.eager else "a bad action"
            raise InputError(
                f"world {bad[0]} was given {action}; use a whole number from 0 to {len(self.task.actions) - 1}"
            )
        try:
            self.backend.check()
        except WorldFaultError as error:
            if self.task.when_full and error.fault.name.endswith("_FULL"):
                error.add_note(self.task.when_full)
            raise

    @property
    def level(self) -> int:
        """The row of `levels` that a batch of one world was last reset to."""
        return int(self._choices[0])

    def snapshot(self) -> list[NDArray[Any]] | None:
        """A copy of all that changes as worlds play, for `restore` in a batch made alike."""
        return [self.device.get(array).copy() for array in self._state()] if self.started else None

    def restore(self, snapshot: list[NDArray[Any]] | None) -> None:
        self.started = snapshot is not None
        if snapshot is not None:
            for array, saved in zip(self._state(), snapshot, strict=True):
                self.device.write(array, saved)

    def _state(self) -> list[Any]:
        own = self.observations, self.terminated, self.truncated, self.success, self.seeds
        return [*own, self.memories.memory, self.episodes.memory, self.levels.memory, *self.backend.state()]

    def planner(self, name: str) -> Callable[[Any], NDArray[Any]]:
        """One of the task's scripted agents. It is called like a policy, but reads the worlds themselves."""
        if name not in self.task.planners:
            raise InputError(
                f"{self.task.name} has no agent {name!r}; choose from {', '.join(['random', *self.task.planners])}"
            )
        if not (self.device.eager and isinstance(self.backend, Simulator)):
            raise InputError(f"the agent {name} reads the world itself, so it runs only in the simulator, on the CPU")
        actions, arguments = np.zeros(self.count, np.int64), command_table(self.task.actions)["lines"]["value"]
        tables = (
            self.episodes,
            self.task.settings,
            self.task.blank_plans(self.count),
            self.backend.worlds,
            self.backend.terrain,
        )
        plan = self.device.bind(
            kernels.planning(self.task.planners[name]), *(table.records for table in tables), actions
        )

        def choose(_: Any) -> NDArray[Any]:
            self.device.spread(plan, self.count)
            return arguments[actions] if self.task.continuous else actions.copy()

        return choose

    def figures(self) -> dict[str, NDArray[np.float64]]:
        """The task's own figures in each world, as they stand."""
        return {name: self.memories[name].astype(np.float64) for name in self.task.figures}

    def render(self, mode: str) -> tuple[Any, ...]:
        if not self.started:
            raise InputError("call reset() before the first render()")
        if not isinstance(self.task, Illustrated):
            return tuple(map(self._overhead.text if mode == "ansi" else self._overhead.picture, range(self.count)))
        draw = self.task.text if mode == "ansi" else self.task.picture
        senses, memories = self.backend.senses.copy_to_host(), self.memories.copy_to_host()
        return tuple(draw(senses[index], memories[index]) for index in range(self.count))

    def map(self) -> tuple[NDArray[np.uint8], tuple[int, int]]:
        """The first world's level from above, and the x and z of its top left corner."""
        return self.task.map(self.backend.senses[0]) if isinstance(self.task, Illustrated) else self._overhead.map(0)

    @functools.cached_property
    def _overhead(self) -> "Overhead":
        from simcraft.overhead import Overhead

        if not isinstance(self.backend, Simulator):
            raise InputError(f"{self.task.name} is drawn from the simulator's world; watch the game in its own window")
        return Overhead(self.backend, self.task.reach)

    def _advance(self, start: int, stop: int) -> bool:
        faulted = self._play(start, stop)
        if self._judge(start, stop):
            faulted |= self._restart(start, stop)
        if self._extend and self._extend(start, stop):
            faulted |= self._reset(start, stop)
        return faulted

    def _restart(self, start: int, stop: int) -> bool:
        self._deal(start, stop)
        faulted = self._reset(start, stop)
        self._begin(start, stop)
        return faulted

    def _seeds_from(self, seed: Any) -> Sequence[int | None]:
        if seed is None:
            return ()
        seeds = range(int(seed), int(seed) + self.count) if isinstance(seed, int | np.integer) else seed
        if not hasattr(seeds, "__len__") or len(seeds) != self.count:
            raise InputError(f"give one whole number as the seed, or a list of {self.count}")
        for value in (seeds[0], seeds[-1]) if isinstance(seeds, range) else seeds:
            if not (value is None or (isinstance(value, int | np.integer) and 0 <= int(value) < 2 * EVALUATION_SEEDS)):
                raise InputError(f"a seed must be a whole number from 0 to 2**64 - 1, not {value!r}")
        return seeds
