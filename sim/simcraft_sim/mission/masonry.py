"""The walls, floors and obstacles of a ClassroomDecorator, as Malmo draws them."""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

from simcraft_sim.mission.elements import DrawBlock, DrawCuboid, Drawing
from simcraft_sim.mission.java_random import JavaRandom, next_double, next_int

ROOM_HEIGHT, FLOOR_HEIGHT = 4, 2
CEILING = ROOM_HEIGHT - 1
"""The highest cell in a room, where the torches are."""

Draws = Iterator[Drawing]
Span = int | tuple[int, int]
"""One coordinate, or the first and the last."""


class Palette(NamedTuple):
    shell: str
    wall: str
    floor: str
    goal: str
    hint: str
    moat: str
    bank: str
    door: str
    stairs: str
    platform: str


PALETTES = {
    "dungeon": Palette(
        *("cobblestone", "cobblestone", "planks", "gold_block", "gold_ore"),
        *("lava", "cobblestone", "wooden_door", "stone_stairs", "bookshelf"),
    ),
    "pyramid": Palette(
        *("sandstone", "sandstone", "red_sandstone", "diamond_block", "diamond_ore"),
        *("lava", "sandstone", "acacia_door", "sandstone_stairs", "red_sandstone"),
    ),
    "igloo": Palette(
        *("snow", "packed_ice", "snow", "redstone_block", "redstone_ore"),
        *("water", "glowstone", "spruce_door", "spruce_stairs", "snow"),
    ),
}


class Room(NamedTuple):
    """The corner and the sides of its inside."""

    x: int
    y: int
    z: int
    width: int
    length: int


class Passage(NamedTuple):
    obstacle: int
    """Its place in Malmo's list, of which walls have one and floors another."""
    hinted: bool
    onward: bool
    """Whether the path goes through it to the south, the east or upward."""


def _fill(origin: tuple[int, int, int], spans: tuple[Span, ...], name: str, face: str = "", half: str = "") -> Drawing:
    low, high = (
        [start + (span if isinstance(span, int) else span[end]) for start, span in zip(origin, spans, strict=True)]
        for end in (0, 1)
    )
    (x0, y0, z0), (x1, y1, z1) = low, high
    if low == high:
        return DrawBlock(x0, y0, z0, type=name, face=face or None, variant=half or None)
    return DrawCuboid(x0, y0, z0, x1, y1, z1, type=name, face=face or None)


class Wall:
    """A place on it is along it, up from the room's floor, and through it to the south or the east."""

    def __init__(self, room: Room, runs_east: bool, far_side: bool, palette: Palette, random: JavaRandom) -> None:
        self._runs_east, self._palette, self._random = runs_east, palette, random
        through = (room.length if runs_east else room.width) if far_side else -1
        self._origin = (room.x, room.y, room.z + through) if runs_east else (room.x + through, room.y, room.z)
        self._length = room.width if runs_east else room.length
        self._whole = 0, self._length - 1
        ways = {-1: "WEST", 1: "EAST"}, {-1: "NORTH", 1: "SOUTH"}
        self._along, self._through = ways if runs_east else ways[::-1]

    def draws(self, outer: bool, passage: Passage | None) -> Draws:
        yield from (self._put(self._palette.wall, self._whole, y) for y in (-1, ROOM_HEIGHT))
        yield from (self._put(self._palette.wall, post, (0, CEILING)) for post in (-1, self._length))
        if passage:
            yield from (self._gap, self._bridge, self._door, self._puzzle, self._jump)[passage.obstacle](passage)
        else:
            yield from self._solid(self._palette.shell if outer else self._palette.wall, *self._whole)

    def _put(self, name: str, along: Span, up: Span, through: int = 0, face: str = "", half: str = "") -> Drawing:
        return _fill(self._origin, (along, up, through) if self._runs_east else (through, up, along), name, face, half)

    def _solid(self, name: str, first: int, last: int) -> Draws:
        if first <= last:
            yield self._put(name, (first, last), (0, CEILING))
        for along, side in itertools.product(range(first | 1, min(last + 1, self._length - 1), 2), (-1, 1)):
            yield self._put("torch", along, CEILING, side, self._through[side])

    def _lights(self, first: int, last: int) -> Draws:
        """At the ends of an opening, facing into it."""
        yield from (self._put("torch", at, CEILING, 0, self._along[way]) for at, way in ((first, 1), (last, -1)))

    def _gap(self, passage: Passage) -> Draws:
        first, palette = next_int(self._random, self._length - 2), self._palette
        yield from self._solid(palette.wall, 0, first - 1)
        yield self._put(palette.hint if passage.hinted else palette.wall, (first, first + 1), -1)
        yield self._put("air", (first, first + 1), (0, CEILING))
        yield from self._solid(palette.wall, first + 2, self._length - 1)
        yield from self._lights(first, first + 1)

    def _moat(self) -> Draws:
        yield from (self._put(self._palette.bank, self._whole, y, side) for y, side in ((-1, -1), (-2, 0), (-1, 1)))

    def _bridge(self, passage: Passage) -> Draws:
        first, palette = 1 + next_int(self._random, self._length - 4), self._palette
        yield from self._moat()
        yield self._put(palette.moat, (0, first - 1), -1)
        yield self._put(palette.hint if passage.hinted else palette.bank, (first, first + 1), -1)
        yield self._put(palette.moat, (first + 2, self._length - 1), -1)
        yield from self._lights(*self._whole)
        yield from (self._put(palette.bank, post, -1) for post in (-1, self._length))

    def _doorway(self, name: str, along: int, passage: Passage) -> Draws:
        yield from self._solid(self._palette.wall, *self._whole)
        face = self._through[-1 if passage.onward else 1]
        yield from (self._put(name, along, y, 0, face, half) for y, half in enumerate(("lower", "upper")))
        if passage.hinted:
            yield self._put(self._palette.hint, along, -1)

    def _door(self, passage: Passage) -> Draws:
        along = 1 + next_int(self._random, self._length - 2)
        yield from self._doorway(self._palette.door, along, passage)
        if passage.hinted and not self._runs_east:
            yield self._put(self._palette.hint, along, -1, 1)

    def _puzzle(self, passage: Passage) -> Draws:
        along, side = 2 + next_int(self._random, self._length - 4), -1 if passage.onward else 1
        yield from self._doorway("iron_door", along, passage)
        yield self._put("lever", along + (-1 if next_double(self._random) < 0.5 else 1), 1, side, self._through[side])

    def _jump(self, passage: Passage) -> Draws:
        openings, palette = {side: next_int(self._random, self._length - 3) for side in (-1, 1)}, self._palette
        yield from self._moat()
        yield from (self._put(palette.wall, self._whole, (0, 1), side) for side in openings)
        start = self._origin[0 if self._runs_east else 2]
        yield from (self._put(palette.moat if (start + at) % 2 else palette.bank, at, -1) for at in range(self._length))
        yield from self._lights(*self._whole)
        for side, first in openings.items():
            yield self._put("air", (first, first + 2), 1, side)
            if passage.hinted:
                yield self._put(palette.hint, first + 1, 0, side)


