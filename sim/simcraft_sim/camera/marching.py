"""A GPU's way to a frame, and the CPU's where the faces are too many to list: walk each pixel's ray."""

from typing import Any, NamedTuple

import numpy as np

from simcraft_sim.backend import Senses
from simcraft_sim.blocks import AIR, CUBE, KIND
from simcraft_sim.camera.looks import surface_of
from simcraft_sim.camera.models import RADIUS
from simcraft_sim.camera.projection import face_on, for_faces, ray_through, rays_of
from simcraft_sim.camera.shapes import is_exposed, ornament_parts, part_of
from simcraft_sim.camera.spots import FAR, NEAR, SKY, UNIT, spot_of
from simcraft_sim.camera.state import GRAIN, SIDES, Body, Camera, Scene
from simcraft_sim.compiled.kernels import inline_rule, rare_rule
from simcraft_sim.compiled.records import Array, items
from simcraft_sim.minecraft.boxes import Point, X, Y, Z, ceil, floor
from simcraft_sim.minecraft.cells import STATE, Cell, cell_at, dense_around, traits
from simcraft_sim.minecraft.rays import MISS, along, meet_box
from simcraft_sim.minecraft.state import Terrain, World

f32: Any = np.float32  # most GPUs are many times slower in 64 bits
i32: Any = np.int32
UNKNOWN = 0  # no spot is this

# A glance's place is a cell's index over three counts of the cells that are left. Each borrows from the bit above it.
_MOST_LEFT, _LEFT = 511, (0, 10, 20)
_GUARDS, _Y_GUARD = sum(_MOST_LEFT + 1 << shift for shift in _LEFT), _MOST_LEFT + 1 << _LEFT[Y]
# A march's place is three offsets from the camera's cell.
_BITS, _BIAS = 21, 1 << 20
_UNITS = 1, 1 << _BITS, 1 << 2 * _BITS


class Walk(NamedTuple):
    """A ray's way from cell to cell."""

    place: int
    depth: float
    stride: int
    """The depth at which it came to this place, and what that added to it."""
    next: Point
    apart: Point
    strides: Cell
    """Along each axis: the depth of the next step, the depth between steps, and what a step adds."""


@inline_rule
def glance(
    index: int,
    member: int,
    crew: int,
    worlds: Array[World],
    terrains: Array[Terrain],
    scenes: Array[Scene],
    cameras: Array[Camera],
    all_senses: Array[Senses],
) -> bool:
    """The rays that cross only air to a cube or the sky. They are most, and apart from the rest need few registers."""
    world, camera, scene, view = worlds[index], cameras[0], scenes[index], items(all_senses[index].spots)
    if not scene.wanted or scene.painted:
        return False
    rays, (first, within) = rays_of(camera, scene.pose), _start_of(scene)
    cells, start, strides, below, above = dense_around(world, terrains[0], *first)
    to_sky = ceil(world.heights.surface + 0.0) - 1 - first[Y]
    sees_sky = to_sky <= min(above[Y], _MOST_LEFT)
    above = above[X], min(above[Y], max(to_sky, 0)), above[Z]
    inside, width, height = min(below + above) >= 0, i32(camera.width), i32(camera.height)
    back, forth = _ways(below, strides, -1), _ways(above, strides, 1)
    for row in range(height):
        for column in range(i32(member), width, i32(crew)):
            ray, spot = ray_through(rays, column, row), i32(UNKNOWN)
            x, y = forth[X] if ray[X] > 0 else back[X], forth[Y] if ray[Y] > 0 else back[Y]
            z = forth[Z] if ray[Z] > 0 else back[Z]
            walk = _walk_from((start << 32) + i32(_GUARDS + x[0] + y[0] + z[0]), within, ray, (x[1], y[1], z[1]))
            cell = i32(cells[np.uintp(start)] if inside else STATE)
            while cell == AIR:
                walk = _onward(walk)
                if ~walk.place & _GUARDS:
                    break
                cell = i32(cells[np.uint32(walk.place >> 32)])
            if cell == AIR and sees_sky & (ray[Y] > 0) & (walk.place & _Y_GUARD == 0):
                spot = i32(SKY)
            elif (traits(cell + 0) & CUBE != 0) & (walk.depth > f32(NEAR)):
                spot = i32(_on_cube(walk, ray, cell & STATE))
            else:
                scene.unfinished = True
            view[np.uint32(row * width + column)] = spot
    return False


