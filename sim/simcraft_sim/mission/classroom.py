"""ClassroomDecorator's simple room: four walls with torches, a goal near the south one, and a start by the north."""

import dataclasses
import re
from collections.abc import Iterator
from typing import NamedTuple

from simcraft_sim.compiled.kernels import inline_rule
from simcraft_sim.errors import MissionError
from simcraft_sim.mission.elements import ClassroomDecorator, DrawBlock, DrawCuboid, Drawing, Placement, Specification
from simcraft_sim.mission.java_random import JavaRandom, next_double, next_int, set_seed

FEET, ROOM_HEIGHT, FLOOR_HEIGHT = 55, 4, 2
SMALLEST, LARGEST = 7, 50
LONGEST_UNDIVIDED = 2 * SMALLEST


class Palette(NamedTuple):
    shell: str
    edges: str
    goal: str


PALETTES = {
    "dungeon": Palette("cobblestone", "cobblestone", "gold_block"),
    "pyramid": Palette("sandstone", "sandstone", "diamond_block"),
    "igloo": Palette("snow", "packed_ice", "redstone_block"),
}


def own_seed(decorator: ClassroomDecorator) -> int | None:
    """What Java can parse as a 32-bit integer. With anything else, even a space, Malmo leaves the room to chance."""
    found = re.fullmatch(r"([+-]?)0*(\d{1,10})", decorator.seed or "")
    seed = int(found[1] + found[2]) if found else None
    return seed if seed is not None and -(1 << 31) <= seed < 1 << 31 else None


def classroom(decorator: ClassroomDecorator, start: Placement | None, seed: int) -> tuple[list[Drawing], Placement]:
    """What it draws, and where it moves the agent's start to. `seed` is for a decorator that has none."""
    size, random, own = decorator.specification, JavaRandom(), own_seed(decorator)
    _check_one_room(size)
    if start is None:
        raise MissionError("<ClassroomDecorator> fails in Malmo without a <Placement>, whose yaw and pitch it keeps")
    set_seed(random, int(seed) if own is None else own)
    name = list(PALETTES)[next_int(random, len(PALETTES))] if decorator.palette == "random" else decorator.palette
    palette = PALETTES.get(name, PALETTES["dungeon"])
    goal, (x, y, z) = goal_and_start(random, size.width, size.length)
    draws = [*bare_room(size.width, size.height, size.length, palette), DrawBlock(*goal, type=palette.goal)]
    return draws, dataclasses.replace(start, x=x, y=y, z=z)


@inline_rule
def goal_and_start(
    random: JavaRandom, width: int, length: int
) -> tuple[tuple[int, int, int], tuple[float, float, float]]:
    # Malmo first picks a division, which does not fit, and shuffles the six ways out of a room.
    next_double(random)
    for ways in range(6, 1, -1):
        next_int(random, ways)
    goal = 2 + next_int(random, width - 4), FEET, length - 2
    return goal, (next_int(random, width - 2) + 0.5, FEET + 1.0, 0.5)


def bare_room(width: int, height: int, length: int, palette: Palette) -> Iterator[Drawing]:
    """All but the goal. Any height beyond the room and its ceiling is a hollow above them."""
    east, top, south = width - 1, FEET + ROOM_HEIGHT - 1, length - 1
    yield DrawCuboid(0, FEET, 0, east, FEET + height - 1, south, type="air")
    for z in (length, -1):
        yield from (DrawCuboid(0, y, z, east, y, z, type=palette.edges) for y in (FEET - 1, top + 1))
        yield from (DrawCuboid(x, FEET, z, x, top, z, type=palette.edges) for x in (-1, width))
        yield DrawCuboid(0, FEET, z, east, top, z, type=palette.shell)
        for x in range(1, east, 2):
            yield DrawBlock(x, top, z - 1, type="torch", face="NORTH")
            yield DrawBlock(x, top, z + 1, type="torch", face="SOUTH")
    for x in (width, -1):
        yield from (DrawCuboid(x, y, 0, x, y, south, type=palette.edges) for y in (FEET - 1, top + 1))
        yield DrawCuboid(x, FEET, 0, x, top, south, type=palette.shell)
        for z in range(1, south, 2):
            yield DrawBlock(x - 1, top, z, type="torch", face="WEST")
            yield DrawBlock(x + 1, top, z, type="torch", face="EAST")
    for y in (FEET - FLOOR_HEIGHT, top + 1):
        yield DrawCuboid(0, y, 0, east, y + FLOOR_HEIGHT - 1, south, type=palette.shell)


def _check_one_room(size: Specification) -> None:
    for name in ("width", "height", "length"):
        if not SMALLEST <= (side := getattr(size, name)) <= LARGEST:
            raise MissionError(f"<{name}> in <ClassroomDecorator> must be from {SMALLEST} to {LARGEST}, not {side}")
    if min(size.south_north, size.east_west, size.above_below) < 0:
        raise MissionError("the <divisions> in <ClassroomDecorator> cannot be negative")
    # Asked for no divisions at all, Malmo still tries one from south to north.
    south_north = size.south_north or not (size.east_west or size.above_below)
    for division, tried, name, most in (
        ("southNorth", south_north, "length", LONGEST_UNDIVIDED),
        ("eastWest", size.east_west, "width", LONGEST_UNDIVIDED),
        ("aboveBelow", size.above_below, "height", 2 * ROOM_HEIGHT + FLOOR_HEIGHT - 1),
    ):
        if tried and getattr(size, name) > most:
            raise MissionError(
                f"<ClassroomDecorator> may make a <{division}> division here, and only one room is simulated; "
                f"use a <{name}> of at most {most}"
            )
