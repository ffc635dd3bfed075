"""The entities that are simulated: all of Malmo's mobs, and a few things."""

from typing import NamedTuple

import numpy as np

# The player's id, and that of no one.
PLAYER_ID, NOBODY = 0, -1

# Habits.
HOSTILE = 1 << 0  # vanishes in Peaceful
FIREPROOF = 1 << 1
SHUNS_SUN = 1 << 2
HUNTS_VILLAGERS = 1 << 3
NEUTRAL = 1 << 4  # attacks only who has hit it
NOCTURNAL = 1 << 5  # neutral by day
ZOMBIE_LIKE = HOSTILE | HUNTS_VILLAGERS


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
    """Of a stroll."""
    panic: float = 0.0
    """How many times that speed it runs at when hurt, if it does."""
    chase: float = 0.0
    """Likewise when it goes for a target."""
    damage: float = 0.0
    armour: float = 0.0
    follow_range: float = 16.0
    habits: int = 0
    like: str = ""
    """The kind that the camera shows it as, since that tells only `OWN_LOOKS` kinds apart."""
    approximated: str = ""
    """What of its behaviour is left out, if that could matter."""


def _mob(
    names: str, size: tuple[float, ...], health: float, speed: float, lacks: str = "", like: str = "", **figures: float
) -> EntityKind:
    """`names` has the chat id second, unless that is the name in lower case. `size` may end with the eyes' height."""
    name, chat_id, *_ = *names.split(), names.lower()
    width, height, eye, *_ = *size, 0.85 * size[1]
    kind = EntityKind(name, chat_id, width, height, eye, health, speed, like=like, approximated=lacks)
    return kind._replace(**figures)  # type: ignore[arg-type]


_MAN, _UNDEAD, _BONES, _HORSE = (0.6, 1.95, 1.62), (0.6, 1.95, 1.74), (0.6, 1.99, 1.74), (1.3964844, 1.6, 1.6)
_MITE, _BLOB = (0.4, 0.3, 0.1), (0.51, 0.51, 0.319)
_ZOMBIE = {"chase": 1, "damage": 3, "armour": 2, "follow_range": 35, "habits": ZOMBIE_LIKE | SHUNS_SUN}
_SKELETON = {"chase": 1.2, "damage": 2, "habits": HOSTILE | SHUNS_SUN}
_SPIDER = {"chase": 1.25, "damage": 2, "habits": HOSTILE | NOCTURNAL}
_BITER, _FIEND = {"chase": 1, "habits": HOSTILE}, HOSTILE | FIREPROOF
_PIGMAN, _WITHERED = _ZOMBIE | {"damage": 5, "habits": _FIEND | NEUTRAL}, _SKELETON | {"habits": _FIEND}
_ENDERMAN = {"chase": 1.5, "damage": 7, "follow_range": 64, "habits": HOSTILE | NEUTRAL}
_ILLAGER = {"chase": 1 / 0.6, "damage": 5, "follow_range": 12, "habits": ZOMBIE_LIKE}
_UNARMED, _HARMLESS = "it has no weapon, and fights hand to hand", "it does not attack"
_GROUNDED, _WILD = "it neither flies nor attacks", "it cannot be tamed or ridden"
_INERT, _STRANDED = "it neither moves nor attacks", "it neither swims nor attacks"

