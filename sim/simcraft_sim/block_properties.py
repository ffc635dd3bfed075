"""What each block's metadata means: the game's properties for each value that the block can have."""

import itertools
from collections.abc import Sequence

Word = str | int | bool
States = dict[int, dict[str, Word]]
"""Properties by metadata. The default state comes first."""
Field = Sequence[tuple[int, dict[str, Word]]]
"""Some bits of the metadata: each of their values, with what it says. The default comes first."""

COLOURS = (
    *("WHITE", "ORANGE", "MAGENTA", "LIGHT_BLUE", "YELLOW", "LIME", "PINK", "GRAY"),
    *("SILVER", "CYAN", "PURPLE", "BLUE", "BROWN", "GREEN", "RED", "BLACK"),
)
STONES = ("stone", "granite", "smooth_granite", "diorite", "smooth_diorite", "andesite", "smooth_andesite")
WOODS = ("oak", "spruce", "birch", "jungle", "acacia", "dark_oak")
FLOWERS = "poppy blue_orchid allium houstonia red_tulip orange_tulip white_tulip pink_tulip oxeye_daisy"
INFESTED = "stone cobblestone stone_brick mossy_brick cracked_brick chiseled_brick"
TRACKS = "north_south east_west ascending_east ascending_west ascending_north ascending_south"
CURVES = "south_east south_west north_west north_east"
SCHEMA_VARIANTS = {
    *STONES,
    *WOODS,
    *f"dandelion {FLOWERS} {INFESTED} {TRACKS} {CURVES} top bottom head foot upper lower".split(),
}
"""The values of properties that Malmo's XML has a word for."""


def _field(name: str, words: str | Sequence[Word], step: int = 1, default: Word | None = None) -> Field:
    """The words go with 0, `step`, twice that and so on. A dash stands for a value that is not used."""
    listed = words.split() if isinstance(words, str) else words
    values = [(index * step, {name: word}) for index, word in enumerate(listed) if word != "-"]
    return sorted(values, key=lambda value: value[1][name] != default)


def _flag(name: str, bit: int) -> Field:
    return _field(name, (False, True), bit)


def _count(name: str, values: int, step: int = 1) -> Field:
    return _field(name, range(values), step)


def _always(base: int = 0, /, **properties: Word) -> Field:
    """What the game works out from the neighbours has its default in the state that Malmo reads."""
    return [(base, properties)]


def _facing(words: str, default: str = "north") -> Field:
    return _field("facing", words, default=default)


def _states(*fields: Field) -> States:
    return {
        sum(bits for bits, _ in choice): dict(sorted(pair for _, said in choice for pair in said.items()))
        for choice in itertools.product(*fields)
    }


_SIX = "down up north south west east"
_HEADING, _SIDE, _ANY_WAY = _facing("south west north east"), _facing("- - north south west east"), _facing(_SIX)
_HALF, _POWERED, _AXIS = _field("half", "bottom top", 8), _flag("powered", 8), _field("axis", "y x z", 4)
_UNJOINED = _always(north=False, south=False, west=False, east=False)
_WOOD, _OLD_WOOD, _NEW_WOOD = (_field("variant", woods) for woods in (WOODS, WOODS[:4], WOODS[4:]))
_COLOUR = _field("color", [colour.lower() for colour in COLOURS])
_BARK = _field("axis", "y x z none", 4)
# Drawn leaves have `check_decay`, so here its bit marks those that lack it.
_DECAY = _field("decayable", (True, False), 4), _field("check_decay", (True, False), 8)
_STONE_SLABS = _field("variant", "stone sandstone wood_old cobblestone brick stone_brick nether_brick quartz")
_CAPS = "all_inside north_west north north_east west center east south_west south south_east stem - - - all_outside"
_TALL_PLANTS = "sunflower syringa double_grass double_fern double_rose paeonia"
_LOWER_DOOR = _facing("east south west north"), _flag("open", 4), _always(half="lower", hinge="left", powered=False)
_UPPER_DOOR = _field("hinge", "left right"), _flag("powered", 2), _always(8, half="upper", facing="north", open=False)

