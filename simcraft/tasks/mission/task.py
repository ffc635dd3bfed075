"""A mission's options, and the task that follows from its handlers."""

import copy
import dataclasses
import functools
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, Self

import numpy as np
from gymnasium.spaces import Box
from pydantic import BeforeValidator, Field

from simcraft.checked import checked, option
from simcraft.tasks.mission import actions, senses
from simcraft.tasks.mission.layout import HANDLERS, PARTS, Layout, Part
from simcraft.tasks.mission.pool import Pool, pool_of
from simcraft.tasks.mission.room import bounds_of, capacity_for
from simcraft.tasks.mission.sources import MOST_LEVELS, parsed, texts_from, texts_of
from simcraft.tasks.task import Options, Task, check_ground
from simcraft_sim.capacity import Capacity
from simcraft_sim.compiled.records import Table
from simcraft_sim.errors import InputError, MissionError
from simcraft_sim.malmo.handlers import MS_A_TICK, HandlerTable
from simcraft_sim.mission import elements as xml
from simcraft_sim.mission.approximations import cannot_use
from simcraft_sim.mission.decorators import is_unseeded
from simcraft_sim.mission.elements import Mission
from simcraft_sim.mission.orders import FILL
from simcraft_sim.mission.orders.words import warn_once
from simcraft_sim.mission.video import lens_of, producers_of

HELD_OUT = 64
STEERING_TICKS = 4
SETTING_UP = 5  # ticks, in which a game carries out the set-up
NEAREST_REACH, FURTHEST_REACH = 8, 24


def _words(given: Any) -> Any:
    return [word.strip() for word in given.split(";")] if isinstance(given, str) else given


