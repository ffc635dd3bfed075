"""What the agent starts with."""

from dataclasses import dataclass

from simcraft_sim.mission.elements.fields import nested


@dataclass(frozen=True)
class InventoryObject:
    slot: int
    type: str
    quantity: int = 1
    variant: str | None = None
    colour: str | None = None


@dataclass(frozen=True)
class InventoryItem(InventoryObject):
    pass


@dataclass(frozen=True)
class InventoryBlock(InventoryObject):
    pass


@dataclass(frozen=True)
class Inventory:
    """It replaces whatever an earlier mission left."""

    things: tuple[InventoryObject | InventoryItem | InventoryBlock, ...] = nested(default=())
