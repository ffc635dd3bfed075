"""Where the camera is, and the ray through each pixel."""

import math
from typing import Any, TypeVar

import numpy as np

from simcraft_sim.blocks import COLLIDES
from simcraft_sim.camera.spots import BOTTOM, EAST_OR_WEST, NORTH_OR_SOUTH, TOP
from simcraft_sim.camera.state import Camera, Pose
from simcraft_sim.compiled.kernels import inline_rule, rule
from simcraft_sim.minecraft.angles import sine_and_cosine
from simcraft_sim.minecraft.bodies import Player
from simcraft_sim.minecraft.boxes import Point, X, Y, Z, eyes
from simcraft_sim.minecraft.rays import along, meet_block
from simcraft_sim.minecraft.state import Terrain, World

FROM_THE_EYES, FROM_BEHIND, FACING = range(3)
HALF_HEIGHT = math.tan(math.radians(70 / 2))
AHEAD_OF_THE_EYES, BOOM, BOOM_CLEARANCE = 0.05, 4.0, 0.1

T = TypeVar("T")
Ramp = tuple[float, float, float]
"""A number that is linear over the frame: its change with the column, with the row, and its value at (0, 0)."""


@rule
def unit_angle(degrees: float) -> tuple[float, float]:
    """The game's sine and cosine, made a unit vector so that projecting is the exact inverse of casting a ray."""
    sine, cosine = sine_and_cosine(degrees)
    sine, cosine = np.float64(sine), np.float64(cosine)
    scale = 1 / math.sqrt(sine * sine + cosine * cosine)
    return sine * scale, cosine * scale


@inline_rule
def axes_of(pose: Pose) -> tuple[Point, Point, Point]:
    """Ahead, to the right, and up."""
    sine, cosine, down, level = pose.sine, pose.cosine, pose.down, pose.level
    return (-sine * level, -down, cosine * level), (-cosine, 0.0, -sine), (-sine * down, level, cosine * down)


@inline_rule
def pixel_size(camera: Camera) -> float:
    """At a depth of one block."""
    return 2 * HALF_HEIGHT / camera.height


@inline_rule
def ramp_of(camera: Camera, ahead: float, right: float, up: float) -> Ramp:
    """One component of every pixel's ray, from that component of the axes. A ray is one block deep."""
    across, downwards = right * pixel_size(camera), -up * pixel_size(camera)
    return across, downwards, ahead - (across * (camera.width - 1) + downwards * (camera.height - 1)) / 2


@inline_rule
def rays_of(camera: Camera, pose: Pose) -> tuple[Ramp, Ramp, Ramp]:
    ahead, right, up = axes_of(pose)
    return (
        ramp_of(camera, ahead[X], right[X], up[X]),
        ramp_of(camera, ahead[Y], right[Y], up[Y]),
        ramp_of(camera, ahead[Z], right[Z], up[Z]),
    )


@inline_rule
def ray_through(rays: tuple[Ramp, Ramp, Ramp], column: int, row: int) -> Point:
    """In 32 bits."""
    i, j = np.float32(np.int32(column)), np.float32(np.int32(row))
    return _at(rays[X], i, j), _at(rays[Y], i, j), _at(rays[Z], i, j)


@inline_rule
def _at(ramp: Ramp, column: Any, row: Any) -> Any:
    return np.float32(ramp[0]) * column + (np.float32(ramp[1]) * row + np.float32(ramp[2]))


@inline_rule
def for_faces(axis: int, x: T, y: T, z: T) -> tuple[T, T, T]:
    """A vector's components along the normal, the u and the v of the faces that are square to this axis."""
    return (y, x, z) if axis == Y else (z, x, y) if axis == Z else (x, z, y)


@inline_rule
def face_on(side: int) -> int:
    return EAST_OR_WEST if side >> 1 == X else NORTH_OR_SOUTH if side >> 1 == Z else TOP if side & 1 else BOTTOM


@inline_rule
def place_camera(world: World, terrain: Terrain, player: Player, camera: Camera, pose: Pose) -> None:
    turn = -1.0 if camera.viewpoint == FACING else 1.0
    (sine, cosine), (down, pose.level) = unit_angle(player.yaw), unit_angle(player.pitch)
    pose.sine, pose.cosine, pose.down = sine * turn, cosine * turn, down * turn
    ahead, reach = axes_of(pose)[0], AHEAD_OF_THE_EYES
    if camera.viewpoint != FROM_THE_EYES:
        reach = -_boom(world, terrain, eyes(player), along((0.0, 0.0, 0.0), ahead, -BOOM))
    pose.x, pose.y, pose.z = along(eyes(player), ahead, reach)


@rule
def _boom(world: World, terrain: Terrain, eye: Point, stride: Point) -> float:
    """How far the camera can stand off before a corner of a small box around it meets a block."""
    share = 1.0
    for corner in range(8):
        offset = 2.0 * (corner & 1) - 1, (corner & 2) - 1.0, (corner & 4) / 2 - 1
        share = min(share, meet_block(world, terrain, along(eye, offset, BOOM_CLEARANCE), stride, COLLIDES).share)
    return share * BOOM
