"""The lava corridor's options and mission."""

import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, Literal, Self

import numpy as np
from gymnasium.spaces import Box
from numpy.typing import NDArray
from pydantic import Field

from simcraft.checked import option
from simcraft.tasks.lava_corridor import generator, planners, senses
from simcraft.tasks.lava_corridor.track import (
    EDGE,
    FEET,
    FINISH,
    FLOOR,
    GROUND,
    LAVA_SETTLES,
    LONGEST,
    SHORTEST,
    SPACING,
    Memory,
    Settings,
    bare_track,
)
from simcraft.tasks.task import Options, Task, check_ground
from simcraft_sim import entity_kinds
from simcraft_sim.camera.looks import entity_look, kinds_of
from simcraft_sim.capacity import Capacity
from simcraft_sim.compiled.records import Table
from simcraft_sim.errors import MissionError
from simcraft_sim.minecraft.items import ITEM_LIFE
from simcraft_sim.mission import elements as xml
from simcraft_sim.mission.level import ITEM, Level, levels_of

_DISCRETE = ("move 1", "strafe -1", "strafe 1", "attack 1", "jumpmove 1")
_SMOOTH = tuple(
    f"move {move}\nstrafe {strafe}\nattack {attack}"
    for move, strafe, attack in ((1, 0, 0), (0, -1, 0), (0, 1, 0), (0, 0, 1), (1, -1, 0), (1, 1, 0))
)
STEP_TICKS = 4  # the authors' 0.2 s
SURE_TO_FIT = 1700  # blocks in the inventory, however they stack
QUICKEST_DIG = 11  # ticks from one dug block to the next


@dataclass(frozen=True)
class LavaCorridorOptions(Options):
    length: Annotated[int, Field(ge=SHORTEST, le=LONGEST)] = option(200, "the track's length, from 20 to 2,000")
    diamonds: Literal["ore", "loose"] = option("ore", "ore lies behind the gaps, with coal; loose ones lie in them")
    hazards: bool = option(False, "add lava in the floor, hurdles, and dispensers that shoot arrows")
    movement: Literal["discrete", "smooth"] = option("discrete", "smooth is Malmo's continuous movement")
    rewards: Literal["finish", "published"] = option(
        "finish", "finish pays for headway, diamonds and the finish; published is CallMePro's, with their quota"
    )

    def __post_init__(self) -> None:
        if self.hazards and self.movement == "smooth":
            raise ValueError("hazards need discrete movement, which alone has a jump")


