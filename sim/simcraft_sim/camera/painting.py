"""The CPU's way to a frame: paint the listed faces, a strip of columns at a time.

Over a flat face, nearness is linear in the pixel, and so is the test for each edge. That holds for a face that
reaches behind the camera too, so nothing is clipped. Two faces get the same test for a shared edge, and leave no gap.
"""

import math

import numpy as np

from simcraft_sim.backend import Senses
from simcraft_sim.camera.aiming import aim
from simcraft_sim.camera.lanes import LANES, cover
from simcraft_sim.camera.meshing import list_faces
from simcraft_sim.camera.projection import Ramp, axes_of, for_faces, pixel_size, ramp_of
from simcraft_sim.camera.spots import NEAR, SKY, UNIT
from simcraft_sim.camera.state import GRAIN, SIDES, Camera, Face, Pose, Scene, Side
from simcraft_sim.compiled.kernels import inline_rule, rule
from simcraft_sim.compiled.records import Array, items
from simcraft_sim.malmo.state import Agent
from simcraft_sim.minecraft.boxes import Point
from simcraft_sim.minecraft.state import Terrain, World

SLACK = 0.01  # of a pixel, for the rounding of 32-bit tests
_UNIT = float(UNIT) * GRAIN
Edges = tuple[Ramp, Ramp, Ramp, Ramp]


@inline_rule
def paint(
    index: int,
    worlds: Array[World],
    terrains: Array[Terrain],
    scenes: Array[Scene],
    cameras: Array[Camera],
    all_senses: Array[Senses],
    agents: Array[Agent],
    chosen: Array[bool],
) -> bool:
    """Says whether the frame is left to be marched."""
    aim(index, worlds, terrains, scenes, cameras, all_senses, agents, chosen)
    world, camera, scene, view = worlds[index], cameras[0], scenes[index], items(all_senses[index].spots)
    if scene.wanted and scene.changes != world.changes:
        list_faces(world, terrains[0], scene)
    if not (scene.wanted and scene.painted):
        return scene.wanted
    for pixel in range(len(view)):
        view[np.uintp(pixel)] = SKY
    _paint_sides(camera, view, scene.pose, items(scene.faces), items(scene.sides), 0, 0)
    for number in range(scene.body_count):
        body = items(scene.bodies)[number]
        _paint_sides(
            camera, view, body.pose, items(camera.faces), items(camera.sides), body.kind * SIDES, body.look + 0
        )
    return False


@rule
def _paint_sides(
    camera: Camera, view: Array[int], pose: Pose, faces: Array[Face], sides: Array[Side], first: int, look: int
) -> None:
    """Lengths are in grains here."""
    wide, tall = pixel_size(camera) * camera.width / 2, pixel_size(camera) * camera.height / 2
    all_ahead, all_right, all_up = axes_of(pose)
    for side in range(SIDES):
        axis, facing = side >> 1, 1.0 - 2 * (side & 1)
        ahead, right, up = for_faces(axis, *all_ahead), for_faces(axis, *all_right), for_faces(axis, *all_up)
        eye = for_faces(axis, pose.x * GRAIN, pose.y * GRAIN, pose.z * GRAIN)
        for index in range(sides[first + side].start, sides[first + side].stop):
            face = faces[np.uintp(index)]
            plane = face.plane - eye[0]
            if plane * facing <= 0:
                continue
            low, high = (plane, face.u0 - eye[1], face.v0 - eye[2]), (plane, face.u1 - eye[1], face.v1 - eye[2])
            if _is_past(ahead, right, wide, low, high) | _is_past(ahead, right, -wide, low, high):
                continue
            if not _is_past(ahead, up, tall, low, high) | _is_past(ahead, up, -tall, low, high):
                _paint_face(camera, view, ahead, right, up, low, high, face.surface | look)


@inline_rule
def _is_past(ahead: Point, aside: Point, edge: float, low: Point, high: Point) -> bool:
    """Whether all of a face lies beyond the frame's edge that is this far aside, at a depth of one."""
    sign = 1.0 if edge > 0 else -1.0
    n, u, v = (
        (ahead[0] * edge - aside[0]) * sign,
        (ahead[1] * edge - aside[1]) * sign,
        (ahead[2] * edge - aside[2]) * sign,
    )
    return n * low[0] + _most(u * low[1], u * high[1]) + _most(v * low[2], v * high[2]) < 0


