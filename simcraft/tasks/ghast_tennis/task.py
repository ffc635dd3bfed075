"""Ghast tennis's options and mission."""

import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, Literal, Self

import numpy as np
from gymnasium.spaces import Box
from numpy.typing import NDArray
from pydantic import Field

from simcraft.checked import option
from simcraft.tasks.ghast_tennis import court, planners, senses
from simcraft.tasks.ghast_tennis.court import CAGE, CLEAN_UP, GROUND, MOST_GHASTS, STEP_TICKS, Memory, Settings
from simcraft.tasks.task import Options, Task, check_ground
from simcraft_sim.camera.looks import entity_look
from simcraft_sim.capacity import Capacity
from simcraft_sim.compiled.records import Table
from simcraft_sim.entity_kinds import FIREBALL, GHAST
from simcraft_sim.errors import MissionError
from simcraft_sim.mission import elements as xml
from simcraft_sim.mission.level import SET_UP, Level, levels_of
from simcraft_sim.mission.orders import KILL, SUMMON

RANGE = 80  # as far as a client is told of a ghast
# A fireball is gone within three shots, and may be returned once more in that time.
FIREBALLS_A_GHAST = 6


@dataclass(frozen=True)
class GhastTennisOptions(Options):
    ghasts: Annotated[int, Field(ge=1, le=MOST_GHASTS)] = option(1, "how many at once, from 1 to 6")
    flying: bool = option(False, "ghasts fly, in place of riding minecarts that hang in the air")
    caged: bool = option(False, "the player stands in a cage, and can only turn and attack")
    arc: Annotated[int, Field(ge=30, le=360)] = option(360, "the degrees, straight ahead, within which ghasts start")
    seconds: Annotated[int, Field(ge=5, le=600)] = option(30, "the time limit")
    actions: Literal["discrete", "continuous"] = option("discrete", "continuous gives each control a number")

    def __post_init__(self) -> None:
        if self.caged and (self.flying or self.ghasts > 1):
            raise ValueError("a caged player faces one ghast that does not fly")
        if self.arc < (360 if self.caged else 30 * self.ghasts):
            raise ValueError("the arc needs 30 degrees for each ghast, and cannot be set for a caged player")


