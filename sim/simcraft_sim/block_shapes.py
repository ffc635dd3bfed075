"""The boxes of every block: what bodies meet, what rays meet, and what the camera draws.

A block has a shape for each *key*. That is its metadata, or for a block that follows its neighbours what
`minecraft/shapes.py` makes of those. Boxes are written in sixteenths, and for a block that faces south.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from simcraft_sim.blocks import (
    BY_KIND,
    COLLIDES,
    CROPS,
    DIODES,
    DOWN,
    FACINGS,
    KIND,
    META_SHIFT,
    METAS,
    UP,
    Block,
    Form,
    by_name,
    kinds_like,
)

COLLISION, OUTLINE, PICTURE = range(3)
UNITS = 160
"""Of a block, in `BOXES`: it holds both sixteenths and twentieths."""
COUNT_BITS = 4
NOWHERE = len(FACINGS)

_Box = tuple[float, ...]
_Boxes = list[_Box]
_Aspects = tuple[_Boxes, _Boxes, _Boxes]
_Properties = dict[str, Any]


def _column(inset: float, top: float = 16, bottom: float = 0) -> _Box:
    return inset, bottom, inset, 16 - inset, top, 16 - inset


_WHOLE, _LEAF = _column(0), (0, 0, 0, 16, 16, 3)


def _facing(own: _Properties) -> int:
    return FACINGS.index(own["facing"].split("_")[0]) if "facing" in own else NOWHERE


def _turned(facing: int, *boxes: _Box) -> _Boxes:
    if facing == UP:
        return [(x0, z0, y0, x1, z1, y1) for x0, y0, z0, x1, y1, z1 in boxes]
    if facing == DOWN:
        return [(x0, 16 - z1, y0, x1, 16 - z0, y1) for x0, y0, z0, x1, y1, z1 in boxes]
    quarter = [(16 - z1, y0, x0, 16 - z0, y1, x1) for x0, y0, z0, x1, y1, z1 in boxes]
    return _turned(facing - 1, *quarter) if facing else list(boxes)


def _arms(links: int, *boxes: _Box) -> _Boxes:
    return [box for heading in range(4) if links >> heading & 1 for box in _turned(heading, *boxes)]


def _around(boxes: _Boxes) -> _Boxes:
    sides = list(zip(*boxes, strict=True))
    return [(*map(min, sides[:3]), *map(max, sides[3:]))]


def _tall(boxes: _Boxes) -> _Boxes:
    return [(*box[:4], 24, box[5]) for box in boxes]


def _alike(*boxes: _Box) -> _Aspects:
    return list(boxes), list(boxes), list(boxes)


def _fence(links: int) -> _Aspects:
    boxes = [_column(6), *_arms(links, (6, 0, 10, 10, 16, 16))]
    return _tall(boxes), _around(boxes), [_column(6), *_arms(links, (7, 6, 10, 9, 9, 16), (7, 12, 10, 9, 15, 16))]


def _wall(links: int) -> _Aspects:
    arms = _arms(links, (5, 0, 8, 11, 14, 16))
    boxes = _around(arms) if links in (0b0101, 0b1010) else [_column(4), *arms]
    return _tall(_around(boxes)), _around(boxes), boxes


def _pane(links: int) -> _Aspects:
    boxes = [_column(7), *_arms(links, (7, 0, 9, 9, 16, 16))]
    return boxes, _around(boxes), boxes


def _stairs(key: int) -> _Aspects:
    """Bit n is the quarter between heading n and the next, and bit 4 turns it upside down."""
    sides = sum(1 << heading for heading in range(4) if key >> heading & key >> (heading - 1 & 3) & 1)
    bottom = 0 if key & 16 else 8
    step = _arms(sides, (0, bottom, 8, 16, bottom + 8, 16)) or _arms(key & 15, (0, bottom, 8, 8, bottom + 8, 16))
    return _alike(_column(0, 16 - bottom, 8 - bottom), *step)


_JOINING: dict[Form, tuple[int, Callable[[int], _Aspects]]] = {
    Form.FENCE: (16, _fence),
    Form.WALL: (16, _wall),
    Form.PANE: (16, _pane),
    Form.CHEST: (16, lambda links: _alike(*_around([_column(1, 14), *_arms(links & -links, (1, 0, 1, 15, 14, 16))]))),
    Form.STAIRS: (32, _stairs),
    Form.DOOR: (4, lambda facing: _alike(*_turned(facing, _LEAF))),
}


def _gate(own: _Properties) -> _Aspects:
    outline, posts = _turned(_facing(own), (0, 0, 6, 16, 16, 10)), [(0, 5, 7, 2, 16, 9), (14, 5, 7, 16, 16, 9)]
    bars = [(0, 9, 2, 15), (14, 9, 16, 15)] if own["open"] else [(2, 7, 14, 9)]
    rails = [(x0, y, z0, x1, y + 3, z1) for x0, z0, x1, z1 in bars for y in (6, 12)]
    return [] if own["open"] else _tall(outline), outline, _turned(_facing(own), *posts, *rails)


def _trapdoor(own: _Properties) -> _Aspects:
    return _alike(*_turned(_facing(own) if own["open"] else DOWN if own["half"] == "top" else UP, _LEAF))


def _torch(own: _Properties) -> _Aspects:
    if _facing(own) == UP:
        return [], [_column(6.4, 9.6)], [_column(7, 10)]
    return [], _turned(_facing(own), (5.6, 3.2, 0, 10.4, 12.8, 4.8)), _turned(_facing(own), (7, 3, 1, 9, 13, 3))


def _lever(own: _Properties) -> _Aspects:
    outline = (4, 4, 0, 12, 12, 9.6) if _facing(own) >= DOWN else (5, 3.2, 0, 11, 12.8, 6)
    stick = (7, 5, 3, 9, 7, 6) if own["powered"] else (7, 9, 3, 9, 11, 6)
    return [], _turned(_facing(own), outline), _turned(_facing(own), (5, 4, 0, 11, 12, 3), stick)


def _cocoa(own: _Properties) -> _Aspects:
    age = own["age"]
    return _alike(*_turned(_facing(own), (6 - age, 7 - 2 * age, 11 - 2 * age, 10 + age, 12, 15)))


def _vine(own: _Properties) -> _Aspects:
    sheets = _arms(sum(own[FACINGS[heading]] << heading for heading in range(4)), (0, 0, 15, 16, 16, 16))
    return ([], sheets if len(sheets) == 1 else [_WHOLE], sheets) if sheets else _plant(0, 16)


def _plant(inset: float, top: float) -> _Aspects:
    near, far, height = round(inset), 16 - round(inset), round(top)
    return [], [_column(inset, top)], [(8, 0, near, 8, height, far), (near, 0, 8, far, height, 8)]


def _basin(floor: float) -> _Aspects:
    boxes = [_column(0, floor), *_arms(15, (0, 0, 14, 16, 16, 16))]
    return boxes, [_WHOLE], boxes


def _always(*boxes: _Box) -> Callable[[_Properties], _Aspects]:
    return lambda _: _alike(*boxes)


def _facing_like(*boxes: _Box) -> Callable[[_Properties], _Aspects]:
    return lambda own: _alike(*_turned(_facing(own), *boxes))


_STAND = [_column(0, 2), _column(7, 14)]
_SHAPES: dict[str, Callable[[_Properties], _Aspects]] = by_name(
    {
        "*": _always(_WHOLE),
        "air *water *lava piston_extension": _always(),
        "fire": lambda _: ([], [], _arms(15, (0, 0, 15, 16, 16, 15))),
        "barrier": lambda _: ([_WHOLE], [_WHOLE], []),
        "structure_void": lambda _: ([], [_column(4.8, 11.2, 4.8)], []),
        "stone_slab* wooden_slab purpur_slab": lambda own: _alike(
            _column(0, 16, 8) if own["half"] == "top" else _column(0, 8)
        ),
        "*_gate": _gate,
        "*trapdoor": _trapdoor,
        "ladder": _facing_like(_LEAF),
        "carpet": _always(_column(0, 1)),
        DIODES: _always(_column(0, 2)),
        "daylight_*": _always(_column(0, 6)),
        "bed": _always(_column(0, 9)),
        "enchanting_table end_portal": _always(_column(0, 12)),
        "end_portal_frame": lambda own: _alike(_column(0, 13), *[_column(5, 16, 13)] * own["eye"]),
        "soul_sand": _always(_column(0, 14)),
        "farmland grass_path": _always(_column(0, 15)),
        "snow_layer": lambda own: (
            [_column(0, 2 * own["layers"] - 2)],
            [_column(0, 2 * own["layers"])],
            [_column(0, 2 * own["layers"])],
        ),
        "cactus": lambda _: ([_column(1, 15)], [_column(1)], [_column(1)]),
        "cake": lambda own: _alike((1 + 2 * own["bites"], 0, 1, 15, 8, 15)),
        "ender_chest": _always(_column(1, 14)),
        "dragon_egg": _always(_column(1)),
        "waterlily": _always(_column(1, 1.5)),
        "flower_pot": _always(_column(5, 6)),
        "chorus_plant": _always(_column(3, 13, 3)),
        "anvil": _facing_like((2, 0, 0, 14, 16, 16)),
        "end_rod": _facing_like((6, 6, 0, 10, 10, 16)),
        "piston_head": _facing_like((0, 0, 12, 16, 16, 16), (6, 6, 0, 10, 10, 12)),
        "skull": lambda own: _alike(*_turned(UP if _facing(own) == DOWN else _facing(own), (4, 4, 0, 12, 12, 8))),
        "cocoa": _cocoa,
        "brewing_stand": lambda _: (_STAND, _STAND[:1], _STAND),
        "cauldron": lambda _: _basin(5),
        "hopper": lambda _: _basin(10),
        "*torch": _torch,
        "lever": _lever,
        "*_button": lambda own: _alike(*_turned(_facing(own), (5, 6, 0, 11, 10, 2 - own["powered"]))),
        "*_plate": _always(_column(1, 1)),
        "*rail": lambda own: ([], [_column(0, 8 if "ascending" in own["shape"] else 2)], [_column(1, 1)]),
        "redstone_wire": _always(_column(3, 1)),
        "tripwire": lambda _: ([], [_column(0, 8)], [(7.5, 1, 0, 8.5, 2, 16)]),
        "tripwire_hook": _facing_like((5, 0, 0, 11, 10, 6)),
        "standing_sign": lambda _: ([], [_column(4)], [_column(7, 9), (0, 9, 7, 16, 16, 9)]),
        "standing_banner": lambda _: ([], [_column(4)], [(1, 0, 7, 15, 16, 9)]),
        "wall_sign": _facing_like((0, 4.5, 0, 16, 12.5, 2)),
        "wall_banner": _facing_like((0, 0, 0, 16, 12.5, 2)),
        "portal": lambda own: _alike(*_turned(own["axis"] == "z", (0, 0, 6, 16, 16, 10))),
        "vine": _vine,
        "sapling tallgrass deadbush": lambda _: _plant(1.6, 12.8),
        "yellow_flower red_flower": lambda _: _plant(4.8, 9.6),
        "*_mushroom": lambda _: _plant(4.8, 6.4),
        "reeds": lambda _: _plant(2, 16),
        "web double_plant": lambda _: _plant(0, 16),
        CROPS: lambda own: _plant(0, 2 + 2 * own["age"]),
        "carrots potatoes": lambda own: _plant(0, 2 + own["age"]),
        "*_stem": lambda own: _plant(6, 2 + 2 * own["age"]),
        "nether_wart": lambda own: _plant(0, 5 + 3 * own["age"]),
    }
)


def _shapes_of(block: Block) -> list[_Aspects]:
    if block.form in _JOINING:
        keys, shape = _JOINING[block.form]
        return [shape(key) for key in range(keys)]
    own = {meta: _SHAPES[block.name](properties) for meta, properties in block.states.items()}
    return [own.get(meta) or next(iter(own.values())) for meta in range(METAS)]


def _listed(places: dict[Any, int], table: list[Any], run: Sequence[Any]) -> int:
    """Where the run lies in the table, to which it is added if it is new."""
    if tuple(run) not in places:
        places[tuple(run)] = len(table)
        table += run
    return places[tuple(run)]


_boxes: _Boxes = [(0,) * 6]
_shapes: list[int] = []
_places: tuple[dict[Any, int], ...] = {(): 0}, {}
ROWS = np.zeros((3, KIND + 1), np.uint16)
"""For an aspect and a kind, where its shapes start in `SHAPES`."""
ORNAMENT_PARTS = np.zeros(KIND + 1, np.uint8)
"""The most boxes in a kind's picture, or 0 if that is always one box as wide and as long as its cell."""
FACING = np.full(METAS << META_SHIFT, NOWHERE, np.uint8)
"""Of each state."""

for _kind, _block in BY_KIND.items():
    _rows = list(zip(*_shapes_of(_block), strict=True))
    for _aspect, _row in enumerate(_rows if _block.traits & COLLIDES else [([],) * METAS, *_rows[1:]]):
        _entries = [_listed(_places[0], _boxes, each) << COUNT_BITS | len(each) for each in _row]
        ROWS[_aspect, _kind] = _listed(_places[1], _shapes, _entries)
    if not all(len(each) == 1 and (each[0][0::3], each[0][2::3]) == ((0, 16),) * 2 for each in _rows[PICTURE]):
        ORNAMENT_PARTS[_kind] = max(1, *map(len, _rows[PICTURE]))
    for _meta, _own in _block.states.items():
        FACING[_kind | _meta << META_SHIFT] = _facing(_own)
ORNAMENT_PARTS[kinds_like("air *water *lava")] = 0

SHAPES = np.array(_shapes, np.uint16)
"""Each is where its boxes start, and in `COUNT_BITS` how many they are."""
BOXES = (np.array(_boxes) * (UNITS / 16)).round().astype(np.uint8)
"""The first is empty."""