class LavaCorridor(Task[LavaCorridorOptions]):
    """Run a track between walls of lava, taking its diamonds and leaving its coal."""

    name = "lava-corridor"
    options_class = LavaCorridorOptions
    presets: ClassVar[Mapping[str, Mapping[str, Any]]] = {
        "final": {},
        "classic": {"length": 100, "diamonds": "loose"},
        "gauntlet": {"hazards": True},
        "smooth": {"movement": "smooth"},
    }
    figures = ("diamonds", "coal")
    head_start = LAVA_SETTLES
    map_key = "the bare track, without each level's gaps and ores"
    sights = kinds_of("lava"), kinds_of("diamond_ore"), kinds_of("coal_ore"), (entity_look(entity_kinds.ITEM),)
    memory_record = Memory
    generate = staticmethod(generator.generate)
    extend = staticmethod(generator.extend)
    observe = staticmethod(senses.observe)
    score = staticmethod(senses.score)
    planners: ClassVar = {"expert": planners.expert}

    def __init__(self, options: LavaCorridorOptions) -> None:
        super().__init__(options)
        length, hazards = options.length, options.hazards
        loose, smooth, published = (
            options.diamonds == "loose",
            options.movement == "smooth",
            options.rewards == "published",
        )
        self.actions = _SMOOTH if smooth else _DISCRETE[: 5 if hazards else 3 if loose else 4]
        self.step_ticks, self.frame_ms = (STEP_TICKS, STEP_TICKS), 50 * STEP_TICKS
        self.most_steps = length * (1 if published else 2) * (3 if smooth else 2)
        self.mission = _mission(options, self.most_steps * len(self.actions[0].splitlines()), len(self.actions) > 3)
        self.capacity = self._capacity()
        self.state_space = Box(0, np.array(senses.highest(hazards, smooth), np.uint8), dtype=np.uint8)
        self.state_labels = senses.labels(hazards, smooth)
        self.settings = Table.of(
            Settings, length=length, loose=loose, hazards=hazards, smooth=smooth, published=published
        )
        self.training_seconds = 60 if hazards or smooth else 15
        self.learner_settings = {"worlds": 1024, "horizon": 16, "width": 64, "discount": 0.97 if smooth else 0.95}
        self.learner_settings |= {"entropy_weight": 0.05} if hazards else {}  # or it gives up mining before it has paid
        self.learner_settings |= {"reward_scale": 0.05} if published else {}
        self.add_camera()

    def easier(self) -> list[dict[str, Any]]:
        return [{"length": length} for length in (SHORTEST, 3 * SHORTEST) if length < self.options.length]

    def _capacity(self) -> Capacity:
        options, walls = self.options, self.options.length // SPACING + 1
        if options.movement == "smooth":
            dropped = min(self.most_steps * STEP_TICKS, ITEM_LIFE) // QUICKEST_DIG
        else:
            dropped = min(max(self.most_steps - SURE_TO_FIT, 0), ITEM_LIFE // STEP_TICKS)
        # Every second wall may be a trap, with two plates and two arrows.
        placed = walls * (options.diamonds == "loose") + 2 * walls * options.hazards
        reach = EDGE + senses.REACH
        return Capacity(
            full=False,
            corner=(-reach, 0, -1),
            sides=(2 * reach + 1, 4 + options.hazards, options.length + senses.ROWS + 2),
            chunks=4,  # for what a dying player digs outside the window
            updates=128,
            disturbed=12,
            entities=1 + dropped + placed,
            stocks=(walls + 1) * options.hazards,
            touched=2 + (6 * self.most_steps if options.rewards == "published" else 0),
        )

    def blank_levels(self, count: int, *, whole: bool = True) -> Table:
        walls = self.options.length // SPACING + 1 if whole else generator.WALLS_A_PART
        draws, cells = generator.room_for_a_wall(self.options.hazards)
        return Table(Level, count, draws=walls * draws, pattern=walls * cells)

    def blank_plans(self, count: int) -> Table:
        return Table(planners.Plan, count, costs=planners.LANES * planners.ROWS)

    def fitted_to(self, mission: xml.Mission) -> Self:
        check_ground(mission, GROUND, "a lava corridor")
        draws, start = levels_of([mission])[0]["draws"], mission.placement
        rows = draws["z0"][(draws["state"] == FINISH) & (draws["shape"] < ITEM) & (draws["y0"] == FLOOR)]
        if len(set(rows)) != 1 or not SHORTEST < rows[0] <= LONGEST + 1:
            raise MissionError(f"a lava corridor must end in one row of diamond_block at y={FLOOR}, z=21 to 2,001")
        if not (
            start
            and (start.y, start.yaw, start.pitch) == (FEET, 0, 45)
            and abs(start.x - 0.5) <= EDGE
            and -1 <= start.z < 1
        ):
            raise MissionError(
                f"a lava corridor must start the agent before the first wall, at y={FEET}, yaw 0 and pitch 45"
            )
        if (draws["shape"] == ITEM).any() and not _sees_items(self.options):
            raise MissionError("this corridor has loose items, which the task sees only with diamonds=loose")
        return type(self)(dataclasses.replace(self.options, length=int(rows[0]) - 1))

    def watching_handlers(self) -> tuple[xml.AgentHandler, ...]:
        from simcraft.tasks.lava_corridor import pictures

        return pictures.HANDLERS

    def picture(self, senses: Any, memory: Any) -> NDArray[np.uint8]:
        from simcraft.tasks.lava_corridor import pictures

        return pictures.picture(senses, memory, self.options.length)

    def map(self, senses: Any) -> tuple[NDArray[np.uint8], tuple[int, int]]:
        from simcraft.tasks.lava_corridor import pictures

        return pictures.floor_plan(self.options.length)

    def text(self, senses: Any, memory: Any) -> str:
        from simcraft.tasks.lava_corridor import pictures

        return pictures.text(senses, memory, self.options.length)


def _sees_items(options: LavaCorridorOptions) -> bool:
    return options.diamonds == "loose" or options.movement == "smooth"


def _mission(options: LavaCorridorOptions, quota: int, mines: bool) -> xml.Mission:
    lowest, highest = senses.layers(options.hazards)
    ahead = xml.Grid("ahead", xml.Pos(-senses.REACH, lowest, 0), xml.Pos(senses.REACH, highest, senses.ROWS - 1))
    nearby = xml.Range("items", senses.REACH + 1, 3, senses.ROWS + 1)
    smooth = options.movement == "smooth"
    return xml.Mission(
        summary="Run the lava corridor",
        start_time=6000,
        time_passes=False,
        weather="clear",
        world=xml.FlatWorldGenerator(GROUND),
        decorators=(xml.DrawingDecorator(bare_track(options.length)),),
        server_quits=(xml.ServerQuitWhenAnyAgentFinishes(),),
        inventory=xml.Inventory((xml.InventoryItem(0, "diamond_pickaxe"),) * mines),
        handlers=(
            xml.ObservationFromFullStats(),
            xml.ObservationFromGrid((ahead,)),
            xml.ObservationFromFullInventory(flat=False),
            *[xml.ObservationFromNearbyEntities((nearby,))] * _sees_items(options),
            xml.ContinuousMovementCommands() if smooth else xml.DiscreteMovementCommands(auto_fall=options.hazards),
            xml.AgentQuitFromTouchingBlockType((xml.BlockQuit("finished", type="diamond_block"),)),
            xml.AgentQuitFromReachingCommandQuota(quota, "out_of_commands"),
            *(_PUBLISHED_REWARDS if options.rewards == "published" else _FINISH_REWARDS),
        ),
    )


_RUBBLE = "brick_block dispenser stone_pressure_plate"  # so that the way past them is not through them
_FINISH_REWARDS = (
    xml.RewardForCollectingItem((xml.ItemReward(1.0, type="diamond"), xml.ItemReward(-1.0, type=f"coal {_RUBBLE}"))),
    xml.RewardForMissionEnd((xml.Reward("finished", 5.0),)),
)
_EACH_BLOCK = {"gold_block": 10.0, "lava": -10.0, "diamond_block": 100.0, "stone": -1.0}
_PUBLISHED_REWARDS = (
    xml.RewardForCollectingItem((xml.ItemReward(10.0, type="diamond"), xml.ItemReward(-10.0, type="coal"))),
    xml.RewardForTouchingBlockType(tuple(xml.BlockReward(reward, type=name) for name, reward in _EACH_BLOCK.items())),
)
