"""The handlers that end a mission, and what they match, which rewards share."""

from dataclasses import dataclass

from simcraft_sim.mission.elements.fields import attribute, nested
from simcraft_sim.mission.elements.places import MarkerQuit


@dataclass(frozen=True, kw_only=True)
class BlockSpec:
    """Blocks to match. Each field is a list of words, separated by spaces."""

    type: str
    variant: str = ""
    colour: str = ""
    amount: int = 1


@dataclass(frozen=True, kw_only=True)
class MobQuit:
    type: str
    description: str = ""
    anywhere: bool = attribute("", "global", default=False)


@dataclass(frozen=True)
class AgentQuitFromCatchingMob:
    mobs: tuple[MobQuit, ...] = nested(tag="Mob")


@dataclass(frozen=True)
class BlockQuit(BlockSpec):
    description: str = ""


@dataclass(frozen=True)
class AgentQuitFromTouchingBlockType:
    blocks: tuple[BlockQuit, ...] = nested(tag="Block")


@dataclass(frozen=True)
class ItemQuit(BlockSpec):
    description: str = ""


@dataclass(frozen=True)
class ItemQuitHandler:
    items: tuple[ItemQuit, ...] = nested(tag="Item")


@dataclass(frozen=True)
class AgentQuitFromCollectingItem(ItemQuitHandler):
    pass


@dataclass(frozen=True)
class AgentQuitFromCollectingItemQuantity(ItemQuitHandler):
    pass


@dataclass(frozen=True)
class AgentQuitFromPossessingItem(ItemQuitHandler):
    pass


@dataclass(frozen=True)
class AgentQuitFromCraftingItem(ItemQuitHandler):
    pass


@dataclass(frozen=True)
class AgentQuitFromSmeltingItem(ItemQuitHandler):
    pass


@dataclass(frozen=True)
class AgentQuitFromReachingPosition:
    markers: tuple[MarkerQuit, ...] = nested(tag="Marker")


@dataclass(frozen=True)
class Quota:
    commands: str
    quota: int
    description: str = ""


@dataclass(frozen=True)
class AgentQuitFromReachingCommandQuota:
    total: int | None = None
    description: str = ""
    quotas: tuple[Quota, ...] = nested(default=())


@dataclass(frozen=True)
class AgentQuitFromTimeUp:
    time_limit_ms: float
    description: str = ""


@dataclass(frozen=True)
class ServerQuitFromTimeUp:
    time_limit_ms: float
    description: str = ""


@dataclass(frozen=True)
class ServerQuitWhenAnyAgentFinishes:
    description: str = ""
