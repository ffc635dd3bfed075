"""The only way that rules reach blocks.

A cell is looked up in the world's dense window; failing that in its own chunks, which are copied on writing;
then in the chunks that the batch shares; then in the flat layers. A cell holds a block state and `PENDING`.
"""

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from simcraft_sim.blocks import AIR, KIND, TRAITS
from simcraft_sim.compiled.hashing import find_slot
from simcraft_sim.compiled.kernels import inline_rule, rare_rule, rule
from simcraft_sim.compiled.records import Array, items
from simcraft_sim.errors import Fault
from simcraft_sim.minecraft.state import Terrain, World
from simcraft_sim.mission.flat import HEIGHT

STATE = 0xFFF
PENDING = 0x1000  # a fire update is scheduled here, whatever the cell now holds
CHUNK_SHIFT = 3
CHUNK_SIDE = 1 << CHUNK_SHIFT
CHUNK_CELLS = CHUNK_SIDE**3
LINE = 32  # cells of the window that are restored together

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
def kind_at(world: World, terrain: Terrain, x: int, y: int, z: int) -> int:
    return cell_at(world, terrain, x, y, z) & KIND


@rule
def traits_beside(world: World, terrain: Terrain, x: int, y: int, z: int) -> int:
    """The traits of the six neighbours, together."""
    found = 0
    if _in_window(terrain, x - 1, y - 1, z - 1) and _in_window(terrain, x + 1, y + 1, z + 1):
        window, index = items(world.window), _index(terrain, x, y, z)
        for stride in (1, int(np.int64(terrain.width)), terrain.width * terrain.depth):
            found |= traits(window[np.uintp(index + stride)]) | traits(window[np.uintp(index - stride)])
        return found
    for face in range(6):
        i, j, k = beside(x, y, z, face)
        found |= traits(cell_at(world, terrain, i, j, k))
    return found


@inline_rule
def read_row(world: World, terrain: Terrain, x: int, y: int, z: int, length: int, out: Array[int], start: int) -> None:
    """Copy the kinds of a row of cells along x into `out`."""
    if _in_window(terrain, x, y, z) and _in_window(terrain, x + length - 1, y, z):
        window, index = items(world.window), _index(terrain, x, y, z)
        for i in range(length):
            out[np.uintp(start + i)] = window[np.uintp(index + i)] & KIND
    else:
        for i in range(length):
            out[start + i] = kind_at(world, terrain, x + i, y, z)


@inline_rule
def write_cell(world: World, terrain: Terrain, x: int, y: int, z: int, cell: int) -> None:
    if _in_window(terrain, x, y, z):
        index = _index(terrain, x, y, z)
        line = np.uintp(index) // np.uintp(LINE)
        items(world.window)[np.uintp(index)] = cell
        items(world.dirty)[line >> np.uintp(6)] |= np.uint64(1) << (line & np.uintp(63))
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
            layer = y - y % CHUNK_SIDE + i // CHUNK_SIDE**2
            chunks[start + i] = items(terrain.chunks)[shared + i] if shared >= 0 else items(terrain.layers)[layer]
        keys[slot], starts[slot] = key, start
        world.chunk_count += 1
    chunks[starts[slot] + index] = cell


@rule
def restore(world: World, terrain: Terrain) -> None:
    """Undo the world's own changes, at the cost of what changed."""
    dirty, window, pristine = items(world.dirty), items(world.window), items(terrain.window)
    for word in range(len(dirty)):
        while dirty[word]:
            start = (word * 64 + int(np.int64(trailing_zeros(dirty[word])))) * LINE
            dirty[word] &= dirty[word] - np.uint64(1)
            for i in range(LINE):
                window[np.uintp(start + i)] = pristine[np.uintp(start + i)]
    if world.chunk_count:
        keys = items(world.chunk_keys)
        for slot in range(len(keys)):
            keys[slot] = 0
        world.chunk_count = 0
