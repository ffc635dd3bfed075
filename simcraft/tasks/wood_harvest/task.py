"""Wood harvest's options and mission."""

import itertools
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, Literal, Self

import numpy as np
from gymnasium.spaces import Box
from numpy.typing import NDArray
from pydantic import Field

from simcraft.checked import option
from simcraft.tasks.task import Options, Task, check_ground
from simcraft.tasks.wood_harvest import arena, forest, generator, planners, senses
from simcraft.tasks.wood_harvest.arena import BLOCK_WORTH, FLOOR, GROUND, PILLAR, RESOURCES, STEP_TICKS
from simcraft_sim.blocks import KIND
from simcraft_sim.camera.looks import entity_look, kinds_of
from simcraft_sim.capacity import Capacity
from simcraft_sim.compiled.records import Table
from simcraft_sim.entity_kinds import ITEM
from simcraft_sim.errors import MissionError
from simcraft_sim.mission import elements as xml
from simcraft_sim.mission.level import CUBOID, Level, levels_of

MOST_TREES, MOST_OAKS = 60, 20
QUICKEST_DIG, QUICKEST_OUTSIDE = 12, 21  # ticks from one broken block to the next: leaves, and dirt
LEAVES_AN_OAK = 56


@dataclass(frozen=True)
class WoodHarvestOptions(Options):
    observation: Literal["pixels"] = option("pixels", "this task is played by sight")
    terrain: Literal["arena", "forest", "quarry"] = option("arena", "bare trunks; oaks, hills and lava; or ores too")
    trees: Annotated[int, Field(ge=1, le=MOST_TREES)] = option(20, "trunks, oaks or pillars; at most 20 oaks")
    seconds: Annotated[int, Field(ge=1, le=180)] = option(60, "the time limit")
    goal: Annotated[int, Field(ge=1, le=1000)] = option(30, "the reward with which a time-out counts as a success")
    actions: Literal["discrete", "continuous"] = option("discrete", "continuous gives each control a number")

    def __post_init__(self) -> None:
        if self.terrain == "forest" and self.trees > MOST_OAKS:
            raise ValueError(f"a forest has room for {MOST_OAKS} trees")
        if self.terrain == "quarry" and self.actions == "continuous":
            raise ValueError("the quarry's choice of tool needs discrete actions")


