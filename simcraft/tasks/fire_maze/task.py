"""The fire maze's options and mission."""

import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, Literal, Self

import numpy as np
from gymnasium.spaces import Box
from numpy.typing import NDArray
from pydantic import BeforeValidator, Field

from simcraft.checked import Share, option
from simcraft.tasks.fire_maze import generator, grids, imported, planners, senses
from simcraft.tasks.fire_maze.arena import (
    FEET,
    FLOOR,
    GROUND,
    HEAD,
    LARGEST,
    MAX_EXITS,
    SMALLEST,
    TOP,
    Memory,
    Settings,
)
from simcraft.tasks.task import Options, Task
from simcraft_sim import entity_kinds
from simcraft_sim.camera.looks import entity_look, kinds_of
from simcraft_sim.capacity import Capacity
from simcraft_sim.compiled.records import Table
from simcraft_sim.mission import elements as xml
from simcraft_sim.mission.level import Level

ESCAPE, DEATH, WHOLE_TIME = 1.0, -1.0, -0.9  # so running out of time is better than dying, however soon
EASIER_SIZES = 5, 9, 13, 17, 23
ITEM, PUBLISHED_ITEM = 0.25, 75.0  # each a quarter of an escape


def _as_range(value: Any) -> Any:
    ends = value.strip("()[] ").split(",") if isinstance(value, str) else np.atleast_1d(value).tolist()
    return ends * 2 if len(ends) == 1 else ends


Ticks = Annotated[int, Field(ge=1, le=1200)]


@dataclass(frozen=True)
class FireMazeOptions(Options):
    size: Annotated[int, Field(ge=SMALLEST, le=LARGEST)] = option(7, "the maze's side, from 5 to 31")
    exits: Annotated[int, Field(ge=1, le=MAX_EXITS)] = option(2, "emerald columns, from 1 to 6")
    fires: Annotated[int, Field(ge=0)] = option(2, "starting fires, at most the size")
    items: Annotated[int, Field(ge=0)] = option(0, "diamonds to collect on the way out, at most the size")
    netherrack: Share = option(0.5, "the share of passages with netherrack below, where fire never dies")
    loops: Share = option(0.2, "the mean share of walls between passages that are knocked through")
    step_ticks: Annotated[tuple[Ticks, Ticks], BeforeValidator(_as_range)] = option(
        (10, 30), "a step's length in ticks: a number, or the shortest and longest"
    )
    rewards: Literal["escape", "published"] = option(
        "escape", "escape pays for getting out soon; published is Vivere's"
    )
    inputs: Literal["chart", "published"] = option("chart", "published is Vivere's last four 13x13 grids, and no more")

    def __post_init__(self) -> None:
        for name in ("fires", "items"):
            if (count := getattr(self, name)) > self.size:
                raise ValueError(f"a maze of size {self.size} has room for {self.size} {name}, not {count}")
        if self.items and self.inputs == "published":
            raise ValueError("the published inputs cannot show items")
        if self.step_ticks[0] > self.step_ticks[1]:
            raise ValueError(f"step_ticks must give the shortest first, not {self.step_ticks}")


