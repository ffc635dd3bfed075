"""What Malmo asks of a mission beyond what the elements' fields say, and what it allows that they leave out.

A value is named as `Element/attribute`, or as `Element/` if it is that element's text. `*` stands for any letters.
"""

import fnmatch
import re
from collections.abc import Collection, Mapping
from typing import TypeVar

from simcraft_sim.block_properties import SCHEMA_VARIANTS
from simcraft_sim.blocks import BY_NAME, COLOURS
from simcraft_sim.entity_kinds import ENTITY_KINDS, MOBS
from simcraft_sim.item_kinds import ITEM_KINDS

T = TypeVar("T")

_FLAT = "use <FlatWorldGenerator>"
_STILL = "decorators do not act while a mission runs; remove it"

UNSIMULATED = {
    "ServerHandlers": {
        **dict.fromkeys(("DefaultWorldGenerator", "BiomeGenerator"), f"it makes generated terrain; {_FLAT}"),
        "FileWorldGenerator": f"it loads a saved world; {_FLAT}",
        **dict.fromkeys(("AnimationDecorator", "SnakeDecorator", "MovingTargetDecorator"), _STILL),
        "BuildBattleDecorator": _STILL,
        "NavigationDecorator": "draw the target with <DrawBlock>",
    },
    "DrawingDecorator": {"DrawObjectType": "name the shape itself, such as <DrawBlock>"},
    "AgentHandlers": {
        "TurnBasedCommands": "it is for several agents; move its handlers out into <AgentHandlers>",
        "HumanLevelCommands": "use <ContinuousMovementCommands>",
        "ObservationFromHuman": "no one is at the keys; remove it",
        "ObservationFromCompass": "use <ObservationFromDistance>",
        "RewardForStructureCopying": "it needs <BuildBattleDecorator>; remove it",
    },
}
"""The valid elements that have no description, under their parents, each with a cause or a way out."""
UNSIMULATED_WORDS = ("Spectator",)

ORDERED = {
    *("Mission", "About", "ServerSection", "ServerHandlers", "AgentSection", "complexity", "specification"),
    *("Grid", "VideoProducer", "DepthProducer", "LuminanceProducer", "ColourMapProducer"),
}
"""Their children must come in the order of the fields."""
REQUIRED = {
    *("About", "Summary", "ServerSection", "ServerHandlers", "FlatWorldGenerator"),
    *("AgentSection", "Name", "AgentStart", "AgentHandlers", "Object", "AllowDiagonalMovement"),
    *("pathLength", "divisions", "southNorth", "eastWest", "aboveBelow", "hintLikelihood"),
    *("horizontalObstacles", "gap", "bridge", "door", "puzzle", "jump", "verticalObstacles", "stairs", "ladder"),
}
"""Elements that a file must have, though their fields have defaults."""
ONE_OF_EACH = "AgentHandlers"

_MOBS = {ENTITY_KINDS[kind].name for kind in MOBS}
_THINGS = (
    *(f"Minecart{kind}" for kind in ("Rideable", "Chest", "Furnace", "TNT", "Spawner", "Hopper", "CommandBlock")),
    *("Boat", "ArmorStand", "ItemFrame", "EnderCrystal", "LeashKnot", "Painting", "PrimedTnt", "FallingSand"),
)
_COMPASS = ("north", "south", "west", "east")
_SCALE = ("C", "C_sharp_", "D", "D_sharp_", "E", "F", "F_sharp_", "G", "G_sharp_", "A", "A_sharp_", "B")
_NOTES = [f"{note}{octave}" for octave in (3, 4, 5) for note in _SCALE][6:31]
_CONTAINERS = {"dispenser", "dropper", "hopper", "chest", "trapped_chest"}
_COMMANDS = {
    *("move", "strafe", "turn", "pitch", "look", "jump", "crouch", "attack", "use", "jumpmove", "jumpstrafe"),
    *("jumpuse", *(gait + way for gait in ("move", "jump") for way in _COMPASS), "chat", "quit"),
    *("tp", "tpx", "tpy", "tpz", "setYaw", "setPitch", "craft", "craftNearby", "smeltNearby", "place"),
    *("swapInventoryItems", "combineInventoryItems", "discardCurrentItem", *(f"hotbar.{n}" for n in range(1, 10))),
    *("forward", "back", "left", "right", "sneak", "sprint", "inventory", "swapHands", "drop", "pickItem", "moveMouse"),
}

WORDS: dict[str, tuple[str, Collection[str]]] = {
    "Mob/type ColourSpec/type AllowedMobs/": ("mob", _MOBS),
    "DrawEntity/type": ("drawable entity", {*_MOBS, *_THINGS}),
    "DrawSign/type": ("sign", ("standing_sign", "wall_sign")),
    "DrawContainer/type": ("container", _CONTAINERS | {f"{colour.lower()}_shulker_box" for colour in COLOURS}),
    "*Item/type *Object/type InventoryBlock/type": ("block or item", {*BY_NAME, *ITEM_KINDS} - {"end_crystal"}),
    "*Block/type Draw*/type */steptype": ("block", BY_NAME),
    "*/colour": ("colour", COLOURS),
    "*/variant": ("variant", {*SCHEMA_VARIANTS, *_MOBS, *_NOTES}),
    "*/face": ("face", ("UP", "DOWN", "UP_X", "DOWN_X", "UP_Z", "DOWN_Z", *map(str.upper, _COMPASS))),
    "command/ Quota/commands": ("command", _COMMANDS),
}
"""What a value names, and the words for that."""
ONE_WORD = ("Draw", "Inventory", "Object", "command")
"""How the elements start whose values are single words. The others' are lists."""

PATTERNS = {
    "Seed/ MaterialSeed/": ("digits, or the word random", re.compile("random|[0-9]+")),
    "ColourSpec/colour */skyColour": ("six hexadecimal digits", re.compile("[0-9a-fA-F]{6}")),
    "*/name": ("one word that starts with a letter", re.compile(r"(?:[^\W\d]|:)[\w.:-]*")),
}

LARGEST_INT = (1 << 31) - 1
FRACTIONS = "building/ path/ division/ obstacle/ hint/ hintLikelihood/"
"""The only numbers that may have an exponent."""
RANGES = {
    f"{FRACTIONS} DepthScaling/min DepthScaling/max": (0, 1),
    "MsPerTick/": (1, LARGEST_INT),
    "StartTime/": (0, 23_999),
    "Placement/yaw": (-360, 360),
    "Placement/pitch": (-90, 90),
    "Inventory*/slot": (0, 39),
    "Inventory*/quantity": (1, 64),
    "width/ height/ length/": (7, 50),
    "pathLength/ southNorth/ eastWest/ aboveBelow/ */dimension": (0, LARGEST_INT),
    "gap/ bridge/ door/ puzzle/ jump/ stairs/ ladder/": (0, LARGEST_INT),
}


def entry_for(value: str, table: Mapping[str, T]) -> T | None:
    """The first that names this value."""
    matching = (entry for names, entry in table.items() if any(fnmatch.fnmatchcase(value, n) for n in names.split()))
    return next(matching, None)
