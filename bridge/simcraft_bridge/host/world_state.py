"""What `getWorldState` gives, and the policies that say how much of it is kept."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from enum import IntEnum

from simcraft_bridge.clock import timestamp


class Choice(IntEnum):
    def __str__(self) -> str:
        return self.name


class ObservationsPolicy(Choice):
    LATEST_OBSERVATION_ONLY, KEEP_ALL_OBSERVATIONS = range(2)


class RewardsPolicy(Choice):
    LATEST_REWARD_ONLY, SUM_REWARDS, KEEP_ALL_REWARDS = range(3)


class VideoPolicy(Choice):
    LATEST_FRAME_ONLY, KEEP_ALL_FRAMES = range(2)


class FrameType(Choice):
    VIDEO, DEPTH_MAP, LUMINANCE, COLOUR_MAP = range(4)


FRAME_TYPES = dict(zip(("Video", "Depth", "Luminance", "ColourMap"), FrameType, strict=True))


@dataclass(slots=True)
class Timestamped:
    seconds: float

    @property
    def timestamp(self) -> datetime:
        return timestamp(self.seconds)

    def _heading(self) -> str:
        return f"{type(self).__name__}: {self.timestamp:%Y-%b-%d %H:%M:%S.%f}"


@dataclass(slots=True)
class TimestampedString(Timestamped):
    data: str | Callable[[], str]

    @property
    def text(self) -> str:
        """Made when asked for, since an agent reads few of the observations that it gets."""
        if not isinstance(self.data, str):
            self.data = self.data()
        return self.data

    def __str__(self) -> str:
        return f"{self._heading()}, {self.text}"


@dataclass(slots=True)
class TimestampedReward(Timestamped):
    values: dict[int, float]

    def hasValueOnDimension(self, dimension: int) -> bool:
        return dimension in self.values

    def getValueOnDimension(self, dimension: int) -> float:
        if dimension not in self.values:
            raise RuntimeError(f"the reward has no value in dimension {dimension}")
        return self.values[dimension]

    def getValue(self) -> float:
        return self.getValueOnDimension(0)

    def __str__(self) -> str:
        return ", ".join([self._heading(), *(f"{dimension}:{value:g}" for dimension, value in self.values.items())])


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
    data: bytearray | Callable[[], bytearray] = field(repr=False)

    @property
    def pixels(self) -> bytearray:
        """The top row first. Made when asked for, since an agent reads few of the frames that it gets."""
        if not isinstance(self.data, bytearray):
            self.data = self.data()
        return self.data

    def __str__(self) -> str:
        kind = ("video", "depth", "luminance", "colourmap")[self.frametype]
        pose = f"{self.xPos:g},{self.yPos:g},{self.zPos:g} - yaw:{self.yaw:g}, pitch:{self.pitch:g}"
        return f"{self._heading()}, type {kind}, {self.width} x {self.height} x {self.channels}, ({pose})"


class WorldState:
    def __init__(self, has_mission_begun: bool = False, is_mission_running: bool = False) -> None:
        self.has_mission_begun, self.is_mission_running = has_mission_begun, is_mission_running
        self.number_of_observations_since_last_state = 0
        self.number_of_rewards_since_last_state = 0
        self.number_of_video_frames_since_last_state = 0
        self.observations: list[TimestampedString] = []
        self.rewards: list[TimestampedReward] = []
        self.video_frames: list[TimestampedVideoFrame] = []
        self.mission_control_messages: list[TimestampedString] = []
        self.errors: list[TimestampedString] = []

    def copy(self) -> "WorldState":
        copied = WorldState(self.has_mission_begun, self.is_mission_running)
        copied.number_of_observations_since_last_state = self.number_of_observations_since_last_state
        copied.number_of_rewards_since_last_state = self.number_of_rewards_since_last_state
        copied.number_of_video_frames_since_last_state = self.number_of_video_frames_since_last_state
        copied.observations += self.observations
        copied.rewards += self.rewards
        copied.video_frames += self.video_frames
        copied.mission_control_messages += self.mission_control_messages
        copied.errors += self.errors
        return copied

    def __str__(self) -> str:
        stage = "running" if self.is_mission_running else "ended" if self.has_mission_begun else "not running"
        return (
            f"WorldState ({stage}): {self.number_of_observations_since_last_state} obs, "
            f"{self.number_of_rewards_since_last_state} rewards, "
            f"{self.number_of_video_frames_since_last_state} frames since last state."
        )


@dataclass
class Policies:
    observations: ObservationsPolicy = ObservationsPolicy.LATEST_OBSERVATION_ONLY
    rewards: RewardsPolicy = RewardsPolicy.SUM_REWARDS
    video: VideoPolicy = VideoPolicy.LATEST_FRAME_ONLY
    frames_a_stream: int = 0
    """With `KEEP_ALL_FRAMES`, how many of the latest are kept, or 0 for all."""
