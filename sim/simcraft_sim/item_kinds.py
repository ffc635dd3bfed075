"""The items that are simulated.

An item's *kind* is its Minecraft id, which for a block is the block's. An *item* adds 4,096 times its metadata.
"""

import numpy as np

from simcraft_sim.blocks import BY_KIND, BY_NAME, KIND, META_SHIFT, attributes_of, state_of
from simcraft_sim.compiled.records import U16, Record
from simcraft_sim.errors import MissionError

ITEM_KIND, ITEM_META_SHIFT = 0xFFF, 12
KINDS = 512
SLOTS, HOTBAR_SLOTS, MAIN_SLOTS, OFF_HAND = 41, 9, 36, 40
"""Armour lies between the main slots and the off hand."""


class Stack(Record):
    item: U16
    count: U16


HAND, SWORD, SHOVEL, PICKAXE, AXE = range(5)
_TOOLS = {"sword": SWORD, "shovel": SHOVEL, "pickaxe": PICKAXE, "axe": AXE}
_PIECES = ("helmet", "chestplate", "leggings", "boots")

# For each material: its digging speed, its tier, what it adds to damage, and an axe's damage and attacks a second.
_TOOL_MATERIALS = {
    "wooden": (2, 0, 0, 7, 0.8),
    "stone": (4, 1, 1, 9, 0.8),
    "iron": (6, 2, 2, 9, 0.9),
    "diamond": (8, 3, 3, 9, 1.0),
    "golden": (12, 0, 0, 7, 1.0),
}
_ARMOUR_POINTS = {
    "leather": (1, 3, 2, 1),
    "chainmail": (2, 5, 4, 1),
    "iron": (2, 6, 5, 2),
    "diamond": (3, 8, 6, 3),
    "golden": (2, 5, 3, 1),
}


def _tools(*materials: str) -> str:
    return " ".join(f"{material}_{tool}" for material in materials for tool in _TOOLS)


# Minecraft numbers its items from 256, in this order, up to a gap in what is listed here.
_RUNS = {
    256: "iron_shovel iron_pickaxe iron_axe flint_and_steel apple bow arrow coal diamond iron_ingot gold_ingot",
    267: f"iron_sword {_tools('wooden', 'stone', 'diamond')} stick",
    283: f"{_tools('golden')} string feather gunpowder",
    296: "wheat bread " + " ".join(f"{material}_{piece}" for material in _ARMOUR_POINTS for piece in _PIECES),
    319: "porkchop cooked_porkchop painting golden_apple",
    328: "minecart saddle iron_door redstone snowball",
    334: "leather",
    337: "clay_ball reeds paper book",
    344: "egg",
    348: "glowstone_dust fish cooked_fish dye bone sugar cake bed repeater cookie filled_map shears melon",
    363: "beef cooked_beef chicken cooked_chicken",
    370: "ghast_tear",
    375: "spider_eye",
    388: "emerald",
    391: "carrot potato baked_potato",
    400: "pumpkin_pie",
    406: "quartz",
    410: "prismarine_crystals rabbit cooked_rabbit",
    423: "mutton cooked_mutton",
}
ITEM_NAMES = {kind: block.name for kind, block in BY_KIND.items()} | {
    kind: name for first, names in _RUNS.items() for kind, name in enumerate(names.split(), first)
}
ITEM_KINDS = {name: kind for kind, name in ITEM_NAMES.items()}

STACK_SIZE = np.full(KINDS, 64, np.uint8)
TOOL, TIER, ARMOUR, TOUGHNESS = (np.zeros(KINDS, np.uint8) for _ in range(4))
DIGGING_SPEED, DAMAGE, ATTACK_RATE = (np.full(KINDS, usual, np.float32) for usual in (1, 1, 4))

for _material, (_speed, _tier, _bonus, *_axe) in _TOOL_MATERIALS.items():
    _attacks = {"sword": (4 + _bonus, 1.6), "shovel": (2.5 + _bonus, 1), "pickaxe": (2 + _bonus, 1.2), "axe": _axe}
    for _name, _tool in _TOOLS.items():
        _kind = ITEM_KINDS[f"{_material}_{_name}"]
        TOOL[_kind], TIER[_kind], DIGGING_SPEED[_kind], STACK_SIZE[_kind] = _tool, _tier, _speed, 1
        DAMAGE[_kind], ATTACK_RATE[_kind] = _attacks[_name]
for _material, _points in _ARMOUR_POINTS.items():
    _kinds = [ITEM_KINDS[f"{_material}_{piece}"] for piece in _PIECES]
    ARMOUR[_kinds], TOUGHNESS[_kinds], STACK_SIZE[_kinds] = _points, 2 * (_material == "diamond"), 1
STACK_SIZE[[ITEM_KINDS[name] for name in ("flint_and_steel", "bow", "minecart", "saddle", "cake", "bed", "shears")]] = 1
STACK_SIZE[[ITEM_KINDS[name] for name in ("egg", "snowball")]] = 16

HAS_VARIANTS = np.zeros(KIND + 1, np.bool_)
"""Whether a block's metadata stays with it as an item: a colour or a material does, a half or a facing does not."""
HAS_VARIANTS[[block.kind for block in BY_KIND.values() if len(block.metas) > 2 and block.attribute != "face"]] = True


def item_of(name: str, variant: str | None = None, colour: str | None = None) -> int:
    if name not in ITEM_KINDS:
        raise MissionError(f"the item {name!r} is not simulated; use one of {', '.join(sorted(ITEM_KINDS))}")
    if name not in BY_NAME or not HAS_VARIANTS[kind := ITEM_KINDS[name]]:
        return ITEM_KINDS[name]
    return kind | state_of(name, variant=variant, colour=colour) >> META_SHIFT << ITEM_META_SHIFT


def item_attributes(item: int) -> dict[str, str]:
    """The XML attributes that name this item."""
    kind = item & ITEM_KIND
    return attributes_of(kind | item >> ITEM_META_SHIFT << META_SHIFT) if kind <= KIND else {"type": ITEM_NAMES[kind]}
