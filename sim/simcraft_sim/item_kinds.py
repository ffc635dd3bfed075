"""The items: all that Malmo names.

An item's *kind* is its Minecraft id, which for a block is the block's. An *item* adds 4,096 times its metadata.
"""

import numpy as np

from simcraft_sim.blocks import BY_KIND, BY_NAME, COLOURS, KIND, STONES, WOODS
from simcraft_sim.compiled.records import U16, Record
from simcraft_sim.errors import MissionError

ITEM_KIND, ITEM_META_SHIFT = 0xFFF, 12
KINDS = 512
SLOTS, HOTBAR_SLOTS, MAIN_SLOTS, OFF_HAND = 41, 9, 36, 40
"""Armour lies between the main slots and the off hand."""


class Stack(Record):
    item: U16
    count: U16


HAND, SWORD, SHOVEL, PICKAXE, AXE, SHEARS, HOE = range(7)
_TOOLS = {"sword": SWORD, "shovel": SHOVEL, "pickaxe": PICKAXE, "axe": AXE}
_PIECES = {"helmet": 11, "chestplate": 16, "leggings": 15, "boots": 13}  # each with its share of durability

# For each material: its digging speed, its tier, what it adds to damage, its uses, and an axe's damage and rate.
_TOOL_MATERIALS = {
    "wooden": (2, 0, 0, 59, 7, 0.8),
    "stone": (4, 1, 1, 131, 9, 0.8),
    "iron": (6, 2, 2, 250, 9, 0.9),
    "diamond": (8, 3, 3, 1561, 9, 1.0),
    "golden": (12, 0, 0, 32, 7, 1.0),
}
# Its durability, and the points of each piece.
_ARMOUR_MATERIALS = {
    "leather": (5, 1, 3, 2, 1),
    "chainmail": (15, 2, 5, 4, 1),
    "iron": (15, 2, 6, 5, 2),
    "diamond": (33, 3, 8, 6, 3),
    "golden": (7, 2, 5, 3, 1),
}
# Food points, and saturation.
_FOODS = {
    "apple chorus_fruit": (4, 2.4),
    "golden_apple": (4, 9.6),
    "bread baked_potato cooked_fish cooked_rabbit": (5, 6),
    "carrot": (3, 3.6),
    "golden_carrot": (6, 14.4),
    "potato": (1, 0.6),
    "beetroot": (1, 1.2),
    "melon chicken mutton poisonous_potato": (2, 1.2),
    "cookie fish": (2, 0.4),
    "beef porkchop rabbit": (3, 1.8),
    "cooked_beef cooked_porkchop": (8, 12.8),
    "cooked_chicken mushroom_stew beetroot_soup": (6, 7.2),
    "cooked_mutton": (6, 9.6),
    "rabbit_stew": (10, 12),
    "pumpkin_pie": (8, 4.8),
    "rotten_flesh": (4, 0.8),
    "spider_eye": (2, 3.2),
}


def _each(firsts: str, seconds: str) -> str:
    return " ".join(f"{first}_{second}" for first in firsts.split() for second in seconds.split())


