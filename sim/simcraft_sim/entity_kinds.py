"""The entities that are simulated."""

from typing import NamedTuple

import numpy as np

PLAYER, ITEM, ARROW, FIREBALL, MINECART, GHAST, PIG, COW, CHICKEN, UNKNOWN_ENTITY = range(10)
ANIMALS = (PIG, COW, CHICKEN)
MOBS = (GHAST, *ANIMALS)

# The player's id, and that of no one.
PLAYER_ID, NOBODY = 0, -1


class EntityKind(NamedTuple):
    name: str
    """As Malmo's XML and observations have it."""
    id: str
    """As chat commands have it."""
    width: float
    height: float
    eye: float
    health: float
    speed: float = 0.0
    panic: float = 0.0
    """How many times that speed it runs at."""
    approximated: str = ""
    """What of its behaviour is left out, if that could matter."""


ENTITY_KINDS = {
    PLAYER: EntityKind("Player", "player", 0.6, 1.8, 1.62, 20),
    ITEM: EntityKind("Item", "item", 0.25, 0.25, 0.2125, 5),
    ARROW: EntityKind("Arrow", "arrow", 0.5, 0.5, 0, 0),
    FIREBALL: EntityKind("Fireball", "fireball", 1, 1, 0.85, 0),
    MINECART: EntityKind("MinecartRideable", "minecart", 0.98, 0.7, 0.595, 4),
    GHAST: EntityKind("Ghast", "ghast", 4, 4, 2.6, 10),
    PIG: EntityKind("Pig", "pig", 0.9, 0.9, 0.765, 10, 0.25, 1.25),
    COW: EntityKind("Cow", "cow", 0.9, 1.4, 1.3, 10, 0.2, 2),
    CHICKEN: EntityKind("Chicken", "chicken", 0.4, 0.7, 0.7, 4, 0.25, 1.4),
}
ENTITY_NAMED = {entity.name: kind for kind, entity in ENTITY_KINDS.items()}
WIDTH, HEIGHT, EYE, HEALTH, SPEED, PANIC = (
    np.array(column, np.float64) for column in [*zip(*ENTITY_KINDS.values(), strict=True)][2:-1]
)
