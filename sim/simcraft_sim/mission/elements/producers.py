"""The handlers that make frames."""

from dataclasses import dataclass
from typing import Literal

from simcraft_sim.mission.elements.fields import attribute, nested, text


@dataclass(frozen=True)
class Producer:
    width: int = text("Width")
    height: int = text("Height")


@dataclass(frozen=True)
class DepthScaling:
    min: float = 0.0
    max: float = 1.0
    autoscale: bool = True


@dataclass(frozen=True)
class VideoProducer(Producer):
    want_depth: bool = attribute("", "want_depth", default=False)
    viewpoint: Literal[0, 1, 2] = 0
    depth_scaling: DepthScaling | None = nested(default=None)


@dataclass(frozen=True)
class DepthProducer(Producer):
    pass


@dataclass(frozen=True)
class LuminanceProducer(Producer):
    pass


@dataclass(frozen=True)
class ColourSpec:
    type: str
    colour: str


@dataclass(frozen=True)
class ColourMapProducer(Producer):
    specs: tuple[ColourSpec, ...] = nested(default=())
    sky_colour: str = "fbceb1"
