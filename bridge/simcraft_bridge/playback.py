"""A back end whose senses come from a recording, whatever it is sent."""

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np

from simcraft_bridge.backend import MAX_ENTITIES, handlers_for
from simcraft_bridge.episode import Episode
from simcraft_bridge.frames import camera_of, streams_of
from simcraft_bridge.messages import PLAYER_DIED, MissionEnded, parse_xml
from simcraft_bridge.observations import parse_observation
from simcraft_bridge.recording import FRAMES_FILE, MISSION_FILE, Recording, Step
from simcraft_bridge.staging import Staging
from simcraft_bridge.stand_in.mod import seed_in
from simcraft_sim.backend import Backend
from simcraft_sim.compiled.cpu import Cpu
from simcraft_sim.compiled.kernels import Launch
from simcraft_sim.compiled.records import Table
from simcraft_sim.errors import InputError
from simcraft_sim.mission import elements as xml


class Playback(Backend):
    """One world. After `load`, set `steps` if the recording has none; a reset and each step then take the next."""

    def __init__(
        self, mission: xml.Mission, *, head_start: int = 0, variants: Sequence[xml.Mission] = (), entities: int = 0
    ) -> None:
        handlers = handlers_for(mission, variants)
        self.device, self.descriptions = Cpu(1), tuple(handlers.descriptions)
        self.senses = handlers.blank_senses(1, max(entities, MAX_ENTITIES))
        self._mission, self._senses, self._head_start = mission, self.senses[0], head_start
        self._frames = self._senses["spots"].view(np.uint8), self._senses["video"]
        self._frame_bytes = sum(map(len, self._frames))

        @functools.lru_cache(64)
        def staging(row: int, agent: str, head_start: int) -> Staging:
            return Staging((variants or [mission])[row], mission.ms_per_tick, agent, head_start)

        self._staging = staging

    def load(self, recording: Recording) -> None:
        """Raises `ValueError` or `WireError` for one that lacks what the mission senses."""
        if not recording.mission_init.strip():
            raise InputError(f"it has no {MISSION_FILE}")
        root = parse_xml(recording.mission_init)
        if len(agents := root.findall(".//{*}AgentSection")) != 1:
            raise InputError(f"its mission has {len(agents)} agents, not one")
        _check_handlers(agents[0], self._mission)
        self._check_frames(recording)
        self._recording, self.steps, self.seed = (
            recording,
            recording.steps,
            seed_in(root.findtext("{*}ExperimentUID", "")),
        )
        self._agent = agents[0].findtext("{*}Name", "").strip(), self._head_start if recording.steps else 0

        staging, lines = self._staging(0, *self._agent), recording.observations
        whole = (
            number for number, line in enumerate(lines, 1) if staging.format.is_whole(parse_observation(line.text))
        )
        self.start = next(whole, 0)
        """How many observations there are, up to the first that holds all that the mission senses."""
        if not self.start:
            raise InputError(f"none of its observations holds all of {', '.join(sorted(staging.format.keys))}")

        self.ending = ending = MissionEnded.of(parse_xml(recording.ending)) if recording.ending else None
        if ending and not (recording.steps or ending.status == PLAYER_DIED):
            # Only SimCraft gives every ending a description, by which to tell it.
            self.ending = ending if staging.endings.keys() & ending.quit_code.split(";") else None

    def _check_frames(self, recording: Recording) -> None:
        if not streams_of(self._mission):
            return
        if not recording.frames:
            raise InputError("it holds no frames that can be read; only those of `simcraft transfer` by pixels do")
        if recording.camera != (camera := camera_of(self._mission)):
            raise InputError(f"its frames are {recording.camera}, not {camera}")
        if len(recording.frames) != len(recording.steps) * self._frame_bytes:
            raise InputError(f"its {FRAMES_FILE} does not hold a frame for each step")

    def resetter(self, levels: Table, choices: Any, seeds: Any) -> Launch:
        def reset(start: int, stop: int) -> bool:
            self.episode = Episode(self._staging(int(levels[choices[0]]["handlers"]), *self._agent), None)
            self._number = self._seen = 0
            self._take(self.steps[0])
            self.episode.report_start(self._senses)
            return False

        return reset

    def stepper(self, commands: Table, chosen: Any) -> Launch:
        def step(start: int, stop: int) -> bool:
            self._number += 1
            self._take(self.steps[self._number])
            self.episode.report(self._senses, self.descriptions)
            self._senses["ticks"] = max(self._senses["ticks"], 1)  # a task takes 0 for a reset
            return False

        return step

    def _take(self, step: Step) -> None:
        self.episode.observe(self._recording.observations[self._seen : step.observations])
        self.episode.reward, self.episode.ended = step.reward, self.ending if step.ended else None
        self._seen, offset = step.observations, self._number * self._frame_bytes
        for frame in filter(len, self._frames):
            frame[:] = np.frombuffer(self._recording.frames, np.uint8, len(frame), offset)
            offset += len(frame)

    def state(self) -> list[Any]:
        raise InputError("a recording's playback cannot be copied")

    def check(self) -> None:
        pass

    def close(self) -> None:
        pass


def _check_handlers(agent: Any, mission: xml.Mission) -> None:
    """An observation that lacks a sense would read as an empty one, and `move 1` is a stride or a walk."""
    for handler in mission.handlers:
        name = type(handler).__name__
        if not (name.startswith("ObservationFrom") or name.endswith("MovementCommands")):
            continue
        if (node := agent.find(f"{{*}}AgentHandlers/{{*}}{name}")) is None:
            raise InputError(f"its mission has no <{name}>")
        if isinstance(handler, xml.ContinuousMovementCommands):
            speed = float(node.get("turnSpeedDegs", xml.ContinuousMovementCommands.turn_speed_degs))
            if speed != handler.turn_speed_degs:
                raise InputError(f"it turns at {speed:g} degrees a second, not {handler.turn_speed_degs:g}")
        if isinstance(handler, xml.ObservationFromNearbyEntities):
            listed = {each.get("name") for each in node if each.get("update_frequency", "1") == "1"}
            for missing in sorted({each.name for each in handler.ranges} - listed):
                raise InputError(f"its mission does not list the entities {missing!r} on every tick")