class GhastTennis(Task[GhastTennisOptions]):
    """Kill ghasts by hitting their fireballs back at them."""

    name = "ghast-tennis"
    options_class = GhastTennisOptions
    presets: ClassVar[Mapping[str, Mapping[str, Any]]] = {
        "final": {},
        "classic": {"caged": True},
        "moving": {"flying": True, "seconds": 60},
        "doubles": {"ghasts": 3, "seconds": 60},
    }
    figures = ("shots", "kills")
    head_start = 10  # for the set-up to reach the client
    map_key = "white is a ghast"
    sights = (entity_look(GHAST),), (entity_look(FIREBALL),)
    plan_record = planners.Plan
    generate = staticmethod(court.generate)
    observe = staticmethod(senses.observe)
    score = staticmethod(senses.score)
    planners: ClassVar = {"expert": planners.expert}

    def __init__(self, options: GhastTennisOptions) -> None:
        super().__init__(options)
        ghasts = options.ghasts
        self.actions, self.continuous = court.action_rows(options.caged), options.actions == "continuous"
        self.step_ticks, self.frame_ms = (STEP_TICKS, STEP_TICKS), 50 * STEP_TICKS
        self.mission = _mission(options)
        # Nothing here can change a block. Each ghast has a minecart, which may drop, and two kinds of loot.
        window = {"corner": (-2, 2, -2), "sides": (5, 4, 5)} if options.caged else {}
        self.capacity = Capacity(
            full=False,
            **window,
            chunks=0,
            updates=1,
            disturbed=1,
            entities=(4 + FIREBALLS_A_GHAST) * ghasts,
            stocks=0,
            touched=0,
        )
        self.state_space = Box(-1, 1, (senses.width(ghasts),), np.float32)
        self.state_labels = range(senses.width(ghasts))
        self.settings = Table.of(
            Settings,
            **{name: getattr(options, name) for name in ("ghasts", "flying", "caged", "arc")},
            command_delay=self.profile.usual_delay,
        )
        self.training_seconds = 60 if options.flying or ghasts > 1 else 30
        self.learner_settings = {
            "worlds": 1024,
            "horizon": 32,
            "width": 64,
            "discount": 0.98,
            "gae_lambda": 0.9,
            "entropy_weight": 0.01,
        }
        self.add_camera()

    def easier(self) -> list[dict[str, Any]]:
        """One ghast has a shorter observation than several."""
        options = self.options
        still = {"ghasts": min(options.ghasts, 2), "flying": False}
        stages = [still | {"arc": arc} for arc in sorted({min(arc, options.arc) for arc in (60, 180, 360)})]
        return [] if options.caged else [stage for stage in stages if not stage.items() <= vars(options).items()]

    def memories(self, count: int) -> Table:
        return Table(Memory, count, ghasts=self.options.ghasts, fireballs=2 * FIREBALLS_A_GHAST * self.options.ghasts)

    def blank_levels(self, count: int, *, whole: bool = True) -> Table:
        return Table(Level, count, orders=CLEAN_UP + self.options.ghasts)

    def fitted_to(self, mission: xml.Mission) -> Self:
        check_ground(mission, GROUND, "ghast tennis")
        orders = levels_of([mission], set_up=True)[0]["orders"]
        culls = np.flatnonzero((orders["what"] == KILL) & (orders["kind"] >> GHAST & 1 == 1))
        orders = orders[culls.max(initial=0) :]
        summons = orders[orders["what"] == SUMMON]
        flying, riding = int(np.sum(summons["kind"] == GHAST)), int(np.sum(summons["ridden"]))
        if not 1 <= flying + riding <= (1 if self.options.caged else MOST_GHASTS):
            raise MissionError(
                f"ghast tennis needs 1 to {MOST_GHASTS} ghasts, or one if caged: use DrawEntity, "
                f"or /summon after the line {SET_UP!r} in the description"
            )
        return type(self)(
            dataclasses.replace(self.options, ghasts=flying + riding, flying=flying > 0 and not self.options.caged)
        )

    def picture(self, senses: Any, memory: Any) -> NDArray[np.uint8]:
        from simcraft.tasks.ghast_tennis import pictures

        return pictures.picture(senses, memory, self.options.caged)

    def map(self, senses: Any) -> tuple[NDArray[np.uint8], tuple[int, int]]:
        from simcraft.tasks.ghast_tennis import pictures

        return pictures.floor_plan(senses)

    def text(self, senses: Any, memory: Any) -> str:
        from simcraft.tasks.ghast_tennis import pictures

        return pictures.text(senses, memory)


def _mission(options: GhastTennisOptions) -> xml.Mission:
    return xml.Mission(
        summary="Return the ghast's fireballs",
        start_time=1000,
        time_passes=False,
        weather="clear",
        world=xml.FlatWorldGenerator(GROUND),
        decorators=(xml.DrawingDecorator(CAGE),) * options.caged,
        server_quits=(
            xml.ServerQuitFromTimeUp(1000.0 * options.seconds, "time_up"),
            xml.ServerQuitWhenAnyAgentFinishes(),
        ),
        mode="Adventure",  # so that no episode leaves a hole for the next
        inventory=xml.Inventory(() if options.caged else (xml.InventoryItem(0, "diamond_sword"),)),
        handlers=(
            xml.ObservationFromFullStats(),
            xml.ObservationFromNearbyEntities((xml.Range("entities", RANGE, RANGE, RANGE),)),
            xml.ContinuousMovementCommands(),
            xml.ChatCommands(),
        ),
    )
