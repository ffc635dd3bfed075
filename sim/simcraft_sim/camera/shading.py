"""The video: colours, a little light and dark from block to block, fog, and Malmo's depth byte."""

from typing import Any

import numpy as np

from simcraft_sim.backend import Senses
from simcraft_sim.blocks import AIR, KIND
from simcraft_sim.camera.projection import ray_through, rays_of
from simcraft_sim.camera.spots import FAR, FIRST_ENTITY, NEAR, SKY, SURFACE, UNIT, depth_of, nearness_of
from simcraft_sim.camera.state import Camera, Scene
from simcraft_sim.compiled.kernels import inline_rule
from simcraft_sim.compiled.records import Array, items
from simcraft_sim.minecraft.boxes import X, Y, Z

f32: Any = np.float32
i32: Any = np.int32
FOG_STARTS, FOG_ENDS = 72, 96
MOTTLE = 0.12
INTO_THE_BLOCK = 1.0003  # more than a depth's rounding
# Any large odd numbers will do to scramble a cell's coordinates.
_BY_X, _BY_Y, _BY_Z, _BY_KIND = (i32(number) for number in (0x2C1B3C6D, 0x297A2D39, 0x61C88647, 0x7FEB352D))
_POSITIVE = 512  # makes coordinates so, since truncating is quicker than flooring


@inline_rule
def _z_buffer(spot: int) -> Any:
    return f32(1) if spot == SKY else (f32(1) - nearness_of(spot) * f32(NEAR / UNIT)) * f32(FAR / (FAR - NEAR))


@inline_rule
def find_range(index: int, scenes: Array[Scene], cameras: Array[Camera], all_senses: Array[Senses]) -> bool:
    camera, scene, view = cameras[0], scenes[index], items(all_senses[index].spots)
    scene.low, scene.high = camera.low, camera.high
    if scene.wanted and camera.autoscale:
        nearest = furthest = view[0]
        for pixel in range(len(view)):
            nearest, furthest = max(nearest, view[np.uintp(pixel)]), min(furthest, view[np.uintp(pixel)])
        scene.low, scene.high = _z_buffer(nearest), _z_buffer(furthest)
    return False


@inline_rule
def shade(
    index: int, member: int, crew: int, scenes: Array[Scene], cameras: Array[Camera], all_senses: Array[Senses]
) -> bool:
    if scenes[index].wanted and cameras[0].channels == 3:
        _shade(cameras[0], scenes[index], all_senses[index], member, crew, 3)
    elif scenes[index].wanted:
        _shade(cameras[0], scenes[index], all_senses[index], member, crew, 4)
    return False


@inline_rule
def _shade(camera: Camera, scene: Scene, senses: Senses, member: int, crew: int, channels: int) -> None:
    view, video, palette, pose = items(senses.spots), items(senses.video), items(camera.palette), scene.pose
    rays, width, tint, recolour = rays_of(camera, pose), camera.width + 0, scene.tint + 0, camera.recolour
    eye = f32(pose.x + _POSITIVE), f32(pose.y + _POSITIVE), f32(pose.z + _POSITIVE)
    origin, low, high = i32(scene.x * _BY_X + scene.z * _BY_Z), scene.low, scene.high
    stretch, sky = f32(255) / _between(high - low, f32(1e-6), f32(1)), _tinted(palette[AIR], AIR, tint, recolour)
    colours, surface, colour = items(scene.colours), i32(-1), i32(0)
    for row in range(camera.height):
        # Three loops, so that the second, which has all the arithmetic, works on many pixels at once.
        for column in range(member, width, crew):
            pixel = row * width + column
            if i32(view[np.uintp(pixel)] & SURFACE) != surface:
                surface = i32(view[np.uintp(pixel)] & SURFACE)
                colour = _tinted(palette[np.uintp(surface)], surface & KIND, tint, recolour)
            colours[np.uintp(column)] = colour
        for column in range(member, width, crew):
            pixel = row * width + column
            spot = view[np.uintp(pixel)]
            ray, depth = ray_through(rays, column, row), depth_of(spot)
            reach = depth * f32(INTO_THE_BLOCK)
            x, y, z = i32(eye[X] + ray[X] * reach), i32(eye[Y] + ray[Y] * reach), i32(eye[Z] + ray[Z] * reach)
            cell = i32(origin + x * _BY_X + y * _BY_Y + z * _BY_Z)
            mottle = f32(i32(i32(cell * cell) >> 24 & 255)) if i32(spot & KIND) < i32(FIRST_ENTITY) else f32(0)
            fog = _between((depth - f32(FOG_STARTS)) * f32(1 / (FOG_ENDS - FOG_STARTS)), f32(0), f32(1))
            light = (f32(1) - fog) * (f32(1) - mottle * f32(MOTTLE / 255))
            own = colours[np.uintp(column)]
            own = _mixed(own, light, sky, fog, 0) | _mixed(own, light, sky, fog, 8) | _mixed(own, light, sky, fog, 16)
            if channels == 4:
                own |= i32((_between(_z_buffer(spot), low, high) - low) * stretch) << 24
            colours[np.uintp(column)] = own
        for column in range(member, width, crew):
            own = colours[np.uintp(column)]
            for channel in range(channels):
                video[np.uintp((row * width + column) * channels + channel)] = own >> 8 * channel


@inline_rule
def _mixed(own: int, light: float, sky: int, fog: float, shift: int) -> Any:
    return i32(f32(i32(own >> shift & 255)) * light + f32(i32(sky >> shift & 255)) * fog) << shift


@inline_rule
def _tinted(colour: int, kind: int, tint: int, recolour: float) -> Any:
    """Each channel of each kind has its own gain in each episode."""
    random, tinted = (tint ^ kind * _BY_KIND) * _BY_X, 0
    for channel in range(3 if recolour else 0):
        gain = 1 + recolour * ((random >> 8 + 8 * channel & 255) / 128 - 1)
        tinted |= min(int((colour >> 8 * channel & 255) * gain), 255) << 8 * channel
    return i32(tinted if recolour else colour)


@inline_rule
def _between(value: Any, low: Any, high: Any) -> Any:
    value = value if value > low else low
    return value if value < high else high