@inline_rule
def _ways(room: Cell, strides: Cell, sign: int) -> tuple[tuple[int, int], ...]:
    """Along each axis: the count of the cells that are left, and the stride that takes one from it."""
    return (
        (min(room[X], _MOST_LEFT) << _LEFT[X], (sign * strides[X] << 32) - (1 << _LEFT[X])),
        (min(room[Y], _MOST_LEFT) << _LEFT[Y], (sign * strides[Y] << 32) - (1 << _LEFT[Y])),
        (min(room[Z], _MOST_LEFT) << _LEFT[Z], (sign * strides[Z] << 32) - (1 << _LEFT[Z])),
    )


@inline_rule
def march(
    index: int,
    member: int,
    crew: int,
    worlds: Array[World],
    terrains: Array[Terrain],
    scenes: Array[Scene],
    cameras: Array[Camera],
    all_senses: Array[Senses],
) -> bool:
    """The rays that a glance left, and then the entities."""
    world, camera, scene, view = worlds[index], cameras[0], scenes[index], items(all_senses[index].spots)
    if not scene.wanted or scene.painted:
        return False
    if scene.unfinished:
        rays = rays_of(camera, scene.pose)
        for row in range(camera.height):
            for column in range(member, camera.width, crew):
                if view[row * camera.width + column] == UNKNOWN:
                    spot = _meet_blocks(world, terrains[0], scene, ray_through(rays, column, row))
                    view[row * camera.width + column] = spot
    for number in range(scene.body_count):
        _draw_body(camera, items(scene.bodies)[number], view, member, crew)
    return False


@inline_rule
def _start_of(scene: Scene) -> tuple[Cell, Point]:
    """The camera's cell, and its place within that."""
    pose = scene.pose
    x, y, z = floor(pose.x), floor(pose.y), floor(pose.z)
    return (x + scene.x, y, z + scene.z), (f32(pose.x - x), f32(pose.y - y), f32(pose.z - z))


@inline_rule
def _walk_from(place: int, within: Point, ray: Point, strides: Cell) -> Walk:
    x, y, z = _crossings(within[X], ray[X]), _crossings(within[Y], ray[Y]), _crossings(within[Z], ray[Z])
    return Walk(place, f32(0), 0, (x[0], y[0], z[0]), (x[1], y[1], z[1]), strides)


@inline_rule
def _crossings(within: float, stride: float) -> tuple[float, float]:
    apart = f32(1) / (abs(stride) + f32(1e-20))
    return (f32(1) - within if stride > 0 else within) * apart, apart


@inline_rule
def _onward(walk: Walk) -> Walk:
    """Written as choices between numbers, so that a crew's threads stay together."""
    (x, y, z), apart, strides = walk.next, walk.apart, walk.strides
    level, level_stride = z if z < x else x, strides[Z] if z < x else strides[X]
    up = y < level
    depth, stride = y if up else level, strides[Y] if up else level_stride
    along_x, along_z = (not up) & (not z < x), (not up) & (z < x)
    following = x + apart[X] if along_x else x, y + apart[Y] if up else y, z + apart[Z] if along_z else z
    return Walk(walk.place + stride, depth, stride, following, apart, strides)


@inline_rule
def _on_cube(walk: Walk, ray: Point, cell: int) -> int:
    level = 2 * Z if walk.stride == walk.strides[Z] else 2 * X  # whose two sides look alike
    side = 2 * Y + (ray[Y] <= 0) if walk.stride == walk.strides[Y] else level
    return max(SKY, spot_of(UNIT / walk.depth, surface_of(cell, face_on(side))))


