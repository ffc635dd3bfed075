"""A task's pixels: the producers that its mission needs, and the kernel that turns their frames into bytes."""

import re
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BeforeValidator, Field

from simcraft_sim.backend import Senses
from simcraft_sim.blocks import KIND
from simcraft_sim.compiled.kernels import inline_rule
from simcraft_sim.compiled.records import Array, Bool, Record, Table, items
from simcraft_sim.mission import elements as xml
from simcraft_sim.mission.video import LONGEST_SIDE

Frames = Literal["depth+map", "depth", "map", "rgb", "rgbd"]
CHANNELS: dict[Frames, tuple[str, ...]] = {
    "depth+map": ("depth", "kind"),
    "depth": ("depth",),
    "map": ("kind",),
    "rgb": ("red", "green", "blue"),
    "rgbd": ("red", "green", "blue", "depth"),
}
PIXEL_SETTINGS = {"worlds": 256, "horizon": 32, "minibatch": 1024, "width": 128, "learning_rate": 4e-3}
# The depth byte is the top of a spot: 32 to each halving, from 0 at 51.2 blocks to 255 at 0.2.
_DEPTH_SHIFT, _FURTHEST = 22, 6 * 32


def _sides(given: Any) -> Any:
    if not isinstance(given, str):
        return given
    if not (found := re.fullmatch(r"[(\[]?\s*(\d+)\s*[xX\u00d7,]\s*(\d+)\s*[)\]]?", given.strip())):
        raise ValueError("write a width and a height, such as 64x64")
    return found.groups()


_Side = Annotated[int, Field(ge=1, le=LONGEST_SIDE)]
Resolution = Annotated[tuple[_Side, _Side], BeforeValidator(_sides)]


def producers_for(frames: Frames, resolution: tuple[int, int], viewpoint: Any) -> tuple[xml.AgentHandler, ...]:
    """Only a VideoProducer can set the viewpoint, which then holds for the others."""
    video = xml.VideoProducer(*resolution, want_depth=frames == "rgbd", viewpoint=viewpoint)
    if "red" in CHANNELS[frames]:
        return (video,)
    depth, colours = xml.DepthProducer(*resolution), xml.ColourMapProducer(*resolution)
    return *[video] * bool(viewpoint), *[depth] * (frames != "map"), *[colours] * (frames != "depth")


class PixelFormat(Record, read_only=True):
    video: Bool
    depth: Bool
    kind: Bool


def pixel_format(channels: tuple[str, ...]) -> Table:
    return Table.of(PixelFormat, video="red" in channels, depth="depth" in channels, kind="kind" in channels)


@inline_rule
def set_aside(
    index: int, member: int, crew: int, observations: Array[Array[int]], kept: Array[Array[int]], chosen: Array[bool]
) -> bool:
    if chosen[index]:
        _copy(observations[index], kept[index], 0, member, crew)
    return False


@inline_rule
def observe_pixels(
    index: int,
    member: int,
    crew: int,
    observations: Array[Array[int]],
    chosen: Array[bool],
    formats: Array[PixelFormat],
    all_senses: Array[Senses],
    states: Array[Array[int]],
) -> bool:
    """The pixels, and then the state."""
    if not chosen[index]:
        return False
    row, wanted, view = observations[index], formats[0], items(all_senses[index].spots)
    if wanted.video:
        _copy(items(all_senses[index].video), row, 0, member, crew)
    elif wanted.depth and wanted.kind:
        for pixel in range(member, len(view), crew):
            spot = view[np.uintp(pixel)]
            row[np.uintp(2 * pixel)], row[np.uintp(2 * pixel + 1)] = _depth_byte(spot), spot & KIND
    else:
        depth = wanted.depth
        for pixel in range(member, len(view), crew):
            spot = view[np.uintp(pixel)]
            row[np.uintp(pixel)] = _depth_byte(spot) if depth else int(spot & KIND)
    _copy(states[index], row, len(row) - len(states[index]), member, crew)
    return False


@inline_rule
def _depth_byte(spot: int) -> Any:
    return min(max(np.int32((spot >> _DEPTH_SHIFT) - _FURTHEST), np.int32(0)), np.int32(255))


@inline_rule
def _copy(source: Array[int], target: Array[int], start: int, member: int, crew: int) -> None:
    for place in range(member, len(source), crew):
        target[np.uintp(start + place)] = source[np.uintp(place)]