_KIT, _OTHER_WOODS = " ".join(_TOOLS), " ".join(WOODS[1:])
_RECORDS = _each("record", "13 cat blocks chirp far mall mellohi stal strad ward 11 wait")
_RUNS = {
    256: "iron_shovel iron_pickaxe iron_axe flint_and_steel apple bow arrow coal diamond iron_ingot gold_ingot",
    267: f"iron_sword {_each('wooden stone diamond', _KIT)} stick bowl mushroom_stew {_each('golden', _KIT)}",
    287: f"string feather gunpowder {_each(' '.join(_TOOL_MATERIALS), 'hoe')} wheat_seeds wheat bread",
    298: _each(" ".join(_ARMOUR_MATERIALS), " ".join(_PIECES)),
    318: "flint porkchop cooked_porkchop painting golden_apple sign wooden_door bucket water_bucket lava_bucket",
    328: "minecart saddle iron_door redstone snowball boat leather milk_bucket brick clay_ball reeds paper book",
    341: "slime_ball chest_minecart furnace_minecart egg compass fishing_rod clock glowstone_dust fish cooked_fish",
    351: "dye bone sugar cake bed repeater cookie filled_map shears melon pumpkin_seeds melon_seeds beef cooked_beef",
    365: "chicken cooked_chicken rotten_flesh ender_pearl blaze_rod ghast_tear gold_nugget nether_wart potion",
    374: "glass_bottle spider_eye fermented_spider_eye blaze_powder magma_cream brewing_stand cauldron ender_eye",
    382: "speckled_melon spawn_egg experience_bottle fire_charge writable_book written_book emerald item_frame",
    390: "flower_pot carrot potato baked_potato poisonous_potato map golden_carrot skull carrot_on_a_stick",
    399: "nether_star pumpkin_pie fireworks firework_charge enchanted_book comparator netherbrick quartz tnt_minecart",
    408: "hopper_minecart prismarine_shard prismarine_crystals rabbit cooked_rabbit rabbit_stew rabbit_foot",
    415: f"rabbit_hide armor_stand {_each('iron golden diamond', 'horse_armor')} lead name_tag command_block_minecart",
    423: f"mutton cooked_mutton banner end_crystal {_each(_OTHER_WOODS, 'door')} chorus_fruit chorus_fruit_popped",
    434: "beetroot beetroot_seeds beetroot_soup dragon_breath splash_potion spectral_arrow tipped_arrow",
    441: f"lingering_potion shield elytra {_each(_OTHER_WOODS, 'boat')} totem_of_undying shulker_shell",
    452: "iron_nugget",
    500: _RECORDS,  # the game has them from 2,256, which would make every table four times as long
}
ITEM_NAMES = {kind: block.name for kind, block in BY_KIND.items()} | {
    kind: name for first, names in _RUNS.items() for kind, name in enumerate(names.split(), first)
}
ITEM_KINDS = {name: kind for kind, name in ITEM_NAMES.items()}
"""A door, a bed or the like has one name as a block and as an item. This gives the item."""


def kinds_named(names: str) -> list[int]:
    return [ITEM_KINDS[name] for name in names.split()]


def kinds_ending_in(*ends: str) -> list[int]:
    return [kind for name, kind in ITEM_KINDS.items() if name.endswith(ends)]


STACK_SIZE = np.full(KINDS, 64, np.uint8)
TOOL, TIER, ARMOUR, TOUGHNESS, WORN_IN, FOOD, SATURATION_TENTHS = (np.zeros(KINDS, np.uint8) for _ in range(7))
DURABILITY = np.zeros(KINDS, np.uint16)
DIGGING_SPEED, DAMAGE, ATTACK_RATE = (np.full(KINDS, usual, np.float32) for usual in (1, 1, 4))

for _material, (_speed, _tier, _bonus, _uses, *_axe) in _TOOL_MATERIALS.items():
    _attacks = {"sword": (4 + _bonus, 1.6), "shovel": (2.5 + _bonus, 1), "pickaxe": (2 + _bonus, 1.2), "axe": _axe}
    for _name, _tool in _TOOLS.items():
        _kind = ITEM_KINDS[f"{_material}_{_name}"]
        TOOL[_kind], TIER[_kind], DURABILITY[_kind] = _tool, _tier, _uses
        DIGGING_SPEED[_kind] = 1 if _tool == SWORD else _speed
        DAMAGE[_kind], ATTACK_RATE[_kind] = _attacks[_name]
    _kind = ITEM_KINDS[f"{_material}_hoe"]
    TOOL[_kind], ATTACK_RATE[_kind], DURABILITY[_kind] = HOE, 1 + _bonus, _uses
for _material, (_uses, *_points) in _ARMOUR_MATERIALS.items():
    _kinds = [ITEM_KINDS[f"{_material}_{piece}"] for piece in _PIECES]
    ARMOUR[_kinds], TOUGHNESS[_kinds] = _points, 2 * (_material == "diamond")
    DURABILITY[_kinds], WORN_IN[_kinds] = [_uses * share for share in _PIECES.values()], range(OFF_HAND - 1, 35, -1)
for _names, (_food, _saturation) in _FOODS.items():
    FOOD[kinds_named(_names)], SATURATION_TENTHS[kinds_named(_names)] = _food, round(10 * _saturation)