@inline_rule
def _meet_blocks(world: World, terrain: Terrain, scene: Scene, ray: Point) -> int:
    first, within = _start_of(scene)
    strides = _signed(_UNITS[X], ray[X]), _signed(_UNITS[Y], ray[Y]), _signed(_UNITS[Z], ray[Z])
    walk = _walk_from(_BIAS * (_UNITS[X] + _UNITS[Y] + _UNITS[Z]), within, ray, strides)
    buried = False  # as in the game, there is no face between two cubes
    while walk.depth < f32(FAR):
        x, y, z = first[X] + _offset(walk, X), first[Y] + _offset(walk, Y), first[Z] + _offset(walk, Z)
        if y >= world.heights.surface if ray[Y] > 0 else y < 0:
            break
        cell = cell_at(world, terrain, x, y, z) & STATE
        if traits(cell) & CUBE:
            if walk.depth > f32(NEAR) and not buried:
                return _on_cube(walk, ray, cell)
        elif cell & KIND != AIR:
            spot = _meet_parts(world, terrain, scene, ray, (x, y, z), cell)
            if spot > SKY:
                return spot
        buried = traits(cell) & CUBE != 0
        walk = _onward(walk)
    return SKY


@inline_rule
def _signed(unit: int, stride: float) -> int:
    return unit if stride > 0 else -unit


@inline_rule
def _offset(walk: Walk, axis: int) -> int:
    return (walk.place >> _BITS * axis & 2 * _BIAS - 1) - _BIAS


@rare_rule
def _meet_parts(world: World, terrain: Terrain, scene: Scene, ray: Point, at: Cell, cell: int) -> int:
    (x, y, z), pose, spot = at, scene.pose, SKY
    stride = along((0.0, 0.0, 0.0), ray, FAR)
    eye = pose.x + (scene.x - x), pose.y - y, pose.z + (scene.z - z)
    for part in range(max(ornament_parts(cell), 1)):
        box = part_of(world, terrain, x, y, z, cell, part)
        share, axis = meet_box(box, eye, stride)
        inside = (box.x0 <= eye[X] < box.x1) & (box.y0 <= eye[Y] < box.y1) & (box.z0 <= eye[Z] < box.z1)
        if share == MISS or inside or box.y0 == box.y1:
            continue
        side = 2 * axis + (stride[axis] < 0)
        back = 1 if side & 1 else -1
        before = cell_at(world, terrain, x + back * (axis == X), y + back * (axis == Y), z + back * (axis == Z))
        if ornament_parts(cell) or is_exposed(cell, before & STATE, box.y0 == 0, box.y1 == 1, side):
            spot = max(spot, spot_of(UNIT / (share * FAR), surface_of(cell, face_on(side))))
    return spot


@inline_rule
def _draw_body(camera: Camera, body: Body, view: Array[int], member: int, crew: int) -> None:
    """Only rays that meet a ball around it are tested against its faces. It is a little large, for rounding."""
    pose, radius, width = body.pose, RADIUS[body.kind], camera.width + 0
    rays, centre = rays_of(camera, pose), (f32(-pose.x), f32(-pose.y), f32(-pose.z))
    outside = f32(0.999 * (pose.x * pose.x + pose.y * pose.y + pose.z * pose.z) - radius * radius)
    for row in range(camera.height):
        for column in range(member, width, crew):
            x, y, z = ray_through(rays, column, row)
            towards = centre[X] * x + centre[Y] * y + centre[Z] * z
            if outside <= 0 or towards * abs(towards) >= outside * (x * x + y * y + z * z):
                pixel = np.uintp(row * width + column)
                view[pixel] = max(view[pixel], _meet_body(camera, body, x, y, z))


@inline_rule
def _meet_body(camera: Camera, body: Body, x: float, y: float, z: float) -> int:
    pose, spot = body.pose, SKY
    faces, sides = items(camera.faces), items(camera.sides)
    for side in range(SIDES):
        eye, ray = for_faces(side >> 1, pose.x, pose.y, pose.z), for_faces(side >> 1, x, y, z)
        if ray[0] * (1 - 2 * (side & 1)) <= 0:
            continue
        for index in range(sides[body.kind * SIDES + side].start, sides[body.kind * SIDES + side].stop):
            face = faces[index]
            depth = (face.plane / GRAIN - eye[0]) / ray[0]
            u, v = (eye[1] + ray[1] * depth) * GRAIN, (eye[2] + ray[2] * depth) * GRAIN
            if NEAR < depth < FAR and face.u0 <= u <= face.u1 and face.v0 <= v <= face.v1:
                spot = max(spot, spot_of(UNIT / depth, face.surface | body.look))
    return spot
