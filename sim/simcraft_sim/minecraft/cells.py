"""The only way that rules reach blocks.

A cell is looked up in the world's dense window; failing that in its own chunks, which are copied on writing;
then in the chunks that the batch shares; then in the flat layers. A cell holds a block state and `PENDING`.
"""

from typing import Any

import numpy as np

from simcraft_sim.blocks import AIR, KIND, TRAITS
from simcraft_sim.compiled.hashing import find_slot
from simcraft_sim.compiled.instructions import lowest_bit, prefetch
from simcraft_sim.compiled.kernels import inline_rule, rare_rule, rule
from simcraft_sim.compiled.records import Array, items
from simcraft_sim.errors import Fault
from simcraft_sim.minecraft.state import Terrain, World, unless_plain
from simcraft_sim.mission.flat import HEIGHT

STATE = 0xFFF
# Which updates are scheduled here, whatever the cell now holds.
FIRE_DUE, WATER_DUE, LAVA_DUE, DEVICE_DUE = (0x1000 << bit for bit in range(4))
PENDING = 0xF000
CHUNK_SHIFT = 3
CHUNK_SIDE = 1 << CHUNK_SHIFT
CHUNK_CELLS = CHUNK_SIDE**3
RECENT = 8  # changes whose places are kept for the camera
LINE = 32  # cells of the window that are restored together

Cell = tuple[int, int, int]
Six = tuple[int, int, int, int, int, int]

# A place is a cell's coordinates in one positive integer.
_SPAN, _HALF = (1 << 26) - 1, 1 << 25


@inline_rule
def place_of(x: int, y: int, z: int) -> int:
    return ((x + _HALF) & _SPAN) << 35 | ((z + _HALF) & _SPAN) << 9 | ((y + 128) & 511)


@inline_rule
def coordinates(place: int) -> tuple[int, int, int]:
    return (place >> 35) - _HALF, (place & 511) - 128, (place >> 9 & _SPAN) - _HALF


@inline_rule
def beside(x: int, y: int, z: int, face: int) -> tuple[int, int, int]:
    """The neighbour on one face, in the order that fire burns them: +x, -x, down, up, -z, +z."""
    return x + (face == 0) - (face == 1), y + (face == 3) - (face == 2), z + (face == 5) - (face == 4)


@inline_rule
def traits(cell: int) -> int:
    return int(np.int64(TRAITS[np.uint8(cell)]))


@inline_rule
def _index(terrain: Terrain, x: int, y: int, z: int) -> int:
    return ((y - terrain.y0) * terrain.depth + z - terrain.z0) * terrain.width + x - terrain.x0


@inline_rule
def _in_window(terrain: Terrain, x: int, y: int, z: int) -> bool:
    return bool(
        (np.uint32(x - terrain.x0) < np.uint32(terrain.width))
        & (np.uint32(y - terrain.y0) < np.uint32(terrain.height))
        & (np.uint32(z - terrain.z0) < np.uint32(terrain.depth))
    )


@inline_rule
def cell_at(world: World, terrain: Terrain, x: int, y: int, z: int) -> int:
    if _in_window(terrain, x, y, z):
        return int(np.int64(items(world.window)[np.uintp(_index(terrain, x, y, z))]))
    return _cell_outside(world, terrain, x, y, z)


@inline_rule
def dense_around(world: World, terrain: Terrain, x: int, y: int, z: int) -> tuple[Array[int], int, Cell, Cell, Cell]:
    """For reading many cells in turn: an array of them, this one's index, what a step along each axis adds to that, and
    how many steps there is room for down and up each axis. Some of those are negative if this cell is not in it."""
    below = x - terrain.x0, y - terrain.y0, z - terrain.z0
    above = terrain.width - 1 - below[0], terrain.height - 1 - below[1], terrain.depth - 1 - below[2]
    strides = 1, terrain.width * terrain.depth, terrain.width + 0
    return items(world.window), _index(terrain, x, y, z), strides, below, above


@unless_plain()
def prefetch_surroundings(world: World, terrain: Terrain) -> None:
    """Start loading the rows at and after the player's floor and feet, and the cell over its head."""
    player = world.player
    x, y, z = int(player.x0), int(player.y0), int(player.z0)
    if _in_window(terrain, x, y, z):
        span: Any = world.window
        feet, layer = span.offset + 2 * _index(terrain, terrain.x0 + 0, y, z), 2 * terrain.width * terrain.depth
        prefetch(span, feet - layer, 256)
        prefetch(span, feet, 256)
        prefetch(span, feet + layer, 128)