TOOL[ITEM_KINDS["shears"]] = SHEARS
DURABILITY[kinds_named("shears flint_and_steel fishing_rod bow carrot_on_a_stick shield elytra")] = (
    *(238, 64, 64, 384, 25, 336, 432),
)
STACK_SIZE[kinds_named("egg snowball ender_pearl sign bucket written_book armor_stand banner")] = 16
STACK_SIZE[kinds_named(f"saddle cake bed writable_book enchanted_book totem_of_undying {_RECORDS}")] = 1
STACK_SIZE[kinds_ending_in("_bucket", "minecart", "boat", "potion", "_stew", "_soup", "horse_armor", "shulker_box")] = 1
STACK_SIZE[DURABILITY > 0] = 1

_FLOWERS = "poppy blue_orchid allium houstonia red_tulip orange_tulip white_tulip pink_tulip oxeye_daisy"
_INFESTED = "stone cobblestone stone_brick mossy_brick cracked_brick chiseled_brick"
_KINDS_OF = {
    **dict.fromkeys(("wool", "carpet", "stained_glass", "stained_glass_pane"), ("colour", COLOURS)),
    **{"stained_hardened_clay": ("colour", COLOURS), "dye": ("colour", COLOURS[::-1]), "stone": ("variant", STONES)},
    **dict.fromkeys(("planks", "sapling"), ("variant", WOODS)),
    **dict.fromkeys(("log", "leaves"), ("variant", WOODS[:4])),
    **dict.fromkeys(("log2", "leaves2"), ("variant", WOODS[4:])),
    **{"red_flower": ("variant", tuple(_FLOWERS.split())), "monster_egg": ("variant", tuple(_INFESTED.split()))},
}
WORDS: dict[str, tuple[str, tuple[str, ...]]] = {
    **_KINDS_OF,
    "yellow_flower": ("variant", ("dandelion",)),
    # Malmo takes the first of a block's properties that it has a word for, and here that is the half.
    **dict.fromkeys(("stone_slab", "stone_slab2", "wooden_slab"), ("variant", ("bottom",) * 8)),
    "double_plant": ("variant", ("lower",) * 6),
}
"""The attribute that Malmo gives an item, and its word for each metadata value. Fish and spawn eggs have none."""

HAS_VARIANTS = np.zeros(KIND + 1, np.bool_)
"""Whether Malmo tells a block's colours or materials apart when it is an item."""
HAS_VARIANTS[[block.kind for name, block in BY_NAME.items() if name in _KINDS_OF]] = True

_NO_ITEM = (
    "flowing_water water flowing_lava lava fire portal end_portal end_gateway piston_head piston_extension frosted_ice "
    "double_stone_slab double_stone_slab2 double_wooden_slab purpur_double_slab redstone_wire tripwire lit_furnace "
    "lit_redstone_ore lit_redstone_lamp unlit_redstone_torch daylight_detector_inverted pumpkin_stem melon_stem "
    f"cocoa carrots potatoes beetroots {_each('standing wall', 'sign banner')} "
    + _each("unpowered powered", "repeater comparator")
).split()


def item_of(name: str, variant: str | None = None, colour: str | None = None) -> int:
    """As in Malmo, a word that the item lacks is ignored, and a block that cannot be held, such as lava, is air."""
    if name not in ITEM_KINDS:
        raise MissionError(f"there is no item {name!r} in Minecraft 1.11.2, or it is not simulated")
    attribute, words = WORDS.get(name, ("", ()))
    word = colour if attribute == "colour" else variant
    return 0 if name in _NO_ITEM else ITEM_KINDS[name] | (words.index(word) if word in words else 0) << ITEM_META_SHIFT


def item_words(item: int) -> dict[str, str]:
    """The `colour` or `variant` that Malmo reports, if any."""
    attribute, words = WORDS.get(ITEM_NAMES[item & ITEM_KIND], ("", ()))
    return {attribute: words[meta]} if (meta := item >> ITEM_META_SHIFT) < len(words) else {}


def item_attributes(item: int) -> dict[str, str]:
    """The XML attributes that name this item."""
    return {"type": ITEM_NAMES[item & ITEM_KIND]} | (item_words(item) if item >> ITEM_META_SHIFT else {})


UNSIMULATED_USES = (
    kinds_named("ender_pearl ender_eye fishing_rod shield chorus_fruit elytra map glass_bottle")
    + kinds_ending_in("potion", "boat"),
    kinds_named("painting item_frame armor_stand end_crystal fireworks") + kinds_ending_in("minecart"),
    kinds_named("saddle lead"),
)
"""Items whose use is not simulated: on nothing, on a block, and on a mob."""
