"""The command handlers."""

from dataclasses import dataclass
from typing import Literal

from simcraft_sim.mission.elements.fields import nested, text


@dataclass(frozen=True)
class ModifierList:
    commands: tuple[str, ...] = text("command", default=())
    type: Literal["deny-list", "allow-list"] = "deny-list"


@dataclass(frozen=True, kw_only=True)
class CommandHandler:
    modifiers: ModifierList | None = nested(default=None)


@dataclass(frozen=True)
class DiscreteMovementCommands(CommandHandler):
    auto_fall: bool = False
    auto_jump: bool = False


@dataclass(frozen=True)
class ContinuousMovementCommands(CommandHandler):
    turn_speed_degs: float = 180.0


@dataclass(frozen=True)
class MissionQuitCommands(CommandHandler):
    quit_description: str = ""


@dataclass(frozen=True)
class ChatCommands(CommandHandler):
    pass


@dataclass(frozen=True)
class InventoryCommands(CommandHandler):
    pass


@dataclass(frozen=True)
class AbsoluteMovementCommands(CommandHandler):
    pass


@dataclass(frozen=True)
class SimpleCraftCommands(CommandHandler):
    view_to_craft: bool | None = text("ViewToCraft", default=None)
    """Malmo never reads it."""


@dataclass(frozen=True)
class NearbyCraftCommands(CommandHandler):
    view_to_craft: bool | None = text("ViewToCraft", default=None)


@dataclass(frozen=True)
class NearbySmeltCommands(CommandHandler):
    view_to_smelt: bool | None = text("ViewToSmelt", default=None)


@dataclass(frozen=True)
class PlaceCommands(CommandHandler):
    pass