_TABLE = [
    EntityKind("Player", "player", 0.6, 1.8, 1.62, 20),
    EntityKind("Item", "item", 0.25, 0.25, 0.2125, 5),
    EntityKind("Arrow", "arrow", 0.5, 0.5, 0, 0),
    EntityKind("Fireball", "fireball", 1, 1, 0.85, 0),
    EntityKind("MinecartRideable", "minecart", 0.98, 0.7, 0.595, 4),
    _mob("Ghast", (4, 4, 2.6), 10, 0, habits=_FIEND),
    _mob("Pig", (0.9, 0.9, 0.765), 10, 0.25, panic=1.25),
    _mob("Cow", (0.9, 1.4, 1.3), 10, 0.2, panic=2),
    _mob("Chicken", (0.4, 0.7, 0.7), 4, 0.25, panic=1.4),
    _mob("Sheep", (0.9, 1.3, 1.235), 8, 0.23, panic=1.25),
    _mob("Villager", _MAN, 20, 0.3, "it does not trade, use doors or turn into a zombie"),
    _mob("Zombie", _UNDEAD, 20, 0.23, "", "", **_ZOMBIE),
    _mob("Skeleton", _BONES, 20, 0.25, _UNARMED, "", **_SKELETON),
    _mob("Creeper", (0.6, 1.7), 20, 0.2, "it neither chases nor explodes", habits=HOSTILE),
    _mob("Spider", (1.4, 0.9, 0.65), 16, 0.24, "it neither climbs nor leaps", "", **_SPIDER),
    _mob("Endermite", _MITE, 8, 0.25, "it does not die of age", "", damage=2, **_BITER),
    _mob("Slime", _BLOB, 1, 0, "it is of the smallest size, and does not hop", habits=HOSTILE),
    _mob("Horse", _HORSE, 53, 0.1575, _WILD, panic=1.7),
    # The rest share a look.
    _mob("Husk", _UNDEAD, 20, 0.23, "its blows bring no hunger", "Zombie", **_ZOMBIE | {"habits": ZOMBIE_LIKE}),
    _mob("ZombieVillager zombie_villager", _UNDEAD, 20, 0.23, "it cannot be cured", "Zombie", **_ZOMBIE),
    _mob("PigZombie zombie_pigman", _UNDEAD, 20, 0.23, "it has no sword, and calls no others", "Zombie", **_PIGMAN),
    _mob("Giant", (3.6, 10.8, 10.44), 100, 0, "", "Zombie", habits=HOSTILE),
    _mob("Stray", _BONES, 20, 0.25, _UNARMED, "Skeleton", **_SKELETON),
    _mob("WitherSkeleton wither_skeleton", (0.7, 2.4, 2.1), 20, 0.25, _UNARMED, "Skeleton", **_WITHERED),
    _mob("Enderman", (0.6, 2.9, 2.55), 40, 0.3, "it minds no stare, and does not teleport", "Skeleton", **_ENDERMAN),
    _mob("CaveSpider cave_spider", (0.7, 0.5, 0.45), 12, 0.24, "it neither climbs nor poisons", "Spider", **_SPIDER),
    _mob("Silverfish", _MITE, 8, 0.25, "it neither hides nor calls others", "Endermite", damage=1, **_BITER),
    _mob("VindicationIllager vindication_illager", _MAN, 24, 0.21, _UNARMED, "Villager", **_ILLAGER),
    _mob("EvocationIllager evocation_illager", _MAN, 24, 0.3, _HARMLESS, "Villager", habits=HOSTILE),
    _mob("Witch", _MAN, 26, 0.25, _HARMLESS, "Villager", habits=HOSTILE),
    _mob("Vex", (0.4, 0.8), 14, 0, _GROUNDED, "Skeleton", habits=_FIEND),
    _mob("Blaze", (0.6, 1.8), 20, 0.23, _GROUNDED, "Creeper", habits=_FIEND),
    _mob("WitherBoss wither", (0.9, 3.5), 300, 0, _GROUNDED, "Skeleton", armour=4, habits=_FIEND),
    _mob("EnderDragon ender_dragon", (16, 8), 200, 0, _GROUNDED, "Spider", habits=FIREPROOF),
    _mob("LavaSlime magma_cube", _BLOB, 1, 0, _INERT, "Slime", armour=3, habits=_FIEND),
    _mob("Shulker", (1, 1, 0.5), 30, 0, _INERT, "Slime", habits=FIREPROOF),
    _mob("Guardian", (0.85, 0.85, 0.425), 30, 0, _STRANDED, "Slime", habits=HOSTILE),
    _mob("ElderGuardian elder_guardian", (1.9975, 1.9975, 0.999), 80, 0, _STRANDED, "Slime", habits=HOSTILE),
    _mob("Squid", (0.8, 0.8, 0.4), 10, 0, "it neither swims nor needs water", "Slime"),
    _mob("Bat", (0.5, 0.9, 0.45), 6, 0, "it does not fly", "Chicken"),
    _mob("Rabbit", (0.4, 0.5), 3, 0.18, "it walks, and is not shy", "Chicken", panic=2.2),
    _mob("MushroomCow mooshroom", (0.9, 1.4, 1.3), 10, 0.2, "it gives no stew or mushrooms", "Cow", panic=2),
    _mob("Wolf", (0.6, 0.85, 0.68), 8, 0.3, "it cannot be tamed, and does not attack", "Horse"),
    _mob("Ozelot ocelot", (0.6, 0.7), 10, 0.24, "it cannot be tamed, and is not shy", "Horse"),
    _mob("PolarBear polar_bear", (1.3, 1.4), 30, 0.25, _HARMLESS, "Sheep"),
    _mob("Donkey", _HORSE, 53, 0.1225, _WILD, "Horse", panic=1.7),
    _mob("Mule", _HORSE, 53, 0.1225, _WILD, "Horse", panic=1.7),
    _mob("Llama", (0.9, 1.87, 1.87), 53, 0.1225, _WILD, "Horse", panic=1.7),
    _mob("SkeletonHorse skeleton_horse", _HORSE, 15, 0.14, _WILD, "Horse", panic=1.7),
    _mob("ZombieHorse zombie_horse", _HORSE, 15, 0.14, _WILD, "Horse", panic=1.7),
    _mob("SnowMan snowman", (0.7, 1.9, 1.7), 4, 0.2, "it neither throws nor leaves snow", "Creeper"),
    _mob("VillagerGolem villager_golem", (1.4, 2.7), 100, 0.15, _HARMLESS, "Villager"),
]
ENTITY_KINDS = dict(enumerate(_TABLE))
ENTITY_NAMED = {entity.name: kind for kind, entity in ENTITY_KINDS.items()}

PLAYER, ITEM, ARROW, FIREBALL, MINECART, GHAST, PIG, COW, CHICKEN, SHEEP, VILLAGER, ZOMBIE = range(12)
UNKNOWN_ENTITY = len(_TABLE)
ANIMALS = (PIG, COW, CHICKEN)
"""The mobs that walk in the built-in tasks. Those after them need a full world."""
MOBS = tuple(range(GHAST, len(_TABLE)))

WIDTH, HEIGHT, EYE, HEALTH, SPEED, PANIC, CHASE, ATTACK_DAMAGE, MOB_ARMOUR, FOLLOW_RANGE = (
    np.array(column, np.float64) for column in [*zip(*_TABLE, strict=True)][2:-3]
)
HABITS = np.array([entity.habits for entity in _TABLE], np.uint8)
LOOKS_LIKE = np.array([ENTITY_NAMED[entity.like or entity.name] for entity in _TABLE], np.uint8)
OWN_LOOKS = {kind: entity for kind, entity in ENTITY_KINDS.items() if not entity.like}