PROPERTIES: dict[str, States] = {
    "*": _states(),
    "stone": _states(_field("variant", STONES)),
    "grass mycelium": _states(_always(snowy=False)),
    "dirt": _states(_field("variant", "dirt coarse_dirt podzol"), _always(snowy=False)),
    "planks double_wooden_slab": _states(_WOOD),
    "sapling": _states(_WOOD, _count("stage", 2, 8)),
    "*water *lava": _states(_count("level", 16)),
    "sand": _states(_field("variant", "sand red_sand")),
    "log": _states(_OLD_WOOD, _BARK),
    "log2": _states(_NEW_WOOD, _BARK),
    "leaves": _states(_OLD_WOOD, *_DECAY),
    "leaves2": _states(_NEW_WOOD, *_DECAY),
    "sponge": _states(_flag("wet", 1)),
    "dispenser dropper": _states(_ANY_WAY, _flag("triggered", 8)),
    "sandstone": _states(_field("type", "sandstone chiseled_sandstone smooth_sandstone")),
    "red_sandstone": _states(_field("type", "red_sandstone chiseled_red_sandstone smooth_red_sandstone")),
    "bed": _states(_HEADING, _flag("occupied", 4), _field("part", "foot head", 8)),
    "rail": _states(_field("shape", f"{TRACKS} {CURVES}")),
    "*_rail": _states(_field("shape", TRACKS), _POWERED),
    "*piston": _states(_ANY_WAY, _flag("extended", 8)),
    "piston_head": _states(_ANY_WAY, _field("type", "normal sticky", 8), _always(short=False)),
    "piston_extension": _states(_ANY_WAY, _field("type", "normal sticky", 8)),
    "tallgrass": _states(_field("type", "dead_bush tall_grass fern")),
    "wool carpet stained_glass stained_hardened_clay": _states(_COLOUR),
    "yellow_flower": _states(_always(type="dandelion")),
    "red_flower": _states(_field("type", FLOWERS)),
    "double_stone_slab": _states(_STONE_SLABS, _flag("seamless", 8)),
    "double_stone_slab2": _states(_always(variant="red_sandstone"), _flag("seamless", 8)),
    "purpur_double_slab": _states(_always(variant="default")),
    "stone_slab": _states(_STONE_SLABS, _HALF),
    "stone_slab2": _states(_always(variant="red_sandstone"), _HALF),
    "wooden_slab": _states(_WOOD, _HALF),
    "purpur_slab": _states(_always(variant="default"), _HALF),
    "tnt": _states(_flag("explode", 1)),
    "*torch": _states(_facing("- east west south north up", "up")),
    "fire": _states(_count("age", 16), _UNJOINED, _always(up=False)),
    "*_stairs": _states(_facing("east west south north"), _field("half", "bottom top", 4), _always(shape="straight")),
    "*chest *furnace ladder wall_*": _states(_SIDE),
    "redstone_wire": _states(_count("power", 16), _always(north="none", south="none", west="none", east="none")),
    "wheat carrots potatoes": _states(_count("age", 8)),
    "beetroots nether_wart frosted_ice": _states(_count("age", 4)),
    "cactus reeds": _states(_count("age", 16)),
    "farmland": _states(_count("moisture", 8)),
    "standing_*": _states(_count("rotation", 16)),
    "*_door": _states(*_LOWER_DOOR) | _states(*_UPPER_DOOR),
    "lever": _states(_facing("down_x east west south north up_z up_x down_z"), _POWERED),
    "*_button": _states(_facing("down east west south north up"), _POWERED),
    "*_plate": _states(_flag("powered", 1)),
    "*_weighted_* daylight_*": _states(_count("power", 16)),
    "snow_layer": _states(_field("layers", range(1, 9))),
    "jukebox": _states(_flag("has_record", 1)),
    "*fence iron_bars glass_pane": _states(_UNJOINED),
    "stained_glass_pane": _states(_COLOUR, _UNJOINED),
    "*pumpkin": _states(_HEADING),
    "portal": _states(_field("axis", "- x z")),
    "cake": _states(_count("bites", 7)),
    "*_repeater": _states(_HEADING, _field("delay", range(1, 5), 4), _always(locked=False)),
    "*_comparator": _states(_HEADING, _field("mode", "compare subtract", 4), _POWERED),
    "*trapdoor": _states(_facing("north south west east"), _flag("open", 4), _HALF),
    "monster_egg": _states(_field("variant", INFESTED)),
    "stonebrick": _states(_field("variant", "stonebrick mossy_stonebrick cracked_stonebrick chiseled_stonebrick")),
    "*_mushroom_block": _states(_field("variant", f"{_CAPS} all_stem", default="all_outside")),
    "*_stem": _states(_count("age", 8), _always(facing="up")),
    "vine": _states(_flag("south", 1), _flag("west", 2), _flag("north", 4), _flag("east", 8), _always(up=False)),
    "*_gate": _states(_HEADING, _flag("open", 4), _POWERED, _always(in_wall=False)),
    "brewing_stand": _states(*(_flag(f"has_bottle_{bottle}", 1 << bottle) for bottle in range(3))),
    "cauldron": _states(_count("level", 4)),
    "end_portal_frame": _states(_HEADING, _flag("eye", 4)),
    "cocoa": _states(_HEADING, _count("age", 3, 4)),
    "tripwire_hook": _states(_HEADING, _flag("attached", 4), _POWERED),
    "tripwire": _states(_flag("powered", 1), _flag("attached", 4), _flag("disarmed", 8), _UNJOINED),
    "*command_block": _states(_ANY_WAY, _flag("conditional", 8)),
    "cobblestone_wall": _states(_field("variant", "cobblestone mossy_cobblestone"), _UNJOINED, _always(up=False)),
    "flower_pot": _states(_count("legacy_data", 16), _always(contents="empty")),
    "skull": _states(_ANY_WAY, _flag("nodrop", 8)),
    "anvil": _states(_HEADING, _count("damage", 3, 4)),
    "hopper": _states(_facing("down - north south west east", "down"), _field("enabled", (True, False), 8)),
    "quartz_block": _states(_field("variant", "default chiseled lines_y lines_x lines_z")),
    "prismarine": _states(_field("variant", "prismarine prismarine_bricks dark_prismarine")),
    "hay_block purpur_pillar bone_block": _states(_AXIS),
    "double_plant": _states(_field("variant", _TALL_PLANTS), _always(half="lower", facing="north"))
    | _states(_always(8, half="upper", variant="sunflower", facing="north")),
    "end_rod *_shulker_box": _states(_facing(_SIX, "up")),
    "chorus_plant": _states(_UNJOINED, _always(up=False, down=False)),
    "chorus_flower": _states(_count("age", 6)),
    "observer": _states(_facing(_SIX, "south"), _POWERED),
    "structure_block": _states(_field("mode", "save load corner data")),
}
"""By patterns of names."""
