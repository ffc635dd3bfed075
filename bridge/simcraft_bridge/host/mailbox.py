"""One mission's connections, and the world state that they fill."""

import functools
import math
import tempfile
import threading
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from lxml import etree

from simcraft_bridge.clock import timestamp
from simcraft_bridge.host.mission_spec import FrameShape
from simcraft_bridge.host.specs import MissionRecordSpec
from simcraft_bridge.host.world_state import (
    FRAME_TYPES,
    FrameType,
    ObservationsPolicy,
    Policies,
    RewardsPolicy,
    TimestampedReward,
    TimestampedString,
    TimestampedVideoFrame,
    VideoPolicy,
    WorldState,
)
from simcraft_bridge.messages import PING, MissionEnded, parse_xml, port_in
from simcraft_bridge.network import Listener, Network, Outlet, Port, Sent
from simcraft_bridge.recording import Line, Recording
from simcraft_bridge.wire import POSE, Address, Packets, Reader, WireError, read_rewards, reward_number, rewards_text

NOT_OPEN = "AgentHost::sendCommand : commands connection is not open. Is the mission running?"
PINNED_ORDER = ("MissionControl", "Observations", "Rewards", *FRAME_TYPES)
LATEST_OBSERVATION, LATEST_FRAME = ObservationsPolicy.LATEST_OBSERVATION_ONLY, VideoPolicy.LATEST_FRAME_ONLY
EARLY_SECONDS = 0.008  # a tick runs on a frame, so it comes up to a sixtieth of a second off its time


def _each(take: Callable[[bytes], None]) -> Callable[[list[memoryview]], None]:
    def take_all(packets: list[memoryview]) -> None:
        for data in packets:
            take(data.tobytes())

    return take_all


def _turned_over(rows: memoryview, height: int) -> bytearray:
    return bytearray(np.frombuffer(rows, np.uint8).reshape(height, -1)[::-1].copy().data)


