"""Getting ready for a frame: the camera's pose, and the entities that it may see."""

import numpy as np

from simcraft_sim.backend import TIME_UP, Senses
from simcraft_sim.blocks import META_SHIFT
from simcraft_sim.camera.looks import entity_look
from simcraft_sim.camera.models import RADIUS
from simcraft_sim.camera.palette import ITEM_TONES
from simcraft_sim.camera.projection import FROM_THE_EYES, axes_of, pixel_size, place_camera, unit_angle
from simcraft_sim.camera.spots import FAR
from simcraft_sim.camera.state import Camera, Scene
from simcraft_sim.compiled.chance import bits_at
from simcraft_sim.compiled.kernels import inline_rule, rule
from simcraft_sim.compiled.records import Array, items
from simcraft_sim.entity_kinds import ITEM, PLAYER
from simcraft_sim.item_kinds import ITEM_KIND
from simcraft_sim.malmo.state import Agent
from simcraft_sim.minecraft.boxes import Point, X, Y, Z, floor, position
from simcraft_sim.minecraft.entities import where
from simcraft_sim.minecraft.state import Terrain, World, unless_plain

ORIGIN_STEP = 64


@inline_rule
def aim(
    index: int,
    worlds: Array[World],
    terrains: Array[Terrain],
    scenes: Array[Scene],
    cameras: Array[Camera],
    all_senses: Array[Senses],
    agents: Array[Agent],
    chosen: Array[bool],
) -> bool:
    """An ending leaves the last frame, unless it is a time-out, whose final observation a learner values."""
    world, camera, scene, senses = worlds[index], cameras[0], scenes[index], all_senses[index]
    scene.wanted = chosen[index] and (senses.ending == 0 or senses.ending & TIME_UP != 0)
    if not scene.wanted:
        return False
    player, pose = world.player, scene.pose
    place_camera(world, terrains[0], player, camera, pose)
    scene.body_count, scene.unfinished = 0, False
    if camera.viewpoint != FROM_THE_EYES:
        _add_body(camera, scene, PLAYER + 0, position(player), player.yaw, 0)
    _add_entities(world, camera, scene)
    x, z = floor(pose.x / ORIGIN_STEP + 0.5) * ORIGIN_STEP, floor(pose.z / ORIGIN_STEP + 0.5) * ORIGIN_STEP
    if senses.ticks == 0 or x != scene.x or z != scene.z:
        scene.x, scene.z, scene.changes = x, z, -1
        scene.tint = int(np.int32(bits_at(agents[index].lag.key, -1)))
    pose.x, pose.z = pose.x - x, pose.z - z
    return False


@unless_plain()
def _add_entities(world: World, camera: Camera, scene: Scene) -> None:
    entities = items(world.entities)
    for index in range(world.entity_count):
        entity = entities[index]
        if not entity.gone:
            tone = ITEM_TONES[entity.stack.item & ITEM_KIND] * (entity.kind == ITEM) + entity.colour + 0
            _add_body(camera, scene, entity.kind + 0, where(entity, bool(camera.late)), entity.yaw, tone)


@rule
def _add_body(camera: Camera, scene: Scene, kind: int, at: Point, yaw: float, tone: int) -> None:
    pose, radius = scene.pose, RADIUS[np.uintp(kind)]
    ahead, right, _ = axes_of(pose)
    dx, dy, dz = at[X] - pose.x, at[Y] - pose.y, at[Z] - pose.z
    depth, aside = dx * ahead[X] + dy * ahead[Y] + dz * ahead[Z], dx * right[X] + dz * right[Z]
    if abs(aside) - radius > (depth + radius) * pixel_size(camera) * camera.width / 2 or depth > FAR:
        return
    body, (sine, cosine) = items(scene.bodies)[scene.body_count], unit_angle(yaw)
    scene.body_count += 1
    body.kind, body.look = kind, entity_look(kind) | tone << META_SHIFT
    own = body.pose
    own.x, own.y, own.z = -dx * cosine - dz * sine, -dy, dx * sine - dz * cosine
    own.sine, own.cosine = pose.sine * cosine - pose.cosine * sine, pose.cosine * cosine + pose.sine * sine
    own.down, own.level = pose.down, pose.level
