"""What a mission's frame producers ask for, taken together."""

import re
from typing import NamedTuple

from simcraft_sim.errors import MissionError
from simcraft_sim.mission import elements as xml

LONGEST_SIDE = 4096


class Lens(NamedTuple):
    width: int = 0
    height: int = 0
    viewpoint: int = 0
    """From the eyes, from behind the player, or facing it."""
    channels: int = 0
    """Of the video: 3 for RGB, 4 with depth, or 0 for none."""
    depth_range: tuple[float, float] | None = None
    """The z-buffer's values that become 0 and 255, if they are not each frame's own."""

    @property
    def size(self) -> int:
        """The bytes of senses that a frame takes."""
        return self.width * self.height * (4 + self.channels)

    @property
    def lengths(self) -> dict[str, int]:
        """Those of the spans of senses that hold a frame."""
        return {"spots": self.width * self.height, "video": self.width * self.height * self.channels}


def producers_of(mission: xml.Mission) -> list[xml.Producer]:
    return [handler for handler in mission.handlers if isinstance(handler, xml.Producer)]


def lens_of(mission: xml.Mission) -> Lens:
    """A mission without frames has a lens of no size."""
    lens = Lens()
    for producer in producers_of(mission):
        name, size = type(producer).__name__, (producer.width, producer.height)
        if not all(1 <= side <= LONGEST_SIDE for side in size):
            raise MissionError(f"<{name}> must be from 1 to {LONGEST_SIDE:,} pixels wide and high, not {size}")
        if lens.width and size != lens[:2]:
            raise MissionError(f"<{name}> differs in size from the first producer, so Malmo would drop its frames")
        lens = lens._replace(width=producer.width, height=producer.height)
        if isinstance(producer, xml.ColourMapProducer):
            _check_colours(producer)
        elif isinstance(producer, xml.LuminanceProducer):
            lens = lens._replace(channels=lens.channels or 3)  # it is made of the video
        elif isinstance(producer, xml.VideoProducer):
            lens = lens._replace(viewpoint=producer.viewpoint, channels=3 + producer.want_depth)
            lens = lens._replace(depth_range=_depth_range(producer.depth_scaling or xml.DepthScaling()))
    return lens


def _depth_range(scaling: xml.DepthScaling) -> tuple[float, float] | None:
    low, high = sorted((scaling.min, scaling.max))
    if low < 0 or high > 1:
        raise MissionError(f"<DepthScaling> must have a min and a max from 0 to 1, not {low} and {high}")
    return None if scaling.autoscale else (low, high)


def _check_colours(producer: xml.ColourMapProducer) -> None:
    for colour in (producer.sky_colour, *(spec.colour for spec in producer.specs)):
        if not re.fullmatch("[0-9a-fA-F]{6}", colour):
            raise MissionError(f"the colour {colour!r} in <ColourMapProducer> must be six hexadecimal digits")
