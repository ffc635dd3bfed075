"""What `getWorldState` gives, and the policies that say how much of it is kept."""

import dataclasses
from dataclasses import dataclass, field
from datetime import datetime
from enum import IntEnum
from typing import Self

import numpy as np

from simcraft_bridge.clock import timestamp

ObservationsPolicy = IntEnum("ObservationsPolicy", "LATEST_OBSERVATION_ONLY KEEP_ALL_OBSERVATIONS", start=0)
RewardsPolicy = IntEnum("RewardsPolicy", "LATEST_REWARD_ONLY SUM_REWARDS KEEP_ALL_REWARDS", start=0)
VideoPolicy = IntEnum("VideoPolicy", "LATEST_FRAME_ONLY KEEP_ALL_FRAMES", start=0)
FrameType = IntEnum("FrameType", "VIDEO DEPTH_MAP LUMINANCE COLOUR_MAP", start=0)
FRAME_TYPES = dict(zip(("Video", "Depth", "Luminance", "ColourMap"), FrameType, strict=True))


@dataclass(slots=True)
class Timestamped:
    seconds: float

    @property
    def timestamp(self) -> datetime:
        return timestamp(self.seconds)


@dataclass(slots=True)
class TimestampedString(Timestamped):
    data: bytes | memoryview

    @property
    def text(self) -> str:
        """Decoded when asked for, since an agent reads few of the observations that it gets."""
        return str(self.data, errors="replace")


@dataclass(slots=True)
class TimestampedReward(Timestamped):
    values: dict[int, float]

    def hasValueOnDimension(self, dimension: int) -> bool:
        return dimension in self.values

    def getValueOnDimension(self, dimension: int) -> float:
        return self.values[dimension]

    def getValue(self) -> float:
        return self.values[0]


@dataclass(slots=True)
class TimestampedVideoFrame(Timestamped):
    frametype: FrameType
    width: int
    height: int
    channels: int
    xPos: float
    yPos: float
    zPos: float
    yaw: float
    pitch: float
    number: int
    """Its place in its stream, from 1. Microsoft's client has none."""
    data: bytes | memoryview = field(repr=False)

    @property
    def pixels(self) -> bytes:
        """The top row first. Turned over when asked for, since an agent reads few of the frames that it gets."""
        if isinstance(self.data, memoryview):
            self.data = np.frombuffer(self.data, np.uint8).reshape(self.height, -1)[::-1].tobytes()
        return self.data


@dataclass
class WorldState:
    has_mission_begun: bool = False
    is_mission_running: bool = False
    number_of_observations_since_last_state: int = 0
    number_of_rewards_since_last_state: int = 0
    number_of_video_frames_since_last_state: int = 0
    observations: list[TimestampedString] = field(default_factory=list)
    rewards: list[TimestampedReward] = field(default_factory=list)
    video_frames: list[TimestampedVideoFrame] = field(default_factory=list)
    mission_control_messages: list[TimestampedString] = field(default_factory=list)
    errors: list[TimestampedString] = field(default_factory=list)

    def copy(self) -> Self:
        lists = {name: value.copy() for name, value in vars(self).items() if isinstance(value, list)}
        return dataclasses.replace(self, **lists)  # type: ignore[arg-type]


@dataclass
class Policies:
    observations: ObservationsPolicy = ObservationsPolicy.LATEST_OBSERVATION_ONLY
    rewards: RewardsPolicy = RewardsPolicy.SUM_REWARDS
    video: VideoPolicy = VideoPolicy.LATEST_FRAME_ONLY
    frames_a_stream: int = 0
    """With `KEEP_ALL_FRAMES`, how many of the latest are kept, or 0 for all."""
