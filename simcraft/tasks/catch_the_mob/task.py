"""Catch the mob's options and mission."""

import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, Literal, Self

import numpy as np
from gymnasium.spaces import Box
from numpy.typing import NDArray
from pydantic import Field

from simcraft.checked import Share, option
from simcraft.tasks.catch_the_mob import pen, planners, senses
from simcraft.tasks.catch_the_mob.pen import FEET, GROUND, LARGEST, SMALLEST, STEP_TICKS, Memory, Settings
from simcraft.tasks.task import Options, Task, check_ground
from simcraft_sim.blocks import FENCE, KIND, TRAITS
from simcraft_sim.camera.looks import entity_look, kinds_of
from simcraft_sim.capacity import Capacity
from simcraft_sim.compiled.records import Table
from simcraft_sim.entity_kinds import ANIMALS, ENTITY_KINDS
from simcraft_sim.errors import MissionError
from simcraft_sim.minecraft.paths import MOST_NODES
from simcraft_sim.mission import elements as xml
from simcraft_sim.mission.level import CUBOID, Level, levels_of

_ANIMALS: dict[Any, int] = {ENTITY_KINDS[kind].id: kind for kind in ANIMALS}
CELLS_A_WALL = 8  # at the most clutter


@dataclass(frozen=True)
class CatchTheMobOptions(Options):
    animal: Literal["pig", "cow", "chicken"] = option("pig", "what is to be caught")
    size: Annotated[int, Field(ge=SMALLEST, le=LARGEST)] = option(15, "the side of the pen, from 7 to 31")
    clutter: Share = option(0.5, "how many walls stand in the pen, from 0 for none to 1 for about all that fit")
    seconds: Annotated[int, Field(ge=5, le=120)] = option(15, "the time limit")


class CatchTheMob(Task[CatchTheMobOptions]):
    """Find and reach a wandering animal in a pen with obstacles."""

    name = "catch-the-mob"
    options_class = CatchTheMobOptions
    presets: ClassVar[Mapping[str, Mapping[str, Any]]] = {
        "pen": {},
        "paddock": {"animal": "chicken", "size": 25, "clutter": 1.0, "seconds": 30},
    }
    head_start = 10  # for the animal to reach the client
    map_key = "dark brown is a wall, and light brown the fence"
    generate = staticmethod(pen.generate)
    observe = staticmethod(senses.observe)
    score = staticmethod(senses.score)
    planners: ClassVar = {"expert": planners.expert}

    def __init__(self, options: CatchTheMobOptions) -> None:
        super().__init__(options)
        size, animal = options.size, _ANIMALS[options.animal]
        self.actions = tuple(f"move {move}\nturn {turn}" for move, turn in pen.CONTROLS)
        self.step_ticks, self.frame_ms = (STEP_TICKS, STEP_TICKS), 50 * STEP_TICKS
        self.mission = _mission(options)
        # Nothing here can change a block or harm the animal.
        window = {"corner": (-2, FEET - 1, -2), "sides": (size + 4, 4, size + 4)}
        self.capacity = Capacity(
            **window, chunks=0, updates=MOST_NODES, disturbed=1, entities=1, stocks=0, touched=0, full=False
        )
        self.state_space = Box(-1, 1, (senses.WIDTH,), np.float32)
        self.sights = (entity_look(animal),), kinds_of("log"), kinds_of("fence")
        self._walls = round(options.clutter * (size - 1) ** 2 / CELLS_A_WALL)
        self.settings = Table.of(
            Settings, size=size, walls=self._walls, command_delay=self.profile.usual_delay, animal=animal
        )
        self.training_seconds = 15 if size <= 15 and options.clutter <= 0.5 else 30
        self.learner_settings = {"worlds": 1024, "horizon": 16, "width": 64, "gae_lambda": 0.9, "entropy_weight": 0.01}
        self.add_camera()
        if self.channels:  # the animal is mostly out of sight
            self.learner_settings = {**self.learner_settings, "memory": 64}

    def easier(self) -> list[dict[str, Any]]:
        size, clutter = self.options.size, self.options.clutter
        pens = dict.fromkeys([(SMALLEST, 0.0), ((SMALLEST + size) // 2, clutter / 2)])
        return [{"size": each[0], "clutter": each[1]} for each in pens if each != (size, clutter)]

    def memories(self, count: int) -> Table:
        return Table(Memory, count, taken=self.options.size)

    def blank_levels(self, count: int, *, whole: bool = True) -> Table:
        return Table(Level, count, draws=self._walls + 1, orders=1)

    def blank_plans(self, count: int) -> Table:
        return Table(planners.Plan, count, steps=self.options.size**2, queue=self.options.size**2)

    def fitted_to(self, mission: xml.Mission) -> Self:
        check_ground(mission, GROUND, "a pen")
        draws = levels_of([mission])[0]["draws"]
        draws = draws[draws["shape"] == CUBOID]
        fences = draws[(TRAITS[draws["state"] & KIND] & FENCE != 0) & (draws["y0"] == FEET)]
        low = {int(fences[corner].min(initial=0)) for corner in ("x0", "z0")}
        high = {int(fences[corner].max(initial=0)) for corner in ("x1", "z1")}
        if low != {-1} or len(high) > 1 or not SMALLEST <= (size := max(high)) <= LARGEST:
            raise MissionError(
                f"a pen must be a square of fence at y={FEET}, from x=z=-1 to between {SMALLEST} and {LARGEST}"
            )
        start, drawn = mission.placement, [draw for draw in mission.draws if isinstance(draw, xml.DrawEntity)]
        if len(drawn) != 1 or (animal := drawn[0].type.lower()) not in _ANIMALS:
            raise MissionError("a pen must hold one DrawEntity: a Pig, a Cow or a Chicken")
        if not all(each and 0 <= each.x < size and 0 <= each.z < size for each in (start, *drawn)):
            raise MissionError("the agent and the animal must both start inside the pen")
        changes: dict[str, Any] = {"size": size, "animal": animal}
        return type(self)(dataclasses.replace(self.options, **changes))

    def picture(self, senses: Any, memory: Any) -> NDArray[np.uint8]:
        from simcraft.tasks.catch_the_mob import pictures

        return pictures.picture(senses, memory, self.options.size)

    def map(self, senses: Any) -> tuple[NDArray[np.uint8], tuple[int, int]]:
        from simcraft.tasks.catch_the_mob import pictures

        return pictures.floor_plan(senses, self.options.size)

    def text(self, senses: Any, memory: Any) -> str:
        from simcraft.tasks.catch_the_mob import pictures

        return pictures.text(senses, memory, self.options.size)


def _mission(options: CatchTheMobOptions) -> xml.Mission:
    last, across = options.size - 1, options.size + 2
    return xml.Mission(
        summary=f"Catch the {options.animal}",
        start_time=6000,
        time_passes=False,
        weather="clear",
        world=xml.FlatWorldGenerator(GROUND),
        decorators=(xml.DrawingDecorator(pen.fence_around(options.size)),),
        server_quits=(
            xml.ServerQuitFromTimeUp(1000.0 * options.seconds, "time_up"),
            xml.ServerQuitWhenAnyAgentFinishes(),
        ),
        mode="Adventure",
        handlers=(
            xml.ObservationFromFullStats(),
            xml.ObservationFromGrid((xml.Grid("pen", xml.Pos(0, FEET, 0), xml.Pos(last, FEET, last), True),)),
            xml.ObservationFromNearbyEntities((xml.Range("entities", across, 3, across),)),
            xml.ContinuousMovementCommands(),
        ),
    )
