"""Lists a world's visible faces, with like neighbours merged into rectangles.

A level face runs on under whatever stands on it, which keeps a floor in one piece. That changes no pixel, since an
upright face wins a tie. So a frame does not depend on how the blocks are stored, or on where the list is cut.
"""

import numpy as np

from simcraft_sim.blocks import AIR, CUBE, INTRICATE, LIQUID
from simcraft_sim.camera.looks import surface_of
from simcraft_sim.camera.projection import face_on, for_faces
from simcraft_sim.camera.shapes import is_exposed, ornament_parts, part_of
from simcraft_sim.camera.spots import SURFACE
from simcraft_sim.camera.state import GRAIN, SIDES, Scene
from simcraft_sim.compiled.kernels import inline_rule, rare_rule, rule
from simcraft_sim.compiled.records import items
from simcraft_sim.minecraft.boxes import X, Y, Z, ceil
from simcraft_sim.minecraft.cells import (
    STATE,
    Cell,
    cell_at,
    changed_at,
    coordinates,
    neighbours,
    stored_within,
    traits,
    traits_of,
)
from simcraft_sim.minecraft.state import Terrain, World
from simcraft_sim.mission.flat import HEIGHT

REACH = 192  # from the scene's origin, so at least 160 blocks from the camera; the game draws about 100
MOST_CELLS = 1 << 21  # past which marching is the quicker
MENDS = 32  # faces that even a short list may gain before it is made anew
# A run of like cells is told by their surface, and the bottom and top of their shape.
_BOTTOM, _TOP = 16, 24
_Rectangle = tuple[int, int, int, int]


@rare_rule
def list_faces(world: World, terrain: Terrain, scene: Scene) -> None:
    """Mend the list around each of a few changed cells, or else make it anew."""
    since, scene.changes = scene.changes + 0, world.changes
    scene.painted &= since >= 0 and _count(scene) < scene.fresh_count + scene.fresh_count // 2 + MENDS
    for change in range(since, world.changes):
        place = changed_at(world, change) if scene.painted else 0
        scene.painted = place != 0
        if place:
            _mend(world, terrain, scene, coordinates(place))
    if not scene.painted:
        _list_all(world, terrain, scene)


@inline_rule
def _count(scene: Scene) -> int:
    count = 0
    for side in range(SIDES):
        count += items(scene.sides)[side].stop - items(scene.sides)[side].start
    return count


