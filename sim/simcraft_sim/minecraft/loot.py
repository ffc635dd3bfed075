"""What mobs leave when they die."""

import numpy as np

from simcraft_sim.compiled.chance import below
from simcraft_sim.compiled.kernels import inline_rule
from simcraft_sim.entity_kinds import ENTITY_NAMED
from simcraft_sim.item_kinds import ITEM_KINDS, ITEM_META_SHIFT
from simcraft_sim.minecraft.bodies import Entity
from simcraft_sim.minecraft.drops import toss
from simcraft_sim.minecraft.state import MOB_LOOT, World

WOOL = ITEM_KINDS["wool"]

_NOTHING = ("air", 0, 0)
# Two drops, with the fewest and the most of each. Rare ones are left out.
_DROPS = {
    "Ghast": (("ghast_tear", 0, 1), ("gunpowder", 0, 2)),
    "Pig": (_NOTHING, ("porkchop", 1, 3)),
    "Cow MushroomCow": (("leather", 0, 2), ("beef", 1, 3)),
    "Chicken": (("feather", 0, 2), ("chicken", 1, 1)),
    "Sheep": (("wool", 1, 1), ("mutton", 1, 2)),
    "Rabbit": (("rabbit_hide", 0, 1), ("rabbit", 0, 1)),
    "Horse Donkey Mule Llama": (("leather", 0, 2), _NOTHING),
    "Zombie Husk ZombieVillager ZombieHorse": (("rotten_flesh", 0, 2), _NOTHING),
    "PigZombie": (("rotten_flesh", 0, 1), ("gold_nugget", 0, 1)),
    "Skeleton Stray": (("arrow", 0, 2), ("bone", 0, 2)),
    "WitherSkeleton SkeletonHorse": (("bone", 0, 2), _NOTHING),
    "Creeper": (("gunpowder", 0, 2), _NOTHING),
    "Spider CaveSpider": (("string", 0, 2), _NOTHING),
    "Enderman": (("ender_pearl", 0, 1), _NOTHING),
    "Slime": (("slime_ball", 0, 2), _NOTHING),
    "Blaze": (("blaze_rod", 0, 1), _NOTHING),
    "Squid": (("dye", 1, 3), _NOTHING),
    "PolarBear": (("fish", 0, 2), _NOTHING),
    "Guardian ElderGuardian": (("prismarine_shard", 0, 2), _NOTHING),
    "SnowMan": (("snowball", 0, 15), _NOTHING),
    "VillagerGolem": (("iron_ingot", 3, 5), _NOTHING),
}
_LOOT = np.zeros((len(ENTITY_NAMED), 2, 4), np.int16)
"""For each kind and drop: the item, the item if the mob was burning, the fewest and the most."""
for _names, _drops in _DROPS.items():
    _LOOT[[ENTITY_NAMED[name] for name in _names.split()]] = [
        (ITEM_KINDS[name], ITEM_KINDS.get(f"cooked_{name}", ITEM_KINDS[name]), *counts) for name, *counts in _drops
    ]


@inline_rule
def drop_loot(world: World, mob: Entity) -> None:
    for drop in range(0 if mob.lootless or world.rules_off & MOB_LOOT else 2):
        loot = _LOOT[mob.kind, drop]
        item, count = loot[1 if mob.fire else 0] + 0, loot[2] + below(mob.chance, loot[3] - loot[2] + 1)
        if item == WOOL:
            item, count = wool_of(mob), count * (not mob.sheared)
        toss(world, mob.chance, (mob.x, mob.y, mob.z), item, count)


@inline_rule
def wool_of(sheep: Entity) -> int:
    return WOOL | sheep.colour + 0 << ITEM_META_SHIFT
