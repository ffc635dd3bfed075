"""One mission under way in a game: what has arrived of it, and the senses that this makes."""

import functools
import json
import math
import re
from collections.abc import Callable
from typing import Any

from simcraft_bridge.frames import streams_of
from simcraft_bridge.messages import PLAYER_DIED, MissionEnded, parse_xml
from simcraft_bridge.observations import MINECRAFT, RECENT_COMMANDS, STAND_IN, parse_observation
from simcraft_bridge.recording import Line, Recording, Step
from simcraft_bridge.reel import Reel
from simcraft_bridge.staging import Staging
from simcraft_bridge.wire import WireError, reward_number, rewards_text
from simcraft_sim.backend import DIED, QUIT, TIME_UP

GAVE_UP = ("MALMO_AGENT_NOT_RESPONDING", "MALMO_VIDEO_NOT_RESPONDING")
LATE_COMMAND = "AgentHost::sendCommand"  # harmless if the mission has just ended
TRAILING_TICKS = 20
_TOTAL_TIME = re.compile(r'"TotalTime":\s*(\d{1,18})')


class Episode:
    """Its clock is the count of observations, since no message carries a tick. Tick 0 is the first whole one."""

    def __init__(self, staging: Staging, recording: Recording | None) -> None:
        self.staging, self.recording = staging, recording
        self.tick, self.reported_tick, self.reward = -1, 0, 0.0
        self.refund = 0.0
        """For the set-up commands. It waits for their cost, which a short first step does not see."""
        self.ended: MissionEnded | None = None
        self.first: dict[str, Any] = {}
        self.reel = Reel(streams_of(staging.mission))
        self._last: Any = None
        self._text = self._move = ""
        self._unsent_at = math.inf
        self._parsed: dict[str, Any] = {}
        self._move_ran_at: int | None = None

    @property
    def game(self) -> str:
        """What it is played in: Minecraft, or a stand-in with its profile's label."""
        return f"stand-in {self.first[STAND_IN]!s:.8}" if STAND_IN in self.first else MINECRAFT

    @functools.cached_property
    def _origin(self) -> dict[str, Any]:
        """What the counters count from."""
        clocks = {key: self.first.get(key, 0) + self.staging.head_start for key in ("TotalTime", "TimeAlive")}
        return self.first | clocks

    @property
    def latest(self) -> dict[str, Any]:
        """Parsed only when asked for: most of a step's observations just count time."""
        self._parsed = self._parsed or parse_observation(self._text)
        return self._parsed

    def absorb(self, state: Any) -> None:
        """Take in a world state, from our client or Microsoft's. Raises `WireError` if the episode is spoilt."""
        self.observe(list(state.observations))
        if self.reel:
            self.reel.add(state.video_frames)
        paid = [reward for reward in state.rewards if reward.hasValueOnDimension(0)]
        self.reward += sum(reward_number(reward.getValue()) for reward in paid)
        if paid:
            self.reward, self.refund = self.reward + self.refund, 0.0
        if self.recording:
            self.recording.observations += [Line(each.timestamp, each.text) for each in state.observations]
            self.recording.rewards += [Line(each.timestamp, rewards_text({0: each.getValue()})) for each in paid]
        for error in state.errors:
            if not error.text.startswith(LATE_COMMAND):
                raise WireError(error.text)
            self._unsent_at = min(self._unsent_at, self.tick)
        if self.tick > self._unsent_at + TRAILING_TICKS:
            raise WireError("its commands connection has closed")
        for message in state.mission_control_messages:
            if "<MissionEnded" in message.text[:100]:
                self.ended = MissionEnded.of(parse_xml(message.text.encode()))
                if self.recording:
                    self.recording.ending = message.text.encode()
        if self.ended and any(code in self.ended.quit_code for code in GAVE_UP):
            raise WireError(f"the mod ended the mission: {self.ended.quit_code}")

    def observe(self, observations: list[Any]) -> None:
        """Take in observations, each of which has its `text`."""
        while observations and not self.first:
            if self.staging.format.is_whole(whole := parse_observation(observations[0].text)):
                self.first = whole
            else:
                observations = observations[1:]
        if not observations:
            return
        self._last = observations[-1]
        self._text, self._parsed, self.tick = self._last.text, {}, self.tick + len(observations)
        for observation in observations if self._move and self._move_ran_at is None else ():
            if self._move in (text := observation.text) and RECENT_COMMANDS in text:
                self._move_ran_at = int(found[1]) if (found := _TOTAL_TIME.search(text)) else 0
                break

    def expect(self, move: str) -> None:
        """Watch for this discrete command, or for none."""
        self._move, self._move_ran_at = move and json.dumps(move), None

    def move_shows(self, late_stats: bool) -> bool:
        """The client lists a command at once, but stats hold its effect only from a later tick of the server."""
        if self._move_ran_at is None:
            return not self._move
        return not late_stats or self.latest.get("TotalTime", 0) > self._move_ran_at

    def frames_test(self) -> Callable[[], bool]:
        """A test of whether the frames have caught up with what is now the latest observation.

        The stand-in sends one ahead of each observation. The game draws at its own rate, and after its ticks.
        """
        if self.game == MINECRAFT:
            return functools.partial(self.reel.has_time, self._last.timestamp)
        return functools.partial(self.reel.has_number, self.tick + 1)

    def report(self, senses: Any, descriptions: tuple[str, ...]) -> None:
        """Fill one row of senses with all that has happened since the last report."""
        ending, words = 0, self.ended.quit_code.split(";") if self.ended else []
        if self.ended:
            for word in words:
                ending |= self.staging.endings.get(word, 0)
            ending |= DIED * (self.ended.status == PLAYER_DIED or self.latest.get("Life", 1) <= 0)
            ending = ending or QUIT
        # As in the simulator, only a time-out has a final observation of its own, since a learner values that.
        if not ending or ending & TIME_UP:
            self.staging.format.read(self.latest, self._origin, senses)
        tick = self.tick + bool(ending)  # the last tick sends no observation
        senses["ticks"], senses["reward"], senses["ending"] = tick - self.reported_tick, self.reward, ending
        senses["descriptions"] = sum(1 << bit for bit, word in enumerate(descriptions) if word in words)
        self._mark_step(self.reward)
        self.reported_tick, self.reward = tick, 0.0

    def report_start(self, senses: Any) -> None:
        """The first senses. What has been paid already is left for the first step."""
        self.staging.format.read(self.latest, self._origin, senses)
        senses["ticks"] = senses["reward"] = senses["ending"] = senses["descriptions"] = 0
        self._mark_step(0.0)
        self.reported_tick = self.tick

    def _mark_step(self, reward: float) -> None:
        if recording := self.recording:
            recording.steps.append(Step(len(recording.observations), len(recording.commands), reward, bool(self.ended)))
