"""The root element."""

from dataclasses import dataclass
from typing import Literal

from simcraft_sim.mission.elements.agent import AgentHandler
from simcraft_sim.mission.elements.fields import attribute, nested, text
from simcraft_sim.mission.elements.inventory import Inventory
from simcraft_sim.mission.elements.places import Placement
from simcraft_sim.mission.elements.quits import ServerQuitFromTimeUp, ServerQuitWhenAnyAgentFinishes
from simcraft_sim.mission.elements.world import Decorator, Drawing, DrawingDecorator, FlatWorldGenerator

_CONDITIONS = "ServerSection/ServerInitialConditions"
_SERVER = "ServerSection/ServerHandlers"
AGENT_HANDLERS = "AgentSection/AgentHandlers"


@dataclass(frozen=True, kw_only=True)
class Mission:
    """A mission for one agent. The fields are in the order that Malmo's schema wants."""

    schema_version: str | None = attribute("", "SchemaVersion", default=None)
    summary: str = text("About/Summary", default="")
    description: str | None = text("About/Description", default=None)
    ms_per_tick: int = text("ModSettings/MsPerTick", default=50)
    offscreen: bool | None = text("ModSettings/PrioritiseOffscreenRendering", default=None)
    start_time: int | None = text(f"{_CONDITIONS}/Time/StartTime", default=None)
    time_passes: bool = text(f"{_CONDITIONS}/Time/AllowPassageOfTime", default=True)
    weather: Literal["normal", "clear", "rain", "thunder"] = text(f"{_CONDITIONS}/Weather", default="normal")
    allow_spawning: bool = text(f"{_CONDITIONS}/AllowSpawning", default=False)
    allowed_mobs: str | None = text(f"{_CONDITIONS}/AllowedMobs", default=None)
    world: FlatWorldGenerator = nested(_SERVER, default=FlatWorldGenerator())
    decorators: tuple[Decorator, ...] = nested(_SERVER, default=())
    server_quits: tuple[ServerQuitFromTimeUp | ServerQuitWhenAnyAgentFinishes, ...] = nested(_SERVER, default=())
    mode: Literal["Survival", "Creative", "Adventure"] = attribute("AgentSection", "mode", default="Survival")
    name: str = text("AgentSection/Name", default="Agent")
    placement: Placement | None = nested("AgentSection/AgentStart", default=None)
    inventory: Inventory | None = nested("AgentSection/AgentStart", default=None)
    ender_box: Inventory | None = nested("AgentSection/AgentStart", "EnderBoxInventory", default=None)
    handlers: tuple[AgentHandler, ...] = nested(AGENT_HANDLERS, default=())

    @property
    def draws(self) -> tuple[Drawing, ...]:
        """Those that are written out. `decorators.drawn_out` adds what the other decorators make up."""
        return tuple(draw for each in self.decorators if isinstance(each, DrawingDecorator) for draw in each.draws)