class FireMaze(Task[FireMazeOptions]):
    """Escape a burning maze by touching an emerald column."""

    name = "fire-maze"
    options_class = FireMazeOptions
    presets: ClassVar[Mapping[str, Mapping[str, Any]]] = {
        "7x7": {},
        "10x10": {"size": 10},
        "inferno": {"size": 21, "fires": 10, "loops": 0.5},
        "salvage": {"size": 10, "items": 4},
    }
    actions = ("movenorth 1", "movesouth 1", "movewest 1", "moveeast 1")
    map_key = "green is an exit, orange fire, white carpet and black bare floor"
    sights = kinds_of("fire"), kinds_of("emerald_block"), kinds_of("sea_lantern"), (entity_look(entity_kinds.ITEM),)
    generate = staticmethod(generator.generate)
    observe = staticmethod(senses.observe)
    score = staticmethod(senses.score)
    planners: ClassVar = {"expert": planners.expert, "blind": planners.blind}

    def __init__(self, options: FireMazeOptions) -> None:
        super().__init__(options)
        size, published = options.size, options.rewards == "published"
        self.side = side = size + 2
        self.step_ticks = options.step_ticks
        seconds = 9 * max(size, 10)
        ticks = np.arange(options.step_ticks[0], options.step_ticks[1] + 1).clip(self.profile.shortest_move)
        step_reward = WHOLE_TIME * float(ticks.mean()) / (20 * seconds)
        rewards = _PUBLISHED_REWARDS if published else _escape_rewards(step_reward)
        collecting = _collecting(side, PUBLISHED_ITEM if published else ITEM) if options.items else ()
        self.mission = _mission(size, seconds, rewards + collecting)
        self.figures = ("diamonds",) if options.items else ()
        # Fire lives at foot and head height only, and the window holds those cells' neighbours.
        self.capacity = Capacity(
            full=False,
            corner=(0, FLOOR - 1, 0),
            sides=(side, 5, side),
            chunks=0,
            updates=2 * size * size,
            disturbed=12,
            entities=options.items,
            stocks=0,
            touched=2,
        )
        self.state_space = Box(
            0, np.array(senses.HIGHEST + senses.ITEMS_HIGHEST * bool(options.items), np.uint8), dtype=np.uint8
        )
        self.state_labels = range(self.state_space.shape[0])
        if options.inputs == "published":
            self.observe, self.state_labels, self.state_grid = grids.observe, (), grids.SHAPE
            self.state_space = Box(0, grids.HIGHEST, (grids.LENGTH,), np.uint8)
        shared = {name: getattr(options, name) for name in ("size", "exits", "fires", "items", "netherrack", "loops")}
        self.settings = Table.of(Settings, **shared, published=published, death_reward=DEATH + step_reward)
        self.training_seconds = 10 if size <= 7 else 60 if size <= 12 else 600
        self.learner_settings = (
            {"width": 64} if size <= 7 else {} if size <= 12 else {"discount": 0.98, "learning_rate": 3e-3}
        )
        self.learner_settings |= {"reward_scale": 0.003} if published else {}
        self.add_camera()

    def easier(self) -> list[dict[str, Any]]:
        options = self.options
        # A maze keeps at least one item, since the observation has a plane for them.
        return [
            {"size": size, **{name: -(-getattr(options, name) * size // options.size) for name in ("fires", "items")}}
            for size in EASIER_SIZES
            if size < options.size
        ]

    def memories(self, count: int) -> Table:
        size, stacked = self.options.size, grids.LENGTH if self.state_grid else 0
        lengths = {"exits": MAX_EXITS, "chart": senses.chart_length(size), "grids": stacked}
        return Table(Memory, count, **lengths, sketch=self.side**2, queue=size**2)

    def blank_levels(self, count: int, *, whole: bool = True) -> Table:
        options = self.options
        return Table(Level, count, draws=1 + options.exits + options.fires + options.items, pattern=2 * options.size**2)

    def blank_plans(self, count: int) -> Table:
        return Table(planners.Plan, count, tolls=self.side**2, costs=self.side**2)

    def fitted_to(self, mission: xml.Mission) -> Self:
        size = imported.size_of(mission)
        counts: Any = {name: min(getattr(self.options, name), size) for name in ("fires", "items")}
        return type(self)(dataclasses.replace(self.options, size=size, **counts))

    def check_start(self, senses: Any) -> None:
        imported.check_start(senses, self.side)

    def picture(self, senses: Any, memory: Any) -> NDArray[np.uint8]:
        from simcraft.tasks.fire_maze import pictures

        return pictures.picture(senses, memory, self.side)

    def map(self, senses: Any) -> tuple[NDArray[np.uint8], tuple[int, int]]:
        from simcraft.tasks.fire_maze import pictures

        return pictures.floor_plan(senses, self.side), (0, 0)

    def text(self, senses: Any, memory: Any) -> str:
        from simcraft.tasks.fire_maze import pictures

        return pictures.text(senses, self.side)


def _mission(size: int, seconds: int, rewards: tuple[xml.AgentHandler, ...]) -> xml.Mission:
    edge = size + 1
    arena = (
        xml.DrawCuboid(0, FLOOR, 0, edge, FLOOR, edge, type="glass"),
        *(xml.DrawCuboid(0, FEET, z, edge, TOP, z, type="beacon") for z in (0, edge)),
        *(xml.DrawCuboid(x, FEET, 1, x, TOP, size, type="beacon") for x in (0, edge)),
        xml.DrawCuboid(1, HEAD, 1, size, TOP, size, type="air"),
        xml.DrawCuboid(1, FEET, 1, size, FEET, size, type="sea_lantern"),
    )
    grid = xml.Grid("maze", xml.Pos(0, FEET, 0), xml.Pos(edge, HEAD, edge), absolute_coords=True)
    return xml.Mission(
        summary="Escape the burning maze",
        start_time=6000,
        time_passes=False,
        weather="clear",
        world=xml.FlatWorldGenerator(GROUND),
        decorators=(xml.DrawingDecorator(arena),),
        server_quits=(xml.ServerQuitFromTimeUp(1000.0 * seconds, "time_up"), xml.ServerQuitWhenAnyAgentFinishes()),
        inventory=xml.Inventory(),
        handlers=(
            xml.ObservationFromFullStats(),
            xml.ObservationFromGrid((grid,)),
            xml.DiscreteMovementCommands(),
            xml.AgentQuitFromTouchingBlockType((xml.BlockQuit("found_goal", type="emerald_block"),)),
            *rewards,
        ),
    )


def _collecting(side: int, reward: float) -> tuple[xml.AgentHandler, ...]:
    return (
        xml.ObservationFromNearbyEntities((xml.Range("items", side, 2, side),)),
        xml.ObservationFromHotBar(),
        xml.RewardForCollectingItem((xml.ItemReward(reward, type="diamond"),)),
    )


def _escape_rewards(step_reward: float) -> tuple[xml.AgentHandler, ...]:
    return xml.RewardForSendingCommand(step_reward), xml.RewardForMissionEnd((xml.Reward("found_goal", ESCAPE),), DEATH)


# Vivere also lists -5 for running out of time, under a description that its time limit never gives.
_EVERY_TICK = {"fire": -50.0, "sea_lantern": -2.0, "beacon": -2.0, "carpet": 1.0, "glass": 2.0}
_PUBLISHED_REWARDS = (
    xml.RewardForTouchingBlockType(
        (
            xml.BlockReward(100.0, type="emerald_block"),
            *(xml.BlockReward(reward, "constant", type=name) for name, reward in _EVERY_TICK.items()),
        )
    ),
    xml.RewardForSendingCommand(-1.0),
    xml.RewardForMissionEnd((xml.Reward("found_goal", 100.0),), reward_for_death=-10.0),
)