@inline_rule
def kind_at(world: World, terrain: Terrain, x: int, y: int, z: int) -> int:
    return cell_at(world, terrain, x, y, z) & KIND


@inline_rule
def neighbours(world: World, terrain: Terrain, x: int, y: int, z: int) -> Six:
    """The cells on all faces, in the order of `beside`."""
    if _in_window(terrain, x - 1, y - 1, z - 1) & _in_window(terrain, x + 1, y + 1, z + 1):
        window, at = items(world.window), np.uintp(_index(terrain, x, y, z))
        one, row, layer = np.uintp(1), np.uintp(terrain.width), np.uintp(terrain.width * terrain.depth)
        return (
            window[at + one],
            window[at - one],
            window[at - layer],
            window[at + layer],
            window[at - row],
            window[at + row],
        )
    return _neighbours_outside(world, terrain, x, y, z)


@rare_rule
def _neighbours_outside(world: World, terrain: Terrain, x: int, y: int, z: int) -> Six:
    east, west = cell_at(world, terrain, x + 1, y, z), cell_at(world, terrain, x - 1, y, z)
    under, over = cell_at(world, terrain, x, y - 1, z), cell_at(world, terrain, x, y + 1, z)
    return east, west, under, over, cell_at(world, terrain, x, y, z - 1), cell_at(world, terrain, x, y, z + 1)


@inline_rule
def traits_of(cells: Six) -> int:
    return (
        traits(cells[0]) | traits(cells[1]) | traits(cells[2]) | traits(cells[3]) | traits(cells[4]) | traits(cells[5])
    )


@inline_rule
def _runs(terrain: Terrain, low: Cell, sides: Cell) -> int:
    """How many cells of a box lie one after another in the window: a row, a layer, or all. 0 if it sticks out."""
    (x, y, z), (width, height, depth) = low, sides
    if not _in_window(terrain, x, y, z) & _in_window(terrain, x + width - 1, y + height - 1, z + depth - 1):
        return 0
    return width if width < terrain.width else width * depth if depth < terrain.depth else width * depth * height


@rule
def read_box(world: World, terrain: Terrain, low: Cell, sides: Cell, out: Array[int], start: int) -> None:
    """Copy a box's kinds into `out`: x fastest, then z, then y."""
    (x, y, z), (width, height, depth) = low, sides
    window, run = items(world.window), _runs(terrain, low, sides)
    for j in range(1 if run > width * depth else height):
        for k in range(1 if run > width else depth):
            source, target = _index(terrain, x, y + j, z + k), start + (j * depth + k) * width
            for i in range(run):
                out[np.uintp(target + i)] = window[np.uintp(source + i)] & KIND
            for i in range(0 if run else width):
                out[target + i] = kind_at(world, terrain, x + i, y + j, z + k)


@inline_rule
def write_row(world: World, terrain: Terrain, low: Cell, length: int, states: Array[int], start: int) -> int:
    """Overwrite a row along x, without telling any neighbour. Gives the traits of all that was written."""
    (x, y, z), window, written = low, items(world.window), 0
    index, inside = _index(terrain, x, y, z), _runs(terrain, low, (length, 1, 1))
    for i in range(length):
        state = states[np.uintp(start + i)]
        written |= traits(state)
        if inside:
            window[np.uintp(index + i)] = window[np.uintp(index + i)] & PENDING | state
        elif 0 <= y < HEIGHT:
            write_cell(world, terrain, x + i, y, z, cell_at(world, terrain, x + i, y, z) & PENDING | state)
    if inside:
        for i in range(0, length + LINE, LINE):
            _mark_dirty(world, index + min(i, length - 1))
    return written


@inline_rule
def _mark_dirty(world: World, index: int) -> None:
    line = np.uintp(index) // np.uintp(LINE)
    items(world.dirty)[line >> np.uintp(6)] |= np.uint64(1) << (line & np.uintp(63))


@inline_rule
def write_cell(world: World, terrain: Terrain, x: int, y: int, z: int, cell: int) -> None:
    if _in_window(terrain, x, y, z):
        index = _index(terrain, x, y, z)
        items(world.window)[np.uintp(index)] = cell
        _mark_dirty(world, index)
    else:
        _write_outside(world, terrain, x, y, z, cell)


@inline_rule
def _chunk_of(x: int, y: int, z: int) -> tuple[int, int]:
    """The key of the chunk that holds a cell, and the cell's index in it."""
    low = CHUNK_SIDE - 1
    return place_of(x & ~low, y & ~low, z & ~low), ((y & low) * CHUNK_SIDE + (z & low)) * CHUNK_SIDE + (x & low)