@inline_rule
def _list_all(world: World, terrain: Terrain, scene: Scene) -> None:
    top = ceil(world.heights.surface + 0.0) - 1
    view = (scene.x - REACH, 0, scene.z - REACH), (scene.x + REACH, top, scene.z + REACH)
    low, high = stored_within(world, terrain, *view)
    scene.painted = (high[X] - low[X] + 1) * (high[Y] - low[Y] + 1) * (high[Z] - low[Z] + 1) <= MOST_CELLS
    for side in range(SIDES if scene.painted else 0):
        own = items(scene.sides)[side]
        own.start = own.stop = side * (len(items(scene.faces)) // SIDES)
        if side >> 1 == Y:
            _list_layers(world, terrain, scene, side, low, high)
        _list_side(world, terrain, scene, side, low, high)
    scene.fresh_count = _count(scene)


@inline_rule
def _mend(world: World, terrain: Terrain, scene: Scene, at: Cell) -> None:
    x, y, z = at
    if max(abs(x - scene.x), abs(z - scene.z)) >= REACH:
        return
    reach = int(traits_of(neighbours(world, terrain, x, y, z)) & (INTRICATE | LIQUID) != 0)  # they follow it
    low, high = (x - reach, y - reach, z - reach), (x + reach, y + reach, z + reach)
    for side in range(SIDES):
        _cut_out(scene, side, low, high)
        _list_side(world, terrain, scene, side, low, high)


@inline_rule
def _cut_out(scene: Scene, side: int, low: Cell, high: Cell) -> None:
    """Remove all that `_list_side` lists of this box."""
    own, faces, along = items(scene.sides)[side], items(scene.faces), side & 1
    first, u0, v0 = for_faces(side >> 1, *_corner(scene, low, 0))
    last, u1, v1 = for_faces(side >> 1, *_corner(scene, high, 1))
    # A face that lies between two cells belongs to the one that it looks away from.
    first, last = first - (GRAIN - 1) * along, last + (GRAIN - 1) * (1 - along)
    for index in range(own.stop - 1, own.start - 1, -1):
        face = faces[np.uintp(index)]
        if (first <= face.plane <= last) & (face.u0 < u1) & (face.u1 > u0) & (face.v0 < v1) & (face.v1 > v0):
            whole = face.u0 + 0, face.u1 + 0, face.v0 + 0, face.v1 + 0
            plane, surface = face.plane + 0, face.surface + 0
            own.stop -= 1
            faces[index] = faces[own.stop]
            _add_around(scene, side, plane, whole, (u0, u1, v0, v1), surface)


@inline_rule
def _corner(scene: Scene, cell: Cell, far: int) -> Cell:
    return (cell[X] - scene.x + far) * GRAIN, (cell[Y] + far) * GRAIN, (cell[Z] - scene.z + far) * GRAIN


@rule
def _add_around(scene: Scene, side: int, plane: int, whole: _Rectangle, hole: _Rectangle, surface: int) -> None:
    (u0, u1, v0, v1), below, above = whole, max(hole[2], whole[2]), min(hole[3], whole[3])
    _add(scene, side, plane, u0, u1, v0, below, surface)
    _add(scene, side, plane, u0, u1, above, v1, surface)
    _add(scene, side, plane, u0, hole[0], below, above, surface)
    _add(scene, side, plane, hole[1], u1, below, above, surface)


@inline_rule
def _list_layers(world: World, terrain: Terrain, scene: Scene, side: int, low: Cell, high: Cell) -> None:
    """The flat world around the stored blocks, and over or under them."""
    layers, step, edge = items(terrain.layers), 2 * (side & 1) - 1, REACH * GRAIN
    (x0, _, z0), (x1, _, z1) = _corner(scene, low, 0), _corner(scene, high, 1)
    for y in range(min(ceil(terrain.heights.surface + 0.0), HEIGHT)):
        cell, beyond = layers[y] + 0, layers[y + step] + 0 if 0 <= y + step < HEIGHT else AIR
        if cell == AIR or (traits(cell) & traits(beyond) & CUBE):
            continue
        if ornament_parts(cell):  # endless ones are marched
            scene.painted = False
            return
        # No stored block lies so far out, so that the shape is the layer's own.
        run = _run_of(world, terrain, (scene.x + 2 * REACH, y, scene.z + 0), cell, side)
        if not _is_exposed(cell, beyond, run, side):
            continue
        plane, surface = y * GRAIN + (run >> (_TOP if side & 1 else _BOTTOM) & 255), run & SURFACE
        hole = (x0, x1, z0, z1) if low[Y] <= y <= high[Y] else (edge, edge, edge, edge)
        _add_around(scene, side, plane, (-edge, edge, -edge, edge), hole, surface)


@inline_rule
def _cell_of(axis: int, plane: int, u: int, v: int) -> Cell:
    return (u, plane, v) if axis == Y else (u, v, plane) if axis == Z else (plane, v, u)


@rule
def _list_side(world: World, terrain: Terrain, scene: Scene, side: int, low: Cell, high: Cell) -> None:
    """The faces on one side of the stored blocks, and those of the flat world that look into them."""
    axis, step = side >> 1, 2 * (side & 1) - 1
    (first, u0, v0), (last, u1, v1) = for_faces(axis, *low), for_faces(axis, *high)
    for plane in range(first - (step > 0), last + 1 + (step < 0)):
        earliest = items(scene.sides)[side].stop + 0
        for v in range(v0, v1 + 1):
            run, start, shows = 0, u0, False
            for u in range(u0, u1 + 2):
                at, own, exposed = _cell_of(axis, plane, u, v), 0, False
                cell = cell_at(world, terrain, *at) & STATE if u <= u1 else AIR
                if cell == AIR and run == 0:
                    continue
                if ornament_parts(cell):
                    _list_ornament(world, terrain, scene, side, at, cell)
                elif cell != AIR:
                    beyond = cell_at(world, terrain, *_cell_of(axis, plane + step, u, v)) & STATE
                    own = _run_of(world, terrain, at, cell, side)
                    exposed = _is_exposed(cell, beyond, own, side)
                    own *= exposed or axis == Y
                if own != run:
                    if shows:
                        _add_run(scene, side, earliest, (int(plane), int(start), int(v)), u - start, run)
                    run, start, shows = own, u, False
                shows |= exposed


@inline_rule
def _run_of(world: World, terrain: Terrain, at: Cell, cell: int, side: int) -> int:
    surface = surface_of(cell, face_on(side))
    if traits(cell) & CUBE:
        return surface | GRAIN << _TOP
    box = part_of(world, terrain, at[X], at[Y], at[Z], cell, 0)
    return surface | int(box.y0 * GRAIN) << _BOTTOM | int(box.y1 * GRAIN) << _TOP


@inline_rule
def _is_exposed(cell: int, beyond: int, run: int, side: int) -> bool:
    return is_exposed(cell, beyond, run >> _BOTTOM & 255 == 0, run >> _TOP == GRAIN, side)


@rule
def _add_run(scene: Scene, side: int, earliest: int, at: Cell, length: int, run: int) -> None:
    """`at` is a plane, a u and a v. The run lengthens a face from `earliest` on, if one ends where it starts."""
    axis, faces = side >> 1, items(scene.faces)
    origin = for_faces(axis, scene.x + 0, 0, scene.z + 0)
    plane, u0, v0 = (at[0] - origin[0]) * GRAIN, (at[1] - origin[1]) * GRAIN, (at[2] - origin[2]) * GRAIN
    bottom, top, u1, surface = run >> _BOTTOM & 255, run >> _TOP, u0 + length * GRAIN, run & SURFACE
    if axis == Y:
        plane, v1 = plane + (top if side & 1 else bottom), v0 + GRAIN
    else:
        plane, v0, v1 = plane + GRAIN * (side & 1), v0 + bottom, v0 + top
    for index in range(items(scene.sides)[side].stop - 1, earliest - 1, -1):
        face = faces[np.uintp(index)]
        if face.u0 == u0 and (face.u1, face.v1, face.plane, face.surface) == (u1, v0, plane, surface):
            face.v1 = v1
            return
    _add(scene, side, plane, u0, u1, v0, v1, surface)


@rule
def _list_ornament(world: World, terrain: Terrain, scene: Scene, side: int, at: Cell, cell: int) -> None:
    x, y, z = at[X] - scene.x, at[Y], at[Z] - scene.z
    for part in range(ornament_parts(cell)):
        box = part_of(world, terrain, at[X], at[Y], at[Z], cell, part)
        low = for_faces(side >> 1, _grains(x + box.x0), _grains(y + box.y0), _grains(z + box.z0))
        high = for_faces(side >> 1, _grains(x + box.x1), _grains(y + box.y1), _grains(z + box.z1))
        plane = high[0] if side & 1 else low[0]
        _add(scene, side, plane, low[1], high[1], low[2], high[2], surface_of(cell, face_on(side)))


@inline_rule
def _grains(blocks: float) -> int:
    return int(blocks * GRAIN)


@rule
def _add(scene: Scene, side: int, plane: int, u0: int, u1: int, v0: int, v1: int, surface: int) -> None:
    own, faces = items(scene.sides)[side], items(scene.faces)
    if own.stop - own.start == len(faces) // SIDES:
        scene.painted = False
    elif u0 < u1 and v0 < v1:
        face = faces[own.stop]
        face.plane, face.u0, face.u1, face.v0, face.v1, face.surface = plane, u0, u1, v0, v1, surface
        own.stop += 1
