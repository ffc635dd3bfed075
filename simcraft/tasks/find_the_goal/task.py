"""Find-the-goal's options and mission."""

import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, Self

import numpy as np
from gymnasium.spaces import Box
from numpy.typing import NDArray
from pydantic import Field

from simcraft.checked import option
from simcraft.tasks.find_the_goal import planners, room, senses
from simcraft.tasks.find_the_goal.room import ACTIONS, GOALS, GROUND, PALETTE, Memory, Settings
from simcraft.tasks.task import Options, Task, check_ground
from simcraft_sim.blocks import AIR
from simcraft_sim.capacity import Capacity
from simcraft_sim.compiled.records import Table
from simcraft_sim.errors import MissionError
from simcraft_sim.mission import elements as xml
from simcraft_sim.mission.classroom import FEET, LARGEST, LONGEST_UNDIVIDED, SMALLEST, bare_room
from simcraft_sim.mission.level import CUBOID, Level, levels_of
from simcraft_sim.mission.masonry import PALETTES, ROOM_HEIGHT

HEIGHT = 7  # MarLo's


@dataclass(frozen=True)
class FindTheGoalOptions(Options):
    width: Annotated[int, Field(ge=SMALLEST, le=LARGEST)] = option(7, "the room from west to east, from 7 to 50")
    length: Annotated[int, Field(ge=SMALLEST, le=LONGEST_UNDIVIDED)] = option(7, "from north to south, from 7 to 14")


class FindTheGoal(Task[FindTheGoalOptions]):
    """Walk to the gold block across a room."""

    name = "find-the-goal"
    options_class = FindTheGoalOptions
    presets: ClassVar[Mapping[str, Mapping[str, Any]]] = {"classic": {}, "hall": {"width": 25, "length": 14}}
    actions, step_ticks, frame_ms = ACTIONS, (1, 1), 50
    map_key = "yellow is the first level's goal"
    sights = (GOALS,)
    generate = staticmethod(room.generate)
    observe = staticmethod(senses.observe)
    score = staticmethod(senses.score)
    planners: ClassVar = {"expert": planners.expert}

    def __init__(self, options: FindTheGoalOptions) -> None:
        super().__init__(options)
        width, length = options.width, options.length
        self.mission = _mission(width, length)
        # The room with its walls. Nothing here can change a block.
        window = {"corner": (-1, FEET - 1, -1), "sides": (width + 2, ROOM_HEIGHT + 2, length + 2)}
        self.capacity = Capacity(
            **window, chunks=0, updates=1, disturbed=1, entities=0, stocks=0, touched=0, full=False
        )
        self.state_space = Box(-1, 1, (senses.WIDTH,), np.float32)
        self.settings = Table.of(Settings, width=width, length=length, command_delay=self.profile.usual_delay)
        small = width * length < 100
        self.training_seconds = 3 if small else 15
        # With less entropy, or shorter returns, a run often settles on turning round and walking backwards.
        self.learner_settings = {
            **{"worlds": 256, "horizon": 64, "minibatch": 1024, "width": 64, "entropy_weight": 0.15},
            **{"discount": 0.95 if small else 0.97, "gae_lambda": 0.97, "reward_scale": 3.0},
        }
        self.add_camera()

    def easier(self) -> list[dict[str, Any]]:
        width, length = self.options.width, self.options.length
        rooms = dict.fromkeys((min(side, width), min(side, length)) for side in (SMALLEST, 12, 20, LARGEST))
        return [{"width": room[0], "length": room[1]} for room in rooms if room != (width, length)]

    def memories(self, count: int) -> Table:
        return Table(Memory, count)

    def blank_levels(self, count: int, *, whole: bool = True) -> Table:
        return Table(Level, count, draws=1)

    def blank_plans(self, count: int) -> Table:
        return Table(planners.Plan, count)

    def fitted_to(self, mission: xml.Mission) -> Self:
        check_ground(mission, GROUND, "the room")
        draws = levels_of([mission])[0]["draws"]
        for x0, y0, z0, east, _, south, state, shape, _ in draws.tolist():
            width, length = east + 1, south + 1
            hollow = (x0, y0, z0, state, shape) == (0, FEET, 0, AIR, CUBOID)
            if hollow and SMALLEST <= width <= LARGEST and SMALLEST <= length <= LONGEST_UNDIVIDED:
                return type(self)(dataclasses.replace(self.options, width=width, length=length))
        raise MissionError(
            f"find-the-goal needs a ClassroomDecorator, or a room drawn as a cuboid of air from (0, {FEET}, 0), "
            f"{SMALLEST} to {LARGEST} wide and {SMALLEST} to {LONGEST_UNDIVIDED} long"
        )

    def check_start(self, senses: Any) -> None:
        if (goals := np.count_nonzero(np.isin(senses["grid"], GOALS))) != 1:
            raise MissionError(f"the room needs one block at y={FEET} that is one of {_GOAL_NAMES}, not {goals}")
        inside = 0 < senses["x"] < self.options.width and 0 < senses["z"] < self.options.length
        if not (inside and FEET <= senses["y"] < FEET + ROOM_HEIGHT):
            raise MissionError("the agent must start inside the room")

    def picture(self, senses: Any, memory: Any) -> NDArray[np.uint8]:
        from simcraft.tasks.find_the_goal import pictures

        return pictures.picture(senses, self.options.width)

    def map(self, senses: Any) -> tuple[NDArray[np.uint8], tuple[int, int]]:
        from simcraft.tasks.find_the_goal import pictures

        return pictures.floor_plan(senses, self.options.width), (-1, -1)

    def text(self, senses: Any, memory: Any) -> str:
        from simcraft.tasks.find_the_goal import pictures

        return pictures.text(senses, self.options.width)


_GOAL_NAMES = " ".join(palette.goal for palette in PALETTES.values())


def _mission(width: int, length: int) -> xml.Mission:
    """MarLo also pays for touching ores, which only mark the way between rooms."""
    floor = xml.Grid("room", xml.Pos(0, FEET, 0), xml.Pos(width - 1, FEET, length - 1), absolute_coords=True)
    return xml.Mission(
        summary="Find the goal",
        start_time=6000,
        time_passes=False,
        weather="clear",
        world=xml.FlatWorldGenerator(GROUND),
        decorators=(xml.DrawingDecorator(tuple(bare_room(width, HEIGHT, length, PALETTE))),),
        server_quits=(xml.ServerQuitFromTimeUp(1_200_000.0, "out_of_time"), xml.ServerQuitWhenAnyAgentFinishes()),
        inventory=xml.Inventory(),
        handlers=(
            xml.ObservationFromFullStats(),
            xml.ObservationFromGrid((floor,)),
            xml.ContinuousMovementCommands(modifiers=xml.ModifierList(("move", "turn"), "allow-list")),
            xml.RewardForSendingCommand(-0.01),
            xml.RewardForMissionEnd((xml.Reward("found_goal", 0.5), xml.Reward("out_of_time", -0.1)), -1.0),
            xml.AgentQuitFromTouchingBlockType((xml.BlockQuit("found_goal", type=_GOAL_NAMES),)),
            xml.AgentQuitFromReachingCommandQuota(1000, "command_quota_reached"),
        ),
    )