# The ways up, from just north-west of the middle of the lower room's floor. A name is a block's or a palette's.
_Step = tuple[str, Span, Span, Span, str]
_STAIRS: list[_Step] = [
    ("hint", 0, -1, -1, ""), ("hint", 3, 5, -1, ""), ("stairs", 0, 0, 0, "SOUTH"), ("stairs", 0, 1, 1, "SOUTH"),
    ("wall", 0, 1, 2, ""), ("air", 0, 4, 2, ""), ("torch", 0, 1, 3, "SOUTH"), ("torch", -1, 1, 2, "WEST"),
    ("torch", 1, 1, 2, "EAST"), ("stairs", 1, 2, 2, "EAST"), ("stairs", 2, 3, 2, "EAST"), ("wall", 3, 3, 2, ""),
    ("air", (1, 3), (4, 5), 2, ""), ("torch", 3, 3, 1, "NORTH"), ("torch", 3, 3, 3, "SOUTH"),
    ("stairs", 3, 4, 1, "NORTH"), ("air", 3, 5, 1, ""), ("stairs", 3, 5, 0, "NORTH"), ("torch", 1, 6, 1, ""),
]  # fmt: skip
_LADDER: list[_Step] = [
    ("wall", 2, (0, 5), 2, ""), ("ladder", 2, (0, 5), 3, "SOUTH"), ("air", 2, (0, 5), 4, ""),
    ("torch", 2, 3, 1, "NORTH"), ("hint", 2, -1, 3, ""), ("hint", 2, 5, 2, ""), ("torch", 2, 6, 2, ""),
]  # fmt: skip
_PLATFORMS: list[_Step] = [
    ("hint", 0, -1, -1, ""), ("hint", 0, 5, 0, ""), ("platform", 0, 0, 0, ""), ("torch", 0, 0, 1, ""),
    ("platform", 0, (0, 1), 2, ""), ("platform", 2, 2, 2, ""), ("floor", 3, (2, 3), 2, ""),
    ("torch", 3, 3, 3, "SOUTH"), ("floor", 3, 3, 0, ""), ("torch", 3, 3, -1, "NORTH"), ("platform", 2, 3, 0, ""),
    ("air", 1, 5, 0, ""), ("torch", 1, 6, 1, ""), ("air", (0, 2), (4, 5), 2, ""), ("air", 2, (4, 5), (0, 1), ""),
]  # fmt: skip


def floor_over(room: Room, outer: bool, passage: Passage | None, palette: Palette) -> Draws:
    slab = (0, room.width - 1), (ROOM_HEIGHT, CEILING + FLOOR_HEIGHT), (0, room.length - 1)
    yield _fill(room[:3], slab, palette.shell if outer else palette.floor)
    if passage:
        origin = room.x + room.width // 2 - 1, room.y, room.z + room.length // 2 - 1
        for name, x, y, z, face in (_STAIRS, _LADDER, _PLATFORMS)[passage.obstacle]:
            if name != "hint" or passage.hinted:
                yield _fill(origin, (x, y, z), getattr(palette, name, name), face)