Words = Annotated[tuple[str, ...], BeforeValidator(_words)]
Levels = Annotated[int, Field(ge=0, le=MOST_LEVELS // 2)]


@dataclass(frozen=True)
class MissionOptions(Options):
    xml: tuple[str, ...] = option((), "a mission's file or text, a list of them, or a function from a seed to one")
    pool: Annotated[Levels, Field(ge=1)] = option(256, "levels to draw, from a function or an unseeded decorator")
    held_out: Levels = option(0, f"further levels, kept for evaluation; {HELD_OUT} if levels are drawn")
    set_up: Words = option((), "chat commands to send as each episode starts, separated by semicolons")
    actions: Words = option((), "the command of each action, likewise (default: those that the handlers take)")
    continuous: bool = option(False, "an action is the arguments of the continuous commands, all sent at once")
    ticks: Annotated[int, Field(ge=0, le=1000)] = option(0, "a step's length; 0 is 1, or 4 with continuous commands")
    max_steps: Annotated[int, Field(ge=1, lt=2**31)] = option(10_000, "an episode is cut short after this many")
    parts: Annotated[tuple[Part, ...], BeforeValidator(_words)] = option(PARTS, "which the observation may hold")
    nearest: Annotated[int, Field(ge=1, le=256)] = option(8, "how many of the nearby entities are observed")
    success: Words = option((), "the quit descriptions that are successes (default: go by the reward)")
    capacity: Annotated[int, Field(ge=1, le=256)] = option(1, "multiplies the room that each world has to change")


class MissionTask(Task[MissionOptions]):
    """Play a Malmo mission, or a pool of them."""

    name = "mission"
    options_class = MissionOptions
    memory_record = senses.Memory
    when_full = "for a mission, that is the option capacity, such as capacity=4"
    observe = staticmethod(senses.observe)
    score = staticmethod(senses.score)
    xml: ClassVar[Callable[[int], Any] | None] = None
    """What a subclass plays, unless it is given another."""

    @classmethod
    def completed(cls, options: dict[str, Any]) -> dict[str, Any]:
        if (source := options.get("xml", cls.xml)) is None:
            raise InputError("a mission needs xml=, a file's path; on the command line, give that as the task")
        is_drawn = callable(source)
        texts = [] if is_drawn else texts_of(source)
        is_drawn = is_drawn or any(is_unseeded(parsed(text)) for text in texts)
        options = {"held_out": HELD_OUT * is_drawn, **options, "xml": texts}
        if not texts:
            sizes = checked(cls.options_class, options, f"{cls.name} option")
            texts = options["xml"] = texts_from(source, sizes.pool + sizes.held_out)
        return (_camera_of(parsed(texts[0])) if options.get("observation") == "pixels" else {}) | options

    def __init__(self, options: MissionOptions) -> None:
        super().__init__(options)
        pool = pool_of(options.xml, options.pool, options.held_out, options.set_up)
        # The bridge clears the last level away by drawing over it, which misses a mob that has left and what chat did.
        strays = bool(pool.summoned or (pool.orders["what"] == FILL).any()) or any(
            "/" in each for each in options.actions
        )
        self.variants = tuple(_trimmed(variant, options, strays) for variant in pool.variants)
        self.head_start = SETTING_UP * bool(pool.orders["spoken"].any())
        self.mission, self.pool, self.held_out = self.variants[0], pool.levels, pool.held_out
        descriptions: dict[str, int] = {}
        first, *others = (HandlerTable(variant, descriptions=descriptions) for variant in self.variants)
        _check_alike(pool, [first, *others])

        actions.check_actions(options.actions, first)
        self.actions = actions.unnamed(options.actions, self.mission.name) or self._usual_actions(pool, first)
        self.continuous = options.continuous
        if self.continuous:
            self.actions = ["\n".join(self.actions)]
        ticks = options.ticks or (STEERING_TICKS if actions.CONTINUOUS in actions.takers(first).values() else 1)
        self.step_ticks, self.frame_ms = (ticks, ticks), max(ticks, 3) * MS_A_TICK
        self._drawn, self._handlers = pool, first

        self.layout = layout = Layout(pool, first, options.parts, options.nearest)
        if not layout.width:
            raise InputError(f"the mission has no handler for {' or '.join(options.parts)}; add stats to parts")
        self.state_space = Box(-1, 1, (layout.width,), np.float32)
        self.sights = layout.sights()
        longest = min(max(int(each.table["time_limit"][0]) for each in (first, *others)), options.max_steps * ticks)
        own = {"max_steps": options.max_steps, "time_scale": 1 / longest, "goals": _goals(options, descriptions)}
        # A late command's cost may fall in the next step.
        own["least_reward"] = (
            2 * min(float(first.table["command_reward"][0]), 0) * max(len(each.splitlines()) for each in self.actions)
        )
        self.settings = Table.of(senses.Settings, **layout.settings(), **own)
        low, high = bounds_of(pool)
        self.reach = int(np.clip(max((high - low)[::2]) * 2 // 3, NEAREST_REACH, FURTHEST_REACH))

        self.training_seconds = 10
        self.learner_settings = {
            **{"worlds": 512, "horizon": 32, "minibatch": 2048, "width": 128 if layout.width > 64 else 64},
            **{"discount": 0.97, "gae_lambda": 0.9, "learning_rate": 4e-3},
            **{"entropy_weight": 0.0, "barrier_weight": 0.2, "novelty_weight": 0.05},
            "reward_scale": 1 / (max(map(abs, _rewards(self.mission.handlers)), default=0) or 1),
        }
        self.add_camera()

    def _usual_actions(self, pool: Pool, handlers: HandlerTable) -> list[str]:
        taken = actions.takers(handlers)
        if taken.get("use") == actions.CONTINUOUS and pool.unusable:
            del taken["use"]
            for name in pool.unusable:
                warn_once(f"Approximated: {cannot_use(name)}.")
        return actions.steering(taken) if self.options.continuous else actions.default_actions(self.variants, taken)

    @functools.cached_property
    def capacity(self) -> Capacity:  # type: ignore[override]
        """Found by drawing the mission, so a task that only describes a policy compiles nothing."""
        has_hands = actions.may_change_the_world(self.actions, self._drawn.has_blocks_to_carry)
        return capacity_for(self._drawn, self._handlers, has_hands, self.options.capacity)

    def fitted_to(self, mission: Mission) -> Self:
        check_ground(mission, self.mission.world.generator_string, "the level")
        task = copy.copy(self)
        task.mission, task.variants = dataclasses.replace(self.mission, decorators=()), ()
        return task


def _camera_of(mission: xml.Mission) -> dict[str, Any]:
    """The options that give the frames which the mission asks for."""
    kinds, lens = {type(producer) for producer in producers_of(mission)}, lens_of(mission)
    exact = "+".join(["depth"] * (xml.DepthProducer in kinds) + ["map"] * (xml.ColourMapProducer in kinds))
    camera = exact or ("rgbd" if lens.channels == 4 else "rgb")
    return {"camera": camera, "resolution": lens[:2], "viewpoint": lens.viewpoint} if kinds else {}


def _trimmed(mission: xml.Mission, options: MissionOptions, needs_new_world: bool) -> xml.Mission:
    """Without the frames and senses that go unread, and with the stats."""
    parts = options.parts if options.observation == "state" else ()
    unread = xml.Producer, xml.ObservationFromFullStats, *(HANDLERS[part] for part in HANDLERS.keys() - set(parts))
    handlers = (_every_tick(handler) for handler in mission.handlers if not isinstance(handler, unread))
    world = dataclasses.replace(mission.world, force_reset=mission.world.force_reset or needs_new_world)
    return dataclasses.replace(mission, world=world, handlers=(xml.ObservationFromFullStats(), *handlers))


def _every_tick(handler: xml.AgentHandler) -> xml.AgentHandler:
    """A step could otherwise always end on a tick that lists no entities."""
    if not isinstance(handler, xml.ObservationFromNearbyEntities):
        return handler
    return dataclasses.replace(
        handler, ranges=tuple(dataclasses.replace(r, update_frequency=1) for r in handler.ranges)
    )


def _check_alike(pool: Pool, tables: list[HandlerTable]) -> None:
    """In what an agent sends and senses. Markers and absolute grids may lie elsewhere in each level."""
    first, *others = (
        {"commands": actions.takers(each), "distances": each.readings, **each.blank_senses(0).lengths}
        for each in tables
    )
    for row, other in enumerate(others, 1):
        if differing := [name for name in first if other[name] != first[name]]:
            number = 1 + pool.levels["handlers"].tolist().index(row)
            raise MissionError(
                f"the missions of a pool must have the same command and observation handlers, "
                f"but number {number} differs from the first in its {differing[0]}"
            )


def _goals(options: MissionOptions, descriptions: dict[str, int]) -> int:
    for description in set(options.success) - descriptions.keys():
        known = ", ".join(descriptions) or "none; give its quit handlers some"
        raise InputError(f"no ending has the description {description!r}; the mission has {known}")
    return sum(1 << bit for bit, description in enumerate(descriptions) if description in options.success)


def _rewards(elements: tuple[Any, ...]) -> Iterator[float]:
    for fields in (vars(element) for element in elements if dataclasses.is_dataclass(element)):
        yield from (fields[name] for name in ("reward", "reward_for_death") if name in fields)
        yield from (reward for value in fields.values() if isinstance(value, tuple) for reward in _rewards(value))
