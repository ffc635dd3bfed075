"""Malmo's frames, to senses and from them."""

import dataclasses
import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simcraft_sim.blocks import AIR, UNKNOWN
from simcraft_sim.camera.spots import FAR, NEAR, SKY, UNIT, depth_of, spot_of
from simcraft_sim.colour_map import KINDS, Colours, Palette
from simcraft_sim.errors import MissionError
from simcraft_sim.mission import elements as xml
from simcraft_sim.mission.video import LONGEST_SIDE, lens_of, producers_of

VIDEO, DEPTH, LUMINANCE, COLOUR_MAP = "Video", "Depth", "Luminance", "ColourMap"
BRIGHTNESS = np.array([0.2126, 0.7152, 0.0722], np.float32)
NARROWEST_WINDOW = 160  # the narrowest frame in Malmo's own examples
CLOUD_DEPTH = 48  # no cloud is nearer than this, from the ground

Moment = Mapping[str, NDArray[np.uint8]]
"""For each stream, the bytes of one frame, as rows from the top, columns and channels."""


def streams_of(mission: xml.Mission) -> list[str]:
    return [type(producer).__name__.removesuffix("Producer") for producer in producers_of(mission)]


def camera_of(mission: xml.Mission) -> str:
    """Equal for missions whose senses hold the same frames."""
    lens = lens_of(mission)
    return f"{'+'.join(streams_of(mission))} {lens.width}x{lens.height}x{lens.channels} from viewpoint {lens.viewpoint}"


def check_size(mission: xml.Mission) -> None:
    width, height = lens_of(mission)[:2]
    if width % 4 or height % 2:
        raise MissionError(
            f"Malmo's frames need a width that is divisible by 4 and an even height, not {width}x{height}; "
            f"try a resolution of {width + -width % 4}x{height + height % 2}"
        )


def for_a_window(mission: xml.Mission) -> xml.Mission:
    """The mission with the producers that a game needs, to give the frames that this one asks for.

    Malmo resizes its window before every frame until it has the frame's size, and a desktop may refuse a tiny one.
    An odd multiple has the small frame's own rays, at the centres of its squares.
    """
    if not (streams := streams_of(mission)):
        return mission
    width, height = lens_of(mission)[:2]
    scale = min(math.ceil(NARROWEST_WINDOW / width) | 1, (LONGEST_SIDE // height - 1) | 1)
    size: Any = {"width": scale * width, "height": scale * height}
    # Clouds are told from blocks by colour and depth together. Only a video resets the last mission's viewpoint.
    needed = {DEPTH: xml.DepthProducer, COLOUR_MAP: xml.ColourMapProducer} if streams != [VIDEO] else {}
    added = [kind(**size) for name, kind in (needed | {VIDEO: xml.VideoProducer}).items() if name not in streams]
    own = [dataclasses.replace(each, **size) if isinstance(each, xml.Producer) else each for each in mission.handlers]
    return dataclasses.replace(mission, handlers=(*own, *added))


def depths_in(moment: Moment) -> Any:
    """In blocks. What is no number counts as far."""
    return np.fmin(moment[DEPTH].view("<f4")[..., 0], np.float32(FAR))


class FrameFormat:
    """What one mission's frames hold."""

    def __init__(self, mission: xml.Mission, colours: Colours) -> None:
        self.streams, self.lens = streams_of(mission), lens_of(mission)
        maps = (producer for producer in mission.handlers if isinstance(producer, xml.ColourMapProducer))
        self.producer = next(maps, xml.ColourMapProducer(0, 0))
        self._palette = Palette(self.producer, colours)

    def pixels(self, stream: str, senses: Any) -> Any:
        """The bytes of one stream's frame, with the top row first."""
        view, video = senses["spots"], senses["video"]
        if stream == DEPTH:
            return np.where(view == SKY, FAR, depth_of(view)).astype("<f4").view(np.uint8)
        if stream == LUMINANCE:
            return np.rint(video.reshape(len(view), -1)[:, :3] @ BRIGHTNESS).astype(np.uint8)
        return video if stream == VIDEO else self._palette.paint(view).ravel()

    def read(self, moment: Moment, senses: Any) -> None:
        """Fill one row of senses from frames of the mission's size, or of an odd multiple of it."""
        scale = len(moment[self.streams[0]]) // self.lens.height
        small = {name: frame[scale // 2 :: scale, scale // 2 :: scale] for name, frame in moment.items()}
        if self.streams != [VIDEO]:
            senses["spots"] = self._spots(small).ravel()
        if LUMINANCE in self.streams and VIDEO not in self.streams:
            senses["video"] = small[LUMINANCE].repeat(3)
        if VIDEO in self.streams:
            senses["video"] = small[VIDEO].ravel()
            if scale > 1 and self.lens.channels == 4 and not self.lens.depth_range:
                depth = senses["video"][3::4]  # stretched over pixels that have been left out
                depth[:] = (depth - depth.min()).astype(int) * 255 // max(int(np.ptp(depth)), 1)

    def _spots(self, moment: Moment) -> Any:
        kinds: Any = KINDS[self._palette.textures_in(moment[COLOUR_MAP])] if COLOUR_MAP in moment else UNKNOWN
        if DEPTH not in moment:
            return SKY | kinds.astype(np.int32)
        depths = depths_in(moment).clip(np.float32(NEAR * (1 + 1e-5)))
        # A cloud's colour changes with the hour, so one that is unknown and far off is a cloud's.
        sky = (kinds == AIR) | (kinds == UNKNOWN) & (depths >= (CLOUD_DEPTH if COLOUR_MAP in moment else FAR))
        return np.where(sky, SKY, spot_of(UNIT / depths, kinds))