@inline_rule
def _chunk_start(keys: Array[int], starts: Array[int], key: int) -> int:
    slot = find_slot(keys, key)
    return starts[slot] if keys[slot] == key else -1


@rare_rule
def _cell_outside(world: World, terrain: Terrain, x: int, y: int, z: int) -> int:
    if not 0 <= y < HEIGHT:
        return AIR
    if world.chunk_count == 0 and len(items(terrain.chunks)) == 0:
        return items(terrain.layers)[np.uintp(y)]
    key, index = _chunk_of(x, y, z)
    start = _chunk_start(items(world.chunk_keys), items(world.chunk_starts), key)
    if start >= 0:
        return items(world.chunks)[start + index]
    start = _chunk_start(items(terrain.chunk_keys), items(terrain.chunk_starts), key)
    return items(terrain.chunks)[start + index] if start >= 0 else items(terrain.layers)[y]


@rare_rule
def _write_outside(world: World, terrain: Terrain, x: int, y: int, z: int, cell: int) -> None:
    keys, starts, chunks = items(world.chunk_keys), items(world.chunk_starts), items(world.chunks)
    key, index = _chunk_of(x, y, z)
    slot = find_slot(keys, key)
    if keys[slot] != key:
        start = world.chunk_count * CHUNK_CELLS
        if start == len(chunks):
            world.fault = Fault.CHUNKS_FULL.value
            return
        shared = _chunk_start(items(terrain.chunk_keys), items(terrain.chunk_starts), key)
        for i in range(CHUNK_CELLS):
            layer = y - y % CHUNK_SIDE + i // (CHUNK_SIDE * CHUNK_SIDE)
            chunks[start + i] = items(terrain.chunks)[shared + i] if shared >= 0 else items(terrain.layers)[layer]
        keys[slot], starts[slot] = key, start
        world.chunk_count += 1
    chunks[starts[slot] + index] = cell


@inline_rule
def count_change(world: World, place: int) -> None:
    """A place of 0 stands for more than one cell."""
    items(world.recent)[np.uintp(world.changes & RECENT - 1)] = place
    world.changes += 1


@inline_rule
def changed_at(world: World, change: int) -> int:
    """The place of the change with this number, or 0 if that is not known."""
    return items(world.recent)[np.uintp(change & RECENT - 1)] if world.changes - change <= RECENT else 0


@rule
def stored_within(world: World, terrain: Terrain, low: Cell, high: Cell) -> tuple[Cell, Cell]:
    """The corners of a box that holds all the cells between these that may differ from the flat layers."""
    corner = terrain.x0 + 0, terrain.y0 + 0, terrain.z0 + 0
    box = _grown((low, (low[0] - 1, -1, low[2] - 1)), low, high, corner, (terrain.width, terrain.height, terrain.depth))
    for keys in (items(terrain.chunk_keys), items(world.chunk_keys)):
        for slot in range(len(keys)):
            if keys[slot]:
                box = _grown(box, low, high, coordinates(keys[slot]), (CHUNK_SIDE, CHUNK_SIDE, CHUNK_SIDE))
    return box


@inline_rule
def _grown(box: tuple[Cell, Cell], low: Cell, high: Cell, corner: Cell, sides: Cell) -> tuple[Cell, Cell]:
    """The box, which may be empty, with what lies between `low` and `high` of another."""
    x0, y0, z0 = max(corner[0], low[0]), max(corner[1], low[1]), max(corner[2], low[2])
    x1, y1 = min(corner[0] + sides[0] - 1, high[0]), min(corner[1] + sides[1] - 1, high[1])
    z1, (first, last) = min(corner[2] + sides[2] - 1, high[2]), box
    if x0 > x1 or y0 > y1 or z0 > z1:
        return box
    if first[0] > last[0]:
        return (x0, y0, z0), (x1, y1, z1)
    lowest = min(x0, first[0]), min(y0, first[1]), min(z0, first[2])
    return lowest, (max(x1, last[0]), max(y1, last[1]), max(z1, last[2]))


@rule
def restore(world: World, terrain: Terrain) -> None:
    """Undo the world's own changes, at the cost of what changed."""
    dirty, window, pristine = items(world.dirty), items(world.window), items(terrain.window)
    for word in range(len(dirty)):
        while dirty[word]:
            start = (word * 64 + lowest_bit(dirty[word])) * LINE
            dirty[word] &= dirty[word] - np.uint64(1)
            for i in range(LINE):
                window[np.uintp(start + i)] = pristine[np.uintp(start + i)]
    if world.chunk_count:
        keys = items(world.chunk_keys)
        for slot in range(len(keys)):
            keys[slot] = 0
        world.chunk_count = 0