@inline_rule
def _most(a: float, b: float) -> float:
    """One instruction, where `max` takes several to be careful with NaN."""
    return a if a > b else b


@inline_rule
def _least(a: float, b: float) -> float:
    return a if a < b else b


@inline_rule
def _paint_face(
    camera: Camera, view: Array[int], ahead: Point, right: Point, up: Point, low: Point, high: Point, surface: int
) -> None:
    width = camera.width + 0
    left, last, top, bottom = _bounds(camera, ahead, right, up, low, high)
    if left > last or top > bottom:
        return
    normal = ramp_of(camera, ahead[0], right[0], up[0])
    u, v = ramp_of(camera, ahead[1], right[1], up[1]), ramp_of(camera, ahead[2], right[2], up[2])
    plane, sign = low[0], 1.0 if low[0] > 0 else -1.0
    edges = (
        _edge(u, normal, plane, low[1], sign),
        _edge(u, normal, plane, high[1], -sign),
        _edge(v, normal, plane, low[2], sign),
        _edge(v, normal, plane, high[2], -sign),
    )
    scale = _UNIT / plane
    nearness = normal[0] * scale, normal[1] * scale, normal[2] * scale
    ramps = nearness, edges[0], edges[1], edges[2], edges[3]
    tight = last - left < LANES
    for start in range(left, last + 1, LANES):
        column = start if start < width - LANES else width - LANES  # painting a pixel twice does no harm
        first, final = (top, bottom) if tight else _rows(edges, float(column), float(top), float(bottom))
        for row in range(first, final + 1):
            cover(view, row * width + column, float(column), float(row), ramps, surface)


@inline_rule
def _edge(along: Ramp, normal: Ramp, plane: float, limit: float, sign: float) -> Ramp:
    return (
        (plane * along[0] - limit * normal[0]) * sign,
        (plane * along[1] - limit * normal[1]) * sign,
        (plane * along[2] - limit * normal[2]) * sign,
    )


@inline_rule
def _bounds(
    camera: Camera, ahead: Point, right: Point, up: Point, low: Point, high: Point
) -> tuple[int, int, int, int]:
    """The first and last column and row that a face can cover."""
    width, height = camera.width - 1.0, camera.height - 1.0
    left, last, top, bottom, nearest = width + 1, -1.0, height + 1, -1.0, math.inf
    for corner in range(4):
        u, v = high[1] if corner & 1 else low[1], high[2] if corner & 2 else low[2]
        depth = ahead[0] * low[0] + ahead[1] * u + ahead[2] * v
        scale = 1 / (depth * pixel_size(camera))
        column = width / 2 + (right[0] * low[0] + right[1] * u + right[2] * v) * scale
        row = height / 2 - (up[0] * low[0] + up[1] * u + up[2] * v) * scale
        left, last, top, bottom = _least(column, left), _most(column, last), _least(row, top), _most(row, bottom)
        nearest = _least(depth, nearest)
    if nearest < NEAR:
        return 0, int(width), 0, int(height)
    return _first_from(left, 0.0), _last_to(last, width), _first_from(top, 0.0), _last_to(bottom, height)


@inline_rule
def _first_from(position: float, least: float) -> int:
    return int(_most(position + (1 - SLACK), least))


@inline_rule
def _last_to(position: float, most: float) -> int:
    return int(_least(position + SLACK, most) + 1) - 1


@inline_rule
def _rows(edges: Edges, column: float, top: float, bottom: float) -> tuple[int, int]:
    """The first and last row in which some pixel of a strip could pass each edge's test."""
    first, last = -1.0, bottom
    for edge in range(4):
        across, down, start = edges[edge]
        best = start + across * column + _most(across * (LANES - 1), 0.0)
        crossing = best * (-1 / (down if down != 0 else 1e-30))
        first = _most(crossing if down >= 0 else -1.0, first)
        last = _least(crossing if down < 0 else bottom, last)
    return _first_from(_least(first, bottom + 1), top), _last_to(_most(last, -1.0), bottom)
