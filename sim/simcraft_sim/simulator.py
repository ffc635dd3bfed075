"""The simulator: a back end that holds a batch of worlds in one device's memory."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from simcraft_sim import engine
from simcraft_sim.backend import Backend, Commands, Senses, Verb
from simcraft_sim.capacity import Capacity
from simcraft_sim.compiled.cpu import Cpu
from simcraft_sim.compiled.hashing import slots_for
from simcraft_sim.compiled.kernels import Device, Kernel, Launch, in_turn
from simcraft_sim.compiled.records import Table
from simcraft_sim.errors import Fault, InputError, WorldFaultError
from simcraft_sim.malmo.handlers import HandlerTable
from simcraft_sim.malmo.state import Agent
from simcraft_sim.mission.approximations import name_approximations
from simcraft_sim.mission.elements import Mission
from simcraft_sim.mission.orders import order_text
from simcraft_sim.mission.video import Lens
from simcraft_sim.profile import TIMINGS, Profile, ends_of
from simcraft_sim.terrain import build_terrain

if TYPE_CHECKING:
    from simcraft_sim.camera.filming import Cameras

MAX_STEP_TICKS = 100_000
BENCHES = 64  # the latest crafting tables and furnaces that an agent remembers having placed


class Simulator(Backend):
    """Worlds that share a mission's terrain, drawing and handlers. Levels are drawn over that.

    A step lasts a number of ticks drawn from `step_ticks`, and can carry up to `commands_a_step` commands.
    With `wait_for_moves`, one that has a discrete command goes on until the move shows. With `head_start`, a
    world runs for that many ticks between its reset and its first senses. `recolour` is how far the video's colours
    may stray in each episode, as a share. A level's `handlers` may choose one of the `variants`, which are missions
    that observe what this one does, in place of it.
    """

    def __init__(
        self,
        mission: Mission,
        count: int = 1,
        *,
        profile: Profile = TIMINGS["malmo"],
        step_ticks: tuple[int, int] = (1, 1),
        wait_for_moves: bool = True,
        commands_a_step: int = 4,
        head_start: int = 0,
        recolour: float = 0.0,
        variants: Sequence[Mission] = (),
        capacity: Capacity = Capacity(),  # noqa: B008 (it is frozen)
        device: Device | None = None,
    ) -> None:
        if not 1 <= step_ticks[0] <= step_ticks[1] <= MAX_STEP_TICKS:
            raise InputError(f"a step must last from 1 to {MAX_STEP_TICKS:,} ticks, shortest first, not {step_ticks}")
        self.device = device = device or Cpu()
        handlers = HandlerTable(mission, profile, step_ticks, head_start)
        others = [HandlerTable(each, profile, step_ticks, head_start, handlers.descriptions) for each in variants]
        rows = others or [handlers]
        settings = Table.stacked([each.table for each in rows])
        capacity.check_room(count, handlers.lens.size)
        lean = not (capacity.entities and capacity.full)
        if any((each.needs_entities and not capacity.entities) or (each.needs_every_rule and lean) for each in rows):
            raise WorldFaultError(0, Fault.PLAIN_WORLD)
        self._chat_rewards = [each.chat_rewards for each in rows]
        if any(self._chat_rewards) and not device.eager:
            raise InputError(
                "<RewardForSendingMatchingChatMessage> is simulated only on the CPU; use that, or remove it"
            )
        settings["discrete_verbs"][:] *= wait_for_moves
        terrain = build_terrain(mission, capacity, head_start)
        worlds = capacity.worlds(count)
        worlds["window"][:] = terrain["window"]
        waiting = commands_a_step * (1 + (ends_of(profile.command_delay)[1] + 1) // step_ticks[0])
        agents = Table(
            Agent,
            count,
            waiting=waiting,
            orders=waiting * any(each.takes_orders for each in rows),
            benches=BENCHES * bool(settings["half_width"].any()),
            tallies=settings.lengths["prices"],
            touched=slots_for(capacity.touched),
            filled=capacity.touched,
            next_payment=settings.lengths["touches"] + settings.lengths["markers"],
            commands_used=settings.lengths["quotas"],
        )

        self.descriptions = tuple(handlers.descriptions)
        self.worlds, self.terrain, self.agents, self.handlers, self.senses = (
            table.to(device)
            for table in (worlds, terrain, agents, settings, handlers.blank_senses(count, capacity.entities))
        )
        self._faults = device.put(np.zeros(count, np.uint8))
        self._commands_a_step, self._head_start = commands_a_step, head_start
        self._late, self._faces = profile.late_stats, capacity.faces
        self._cameras = self._cameras_with(handlers.lens, recolour) if handlers.lens.width else None
        name_approximations(mission)

    def resetter(self, levels: Table, choices: Any, seeds: Any) -> Launch:
        self._check_rows(choices=(choices, np.int32), seeds=(seeds, np.uint64))
        started = self.device.put(np.zeros(len(self.worlds), np.bool_))
        reset = self._bind(engine.reset, levels.records, choices, seeds, started)
        if self._head_start:
            wait = self._bind(engine.step, Table(Commands, len(self.worlds)).to(self.device).records, started)
            reset = in_turn(reset, wait)
        return self._filmed(reset, started)

    def stepper(self, commands: Table, chosen: Any) -> Launch:
        if commands.lengths["lines"] > self._commands_a_step:
            raise InputError(f"a step can carry {self._commands_a_step} commands; raise commands_a_step")
        self._check_rows(commands=(commands.records, Commands.dtype), chosen=(chosen, np.bool_))
        step = self._filmed(self._bind(engine.step, commands.records, chosen), chosen)
        return in_turn(self._chat_pricer(commands), step) if any(self._chat_rewards) else step

    def photographer(self, lens: Lens) -> "Callable[[], Table]":
        """Gives senses that hold only a frame of each world as it is, whatever the mission's own producers."""
        count, device = len(self.worlds), self.device
        senses, all_worlds = Table(Senses, count, **lens.lengths).to(device), device.put(np.ones(count, np.bool_))
        shoot = self._cameras_with(lens).shooter(self.worlds, self.terrain, self.agents, senses, all_worlds)

        def photograph() -> Table:
            shoot(0, count)
            return senses.copy_to_host()

        return photograph

    def state(self) -> list[Any]:
        scenes = [self._cameras.scenes.memory] if self._cameras else []
        return [self.worlds.memory, self.agents.memory, self.senses.memory, *scenes]

    def check(self) -> None:
        faults = self.device.get(self._faults).copy()
        if faults.any():
            self.device.write(self._faults, np.zeros_like(faults))
            world = int(np.flatnonzero(faults)[0])
            raise WorldFaultError(world, Fault(faults[world]))

    def close(self) -> None:
        pass

    def _check_rows(self, **arrays: tuple[Any, Any]) -> None:
        for name, (array, dtype) in arrays.items():
            if getattr(array, "shape", None) != (len(self.worlds),) or array.dtype != dtype:
                kind = "a table" if dtype is Commands.dtype else f"an array of {np.dtype(dtype)}"
                raise InputError(f"{name} must be {kind}, with one row for each of the {len(self.worlds)} worlds")

    def _chat_pricer(self, commands: Table) -> Launch:
        """No kernel can match a regular expression, so the host notes what each line of chat would be paid."""
        lines, orders, variants = commands["lines"], commands["orders"], self.agents["handlers"]

        def price(start: int, stop: int) -> bool:
            chats = (lines["verb"][start:stop] == Verb.CHAT) & (lines["value"][start:stop] >= 1)
            for world, line in (np.argwhere(chats) + np.array([start, 0])).tolist():
                order = orders[world, int(lines["value"][world, line]) - 1]
                text, prices = order_text(order), self._chat_rewards[variants[world]]
                order["reward"] = sum(reward for pattern, reward in prices if pattern.fullmatch(text))
            return False

        return price

    def _cameras_with(self, lens: Lens, recolour: float = 0.0) -> "Cameras":
        from simcraft_sim.camera.filming import Cameras

        return Cameras(self.device, lens, self.worlds, self.terrain, self._faces, late=self._late, recolour=recolour)

    def _filmed(self, launch: Launch, chosen: Any) -> Launch:
        if not self._cameras:
            return launch
        return in_turn(launch, self._cameras.shooter(self.worlds, self.terrain, self.agents, self.senses, chosen))

    def _bind(self, kernel: Kernel, *arrays: Any) -> Launch:
        tables = (self.worlds, self.terrain, self.agents, self.handlers, self.senses)
        return self.device.bind(kernel, *(table.records for table in tables), self._faults, *arrays)
