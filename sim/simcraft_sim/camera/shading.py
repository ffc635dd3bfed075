"""The video: colours, a little light and dark from block to block, fog, and Malmo's depth byte."""

import numpy as np

from simcraft_sim.backend import Senses
from simcraft_sim.blocks import AIR, KIND
from simcraft_sim.camera.palette import SKY_COLOUR
from simcraft_sim.camera.projection import ray_through, rays_of
from simcraft_sim.camera.spots import FAR, FIRST_ENTITY, NEAR, SKY, SURFACE, depth_of
from simcraft_sim.camera.state import Camera, Scene
from simcraft_sim.compiled.kernels import inline_rule
from simcraft_sim.compiled.records import Array, items
from simcraft_sim.minecraft.boxes import X, Y, Z

f32, i32 = np.float32, np.int32
FOG_STARTS, FOG_ENDS = 72, 96
MOTTLE = 0.12
INTO_THE_BLOCK = 1.0003  # more than a depth's rounding
# Any large odd numbers will do to scramble a cell's coordinates.
_BY_X, _BY_Y, _BY_Z, _BY_KIND = (i32(number) for number in (0x2C1B3C6D, 0x297A2D39, 0x61C88647, 0x7FEB352D))
_POSITIVE = 512  # makes coordinates so, since truncating is quicker than flooring


@inline_rule
def _z_buffer(spot: int) -> float:
    depth = f32(FAR) if spot == SKY else depth_of(spot)
    return (f32(1) - f32(NEAR) / depth) * f32(FAR / (FAR - NEAR))


@inline_rule
def find_range(index: int, scenes: Array[Scene], cameras: Array[Camera], all_senses: Array[Senses]) -> bool:
    camera, scene, view = cameras[0], scenes[index], items(all_senses[index]["view"])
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
    view, video, palette, pose = items(senses["view"]), items(senses.video), items(camera.palette), scene.pose
    rays, tint, recolour, width = rays_of(camera, pose), scene.tint, camera.recolour, camera.width + 0
    eye = f32(pose.x + _POSITIVE), f32(pose.y + _POSITIVE), f32(pose.z + _POSITIVE)
    origin = i32(scene.x * _BY_X + scene.z * _BY_Z)
    low, high = scene.low, scene.high
    stretch = f32(255) / max(high - low, f32(1e-6))
    for row in range(camera.height):
        for column in range(member, width, crew):
            pixel = row * width + column
            spot = view[np.uintp(pixel)]
            ray, depth = ray_through(rays, column, row), depth_of(spot)
            reach = depth * f32(INTO_THE_BLOCK)
            x, y, z = i32(eye[X] + ray[X] * reach), i32(eye[Y] + ray[Y] * reach), i32(eye[Z] + ray[Z] * reach)
            cell = i32(origin + x * _BY_X + y * _BY_Y + z * _BY_Z)
            mottle = f32(i32(i32(cell * cell) >> 24 & 255)) if i32(spot & KIND) < FIRST_ENTITY else f32(0)
            fog = _between((depth - f32(FOG_STARTS)) * f32(1 / (FOG_ENDS - FOG_STARTS)), f32(0), f32(1))
            light = (f32(1) - fog) * (f32(1) - mottle * f32(MOTTLE / 255))
            colour = palette[np.uintp(np.uint32(spot & SURFACE))]
            own, sky = i32(i32(tint ^ i32((spot & KIND) * _BY_KIND)) * _BY_X), i32(i32(tint ^ AIR) * _BY_X)
            for channel in range(3):
                value = f32(i32(colour >> 8 * channel & 255)) * _gain(own, channel, recolour) * light
                value += f32(SKY_COLOUR[channel]) * _gain(sky, channel, recolour) * fog
                video[np.uintp(pixel * channels + channel)] = i32(_between(value, f32(0), f32(255)))
            if channels == 4:
                video[np.uintp(pixel * channels + 3)] = i32((_between(_z_buffer(spot), low, high) - low) * stretch)


@inline_rule
def _gain(random: int, channel: int, recolour: float) -> float:
    return f32(1) + recolour * f32(1 / 128) * f32(i32((random >> 8 + 8 * channel & 255) - 128))


@inline_rule
def _between(value: float, low: float, high: float) -> float:
    value = value if value > low else low
    return value if value < high else high