class WoodHarvest(Task[WoodHarvestOptions]):
    """Find trees by sight, fell them, and pick up the logs."""

    name = "wood-harvest"
    options_class = WoodHarvestOptions
    presets: ClassVar[Mapping[str, Mapping[str, Any]]] = {
        "final": {},
        "classic": {"trees": 4, "goal": 9},
        "forest": {"terrain": "forest", "trees": 16, "goal": 12},
        "quarry": {"terrain": "quarry"},
    }
    map_key = "brown is a trunk, and orange is lava"
    state_with_pixels = True
    generate = staticmethod(generator.generate)
    observe = staticmethod(senses.observe)
    score = staticmethod(senses.score)
    planners: ClassVar = {"expert": planners.expert}

    def __init__(self, options: WoodHarvestOptions, everything: int = 0) -> None:
        super().__init__(options)
        wooded, quarry = options.terrain == "forest", options.terrain == "quarry"
        resources = RESOURCES if quarry else RESOURCES[:1]
        self.radius = 1 + (arena.FOREST_RADIUS if wooded else arena.RADIUS)
        self.actions, self.continuous = arena.action_rows(wooded, quarry), options.actions == "continuous"
        self.step_ticks, self.frame_ms = (STEP_TICKS, STEP_TICKS), 50 * STEP_TICKS
        self.figures = tuple(resource.figure for resource in resources)
        self.mission, self.capacity = _mission(options, resources), self._capacity()
        self.state_space = Box(0, 255, (1 + len(resources),), np.uint8)
        self.state_labels = range(1 + len(resources))
        blocks = [resource.block for resource in resources] + ["leaves", "lava"] * wooded
        self.sights = (*map(kinds_of, blocks), (entity_look(ITEM),))
        self.settings = Table.of(
            arena.Settings,
            **{"trees": options.trees, "goal": options.goal, "forest": wooded, "quarry": quarry},
            everything=everything,
            command_delay=self.profile.usual_delay,
        )
        self.add_camera()
        self.training_seconds = 300 if wooded or quarry else 180
        self.learner_settings = {**self.learner_settings, "discount": 0.97, "gae_lambda": 0.85, "entropy_weight": 0.01}
        # Without a memory, a policy that is stuck, as among leaves, sees the same frame, and stays stuck.
        self.learner_settings |= {"memory": 64} if wooded or quarry else {}

    def easier(self) -> list[dict[str, Any]]:
        """Trees stand close, and an episode is short."""
        options = self.options
        most, seconds = MOST_OAKS if options.terrain == "forest" else MOST_TREES, -(-options.seconds // 4)
        counts = dict.fromkeys([most, (most + options.trees) // 2])
        return [{"trees": trees, "seconds": seconds, "goal": -(-options.goal // 4)} for trees in counts]

    def _capacity(self) -> Capacity:
        """A player who digs through the wall can go on digging outside, and lava that is let out can burn a forest."""
        ticks, side = 20 * self.options.seconds, 2 * self.radius + 1
        oaks = self.options.trees * (self.options.terrain == "forest")
        return Capacity(
            full=False,
            corner=(-self.radius, 0, -self.radius),
            sides=(side, forest.LAYERS + 2 if oaks else FLOOR + PILLAR + 1, side),
            chunks=ticks // QUICKEST_OUTSIDE + 16 * bool(oaks),
            updates=1 + 256 * oaks + 512 * bool(oaks),
            disturbed=64,
            entities=ticks // QUICKEST_DIG + LEAVES_AN_OAK * oaks // 4,
            stocks=0,
            touched=0,
        )

    def memories(self, count: int) -> Table:
        return Table(arena.Memory, count, heights=forest.SIDE**2 * (self.options.terrain == "forest"))

    def blank_levels(self, count: int, *, whole: bool = True) -> Table:
        if self.options.terrain == "forest":
            return Table(Level, count, draws=1, pattern=forest.LAYERS * forest.SIDE**2)
        return Table(Level, count, draws=self.options.trees)

    def blank_plans(self, count: int) -> Table:
        return Table(planners.Plan, count, survey=MOST_TREES * PILLAR, shunned=planners.MOST_SHUNNED)

    def fitted_to(self, mission: xml.Mission) -> Self:
        check_ground(mission, GROUND, "wood harvest")
        level, worths = levels_of([mission])[0], dict[tuple[int, ...], int]()
        for x0, y0, z0, x1, y1, z1, state, shape, _ in level["draws"][: level["count"]].tolist():
            inside = [range(max(low, -self.radius), min(high, self.radius) + 1) for low, high in ((x0, x1), (z0, z1))]
            cells = itertools.product(*inside, range(y0, y1 + 1) if shape == CUBOID else ())
            worths |= dict.fromkeys(cells, int(BLOCK_WORTH[state & KIND]))
        if not sum(worths.values()):
            raise MissionError(f"wood harvest needs logs within {self.radius} blocks of the origin")
        return type(self)(self.options, sum(worths.values()))

    def watching_handlers(self) -> tuple[xml.AgentHandler, ...]:
        from simcraft.tasks.wood_harvest.pictures import LAYERS

        radius, low = self.radius, FLOOR - 1
        grid = xml.Grid("arena", xml.Pos(-radius, low, -radius), xml.Pos(radius, low + LAYERS - 1, radius), True)
        near = xml.Range("things", 2 * radius, LAYERS, 2 * radius)
        return xml.ObservationFromGrid((grid,)), xml.ObservationFromNearbyEntities((near,))

    def picture(self, senses: Any, memory: Any) -> NDArray[np.uint8]:
        from simcraft.tasks.wood_harvest import pictures

        return pictures.picture(senses, memory, self.figures)

    def map(self, senses: Any) -> tuple[NDArray[np.uint8], tuple[int, int]]:
        from simcraft.tasks.wood_harvest import pictures

        return pictures.floor_plan(senses)

    def text(self, senses: Any, memory: Any) -> str:
        from simcraft.tasks.wood_harvest import pictures

        return pictures.text(senses, memory, self.figures)


def _mission(options: WoodHarvestOptions, resources: tuple[arena.Resource, ...]) -> xml.Mission:
    quarry = options.terrain == "quarry"
    return xml.Mission(
        summary="Harvest as much as you can",
        start_time=1000,
        time_passes=False,
        weather="clear",
        world=xml.FlatWorldGenerator(GROUND),
        decorators=(arena.walls(options.terrain == "forest"),),
        server_quits=(
            xml.ServerQuitFromTimeUp(1000.0 * options.seconds, "time_up"),
            xml.ServerQuitWhenAnyAgentFinishes(),
        ),
        inventory=xml.Inventory(tuple(itertools.starmap(xml.InventoryItem, enumerate(arena.TOOLS[: 1 + quarry])))),
        handlers=(
            xml.ObservationFromFullStats(),
            xml.ObservationFromHotBar(),
            xml.ContinuousMovementCommands(arena.DEGREES_A_SECOND),
            *[xml.InventoryCommands()] * quarry,
            xml.RewardForCollectingItem(tuple(xml.ItemReward(float(each.worth), type=each.item) for each in resources)),
        ),
    )
