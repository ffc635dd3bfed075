"""A GPU's way to a frame, and the CPU's where the faces are too many to list: walk each pixel's ray."""

from typing import Any

import numpy as np

from simcraft_sim.backend import Senses
from simcraft_sim.blocks import AIR, CUBE, KIND
from simcraft_sim.camera.looks import surface_of
from simcraft_sim.camera.models import RADIUS
from simcraft_sim.camera.projection import face_on, for_faces, ray_through, rays_of
from simcraft_sim.camera.shapes import is_exposed, ornament_parts, part_of
from simcraft_sim.camera.spots import FAR, NEAR, SKY, UNIT, spot_of
from simcraft_sim.camera.state import GRAIN, SIDES, Body, Camera, Scene
from simcraft_sim.compiled.kernels import inline_rule, rule
from simcraft_sim.compiled.records import Array, items
from simcraft_sim.minecraft.boxes import Point, X, Y, Z, floor
from simcraft_sim.minecraft.cells import STATE, Cell, cell_at, traits
from simcraft_sim.minecraft.rays import MISS, along, meet_box
from simcraft_sim.minecraft.state import Terrain, World

f32: Any = np.float32  # most GPUs are many times slower in 64 bits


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
    world, camera, scene, view = worlds[index], cameras[0], scenes[index], items(all_senses[index].spots)
    if not scene.wanted or scene.painted:
        return False
    rays, bodies = rays_of(camera, scene.pose), items(scene.bodies)
    for row in range(camera.height):
        for column in range(member, camera.width, crew):
            spot = _meet_blocks(world, terrains[0], scene, ray_through(rays, column, row))
            for number in range(scene.body_count):
                spot = max(spot, _meet_body(camera, bodies[number], column, row))
            view[row * camera.width + column] = spot
    return False


@inline_rule
def _crossings(start: float, stride: float) -> tuple[int, int, float, float]:
    """Along one axis: the first cell, the step to the next, the depth at which that is taken, and between steps."""
    cell, apart = floor(start), f32(1) / max(abs(stride), f32(1e-20))
    return cell, 1 if stride > 0 else -1, f32(cell + 1 - start if stride > 0 else start - cell) * apart, apart


@inline_rule
def _meet_blocks(world: World, terrain: Terrain, scene: Scene, ray: Point) -> int:
    pose = scene.pose
    x, step_x, next_x, apart_x = _crossings(pose.x, ray[X])
    y, step_y, next_y, apart_y = _crossings(pose.y, ray[Y])
    z, step_z, next_z, apart_z = _crossings(pose.z, ray[Z])
    x, z, depth, side = x + scene.x, z + scene.z, f32(0), 0
    buried = False  # as in the game, there is no face between two cubes
    while depth < f32(FAR) and (y < world.heights.surface if step_y > 0 else y >= 0):
        cell = cell_at(world, terrain, x, y, z) & STATE
        if traits(cell) & CUBE:
            if depth > f32(NEAR) and not buried:
                return max(SKY, spot_of(UNIT / depth, surface_of(cell, face_on(side))))
        elif cell & KIND != AIR:
            spot = _meet_parts(world, terrain, scene, ray, (x, y, z), cell)
            if spot > SKY:
                return spot
        buried = traits(cell) & CUBE != 0
        if next_y < min(next_x, next_z):
            y, depth, next_y, side = y + step_y, next_y, next_y + apart_y, 2 * Y + (step_y < 0)
        elif next_z < next_x:
            z, depth, next_z, side = z + step_z, next_z, next_z + apart_z, 2 * Z + (step_z < 0)
        else:
            x, depth, next_x, side = x + step_x, next_x, next_x + apart_x, 2 * X + (step_x < 0)
    return SKY


@rule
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
def _meet_body(camera: Camera, body: Body, column: int, row: int) -> int:
    pose, spot = body.pose, SKY
    x, y, z = ray_through(rays_of(camera, pose), column, row)
    towards, apart = -(pose.x * x + pose.y * y + pose.z * z), pose.x * pose.x + pose.y * pose.y + pose.z * pose.z
    radius = RADIUS[body.kind]
    if towards * abs(towards) < (apart - radius * radius) * (x * x + y * y + z * z) and apart > radius * radius:
        return spot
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