class Mailbox:
    """Readers run on the listener's thread, and the rest on the agent's."""

    def __init__(self, network: Network, policies: Policies, record: MissionRecordSpec) -> None:
        self.state, self.recording, self.is_over = WorldState(), Recording(), False
        self._network, self._clock, self._policies, self._record = network, network.clock, policies, record
        self._lock, self._wanted = threading.RLock(), math.inf
        self._news: threading.Event | None = None
        self._listener: Listener | None = None
        self._commands: Outlet | None = None
        self._last_words: list[Callable[[], None]] = []
        self._game, self._observation_size = "", 0
        self._shapes: Mapping[str, FrameShape] = {}
        self._others: dict[str, bytes] = {}
        self._folder: tempfile.TemporaryDirectory[str] | None = None
        self._observations, self._frames = 0, Counter[FrameType]()
        self._met, self._met_at = 0, 0.0  # the count and the time when a wait last ended, to foresee the next from
        self._ports: dict[str, int] = {}
        self._no_news = WorldState(has_mission_begun=True, is_mission_running=True)

    def open(self, game: str, interface: str, first_port: int, shapes: Mapping[str, FrameShape]) -> dict[str, int]:
        """Listen for the game, and give the port of each stream."""
        takers: dict[str, Callable[[list[memoryview]], None]] = {
            "MissionControl": _each(self._take_control),
            "Rewards": _each(self._take_reward),
            **{stream: _each(functools.partial(self._take_frame, stream)) for stream in shapes},
            "Observations": self._take_observations,
        }
        numbers = {stream: first_port and first_port + place for place, stream in enumerate(PINNED_ORDER)}
        ports = [
            Port(numbers[stream], functools.partial(self._reader, stream, take), self._take_ticks)
            for stream, take in takers.items()
        ]
        self._game, self._shapes = game, shapes
        self._listener = self._network.listen(interface, ports)
        self._ports = dict(zip(takers, self._listener.ports, strict=True))
        return self._ports

    def take(self) -> WorldState:
        if self._listener:
            self._listener.catch_up()
        state = self.state
        news = (
            state.observations or state.rewards or state.video_frames or state.mission_control_messages or state.errors
        )
        if state.is_mission_running and not news:  # as most polls find it
            return self._no_news
        with self._lock:
            state, self.state = self.state, WorldState(self.state.has_mission_begun, self.state.is_mission_running)
        return state

    def peek(self) -> WorldState:
        if self._listener:
            self._listener.catch_up()
        with self._lock:
            return self.state.copy()

    def wait(self, observations: int, seconds: float, tick_seconds: float | None) -> None:
        with self._lock:
            missing = observations - self.state.number_of_observations_since_last_state
            if self.is_over or missing <= 0:
                return
            self._wanted, now = self._observations + missing, self._clock.now()
        if tick_seconds and self._listener and self._observations and not self._shapes:
            nap = self._met_at + (self._wanted - self._met) * tick_seconds - EARLY_SECONDS - now
            rate = self._observation_size / tick_seconds
            self._listener.attend(self._is_met, self._ports["Observations"], nap, seconds, rate)
        with self._lock:
            if not seconds or self._is_met():
                return
            self._news = news = threading.Event()
        self._clock.wait(news, max(now + seconds - self._clock.now(), 0))

    def _is_met(self) -> bool:
        return self._wanted == math.inf or self.is_over

    def _wake(self) -> None:
        if news := self._news:
            self._news = None
            news.set()

    def send(self, command: str) -> None:
        try:
            if (commands := self._commands) is None:
                raise BrokenPipeError
            self._log("commands", self._clock.now(), command)
            commands.send(f"{command}\n".encode())
        except OSError:
            self._complain(NOT_OPEN)

    def folder(self) -> str:
        if not self._is_recording() or self.is_over:
            return ""
        self._folder = self._folder or tempfile.TemporaryDirectory(prefix="simcraft-")
        return self._folder.name

    def close(self) -> None:
        if self._listener:
            self._listener.close()
        self._conclude()

    def _reader(self, stream: str, take: Callable[[list[memoryview]], None]) -> Reader:
        packets, heard = Packets(take), False

        def read(data: bytes) -> None:
            nonlocal heard
            try:
                packets(data)
                if stream == "MissionControl" and heard and not data and not self._last_words:
                    raise WireError("the game hung up")
            except WireError as error:
                self._end(functools.partial(self._complain, f"{stream} stream: {error}"))
                raise
            heard = True

        return read

    def _take_control(self, data: bytes) -> None:
        # The mod writes its machine's character set, whatever it declares.
        root: Any = None if data == PING else parse_xml(data.decode(errors="replace").encode())
        message = TimestampedString(self._clock.now(), data.decode(errors="replace"))
        match root is None or etree.QName(root).localname:
            case "MissionEnded":
                self._end(functools.partial(self._take_ending, MissionEnded.of(root)))
                return
            case "MissionInit" if not self.state.has_mission_begun:
                self._begin(Address(self._game, port_in(root, "ClientCommandsPort")))
        with self._lock:
            self.state.mission_control_messages.append(message)

    def _begin(self, commands: Address) -> None:
        try:
            self._commands = self._network.connect(commands)
        except OSError as error:
            raise WireError(f"cannot reach the game's commands port {commands}: {error.strerror or error}") from None
        with self._lock:
            self.state.has_mission_begun = self.state.is_mission_running = True

    def _take_observations(self, packets: list[memoryview]) -> None:
        now, self._observation_size = self._clock.now(), 4 + len(packets[-1])
        texts = (functools.partial(str, data, errors="replace") for data in packets)
        self._keep_observations([TimestampedString(now, text) for text in texts], len(packets))

    def _take_reward(self, data: bytes) -> None:
        self._keep_reward(self._clock.now(), read_rewards(data.decode(errors="replace")))

    def _take_frame(self, stream: str, data: bytes) -> None:
        shape = self._shapes[stream]
        if len(data) == POSE.size + math.prod(shape):  # the mod sends others while its window changes size
            pixels = functools.partial(_turned_over, memoryview(data)[POSE.size :], shape.height)
            self._keep_frame(self._clock.now(), stream, data, pixels)

    def _take_ticks(self, ticks: Sequence[Sent]) -> None:
        """From a game in this process. What the policies would drop is only counted."""
        policies = self._policies
        if shots := self._shapes and [(tick.seconds, tick.shot) for tick in ticks if tick.shot]:
            dropped = len(shots) - 1 if policies.video == LATEST_FRAME else 0
            for seconds, shot in shots[dropped:]:
                for stream in self._shapes:
                    self._keep_frame(seconds, stream, shot.pose(), functools.partial(shot.pixels, stream), dropped)
        if observed := [tick for tick in ticks if tick.observation]:
            kept = observed[-1:] if policies.observations == LATEST_OBSERVATION and not self._record.logs else observed
            self._keep_observations([TimestampedString(tick.seconds, tick.observation) for tick in kept], len(observed))
        for tick in ticks:
            if tick.reward is not None:
                self._keep_reward(tick.seconds, {0: reward_number(tick.reward)})

    def _keep_observations(self, observations: list[TimestampedString], count: int) -> None:
        for observation in observations if "observations" in self._record.logs else ():
            self._log("observations", observation.seconds, observation.text)
        with self._lock:
            state = self.state
            state.observations += observations
            if self._policies.observations == LATEST_OBSERVATION:
                del state.observations[:-1]
            state.number_of_observations_since_last_state += count
            self._observations += count
            if self._observations >= self._wanted:
                self._wanted, self._met, self._met_at = math.inf, self._observations, observations[-1].seconds
                self._wake()

    def _keep_reward(self, seconds: float, values: dict[int, float]) -> None:
        if "rewards" in self._record.logs:
            self._log("rewards", seconds, rewards_text(values))
        with self._lock:
            rewards = self.state.rewards
            if self._policies.rewards == RewardsPolicy.SUM_REWARDS and rewards:
                earlier = rewards[-1].values
                values = earlier | {dimension: earlier.get(dimension, 0) + value for dimension, value in values.items()}
            if self._policies.rewards != RewardsPolicy.KEEP_ALL_REWARDS:
                rewards.clear()
            rewards.append(TimestampedReward(seconds, values))
            self.state.number_of_rewards_since_last_state += 1

    def _keep_frame(
        self, seconds: float, stream: str, pose: bytes, pixels: Callable[[], bytearray], dropped: int = 0
    ) -> None:
        kind, (width, height, channels) = FRAME_TYPES[stream], self._shapes[stream]
        self._frames[kind] = number = self._frames[kind] + dropped + 1
        x, y, z, yaw, pitch = POSE.unpack_from(pose)
        frame = TimestampedVideoFrame(seconds, kind, width, height, channels, x, y, z, yaw, pitch, number, pixels)
        with self._lock:
            frames = self.state.video_frames
            if self._policies.video == LATEST_FRAME:
                frames.clear()
            elif kept := self._policies.frames_a_stream:
                frames[:] = [each for each in frames if each.frametype != kind or each.number > number - kept]
            frames.append(frame)
            self.state.number_of_video_frames_since_last_state += dropped + 1

    def _take_ending(self, ended: MissionEnded) -> None:
        if ended.rewards:
            self._keep_reward(self._clock.now(), ended.rewards)
        if not ended.normally:
            self._complain(f"Mission ended abnormally: {ended.quit_code or ended.status}")
        self._others["missionEnded.xml"] = message = ended.xml_for_agent()
        self.state.mission_control_messages.append(TimestampedString(self._clock.now(), message.decode()))

    def _end(self, last_word: Callable[[], None]) -> None:
        """Nothing orders one socket against another, so the end shows only once the others have been read out."""
        self._last_words.append(last_word)
        if self._listener:
            others = [port for stream, port in self._ports.items() if stream != "MissionControl"]
            self._listener.finish(others, self._conclude)

    def _conclude(self) -> None:
        with self._lock:
            if self.is_over:
                return
            for last_word in self._last_words:
                last_word()
            if commands := self._commands:
                self._commands = None
                commands.close()
            if self._is_recording() and self.state.has_mission_begun:
                self._save(Path(self._record.destination))
            self.state.is_mission_running, self.is_over = False, True
            self._wake()

    def _is_recording(self) -> bool:
        return bool(self._record.destination and self._record.logs)

    def _save(self, path: Path) -> None:
        try:
            if self._folder:
                with self._folder as folder:
                    files = filter(Path.is_file, Path(folder).rglob("*"))
                    self._others |= {file.relative_to(folder).as_posix(): file.read_bytes() for file in files}
            path.write_bytes(self.recording.archive(path.stem, self._others))
        except OSError as error:
            self._complain(f"cannot write the recording {path}: {error.strerror}")

    def _log(self, log: str, seconds: float, text: str) -> None:
        if log in self._record.logs:
            getattr(self.recording, log).append(Line(timestamp(seconds), text))

    def _complain(self, text: str) -> None:
        with self._lock:
            self.state.errors.append(TimestampedString(self._clock.now(), text))
