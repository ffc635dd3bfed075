"""The stand-in's one world, played a tick at a time. As in Malmo, a mission finds what the last one left."""

import dataclasses
import functools
import zlib
from collections.abc import Callable, Sequence

from simcraft_bridge.frames import FrameFormat
from simcraft_bridge.messages import DEATH_CODE, ENDED, PLAYER_DIED, MissionEnded
from simcraft_bridge.observations import COUNTERS
from simcraft_bridge.stand_in.filming import BODY, TAKE_TICKS, Darkroom, Shot, Take
from simcraft_bridge.stand_in.reports import Reporter
from simcraft_bridge.stand_in.stage import KEPT_STAGES, Stage, new_stages
from simcraft_sim.backend import DIED, TIME_UP, Said, read_command
from simcraft_sim.colour_map import check_textures
from simcraft_sim.compiled.records import Table
from simcraft_sim.errors import InputError, MissionError
from simcraft_sim.minecraft.health import DEATH_TICKS
from simcraft_sim.mission import elements as xml
from simcraft_sim.mission.approximations import name_approximations
from simcraft_sim.mission.decorators import drawn_out
from simcraft_sim.mission.level import levels_of
from simcraft_sim.mission.video import lens_of, producers_of
from simcraft_sim.profile import Profile

_HEED_COMMANDS = {xml.ObservationFromRecentCommands, xml.ObservationFromChat, xml.RewardForSendingCommand}
LONGEST_INTERVAL = 1200  # ticks between two missions


@dataclasses.dataclass(slots=True)
class Tick:
    observation: str | Callable[[], str]
    reward: float | None
    shot: Shot | None
    ended: MissionEnded | None = None
    seconds: float = 0.0


class World:
    """`on_take` is given all that is played, whether or not the mission has frames."""

    _level: Table

    def __init__(self, profile: Profile, on_take: Callable[[Take], None] | None = None) -> None:
        check_textures(profile.colours)
        self._label, self._on_take = f"{zlib.crc32(repr(profile).encode()):08x}", on_take
        self._stages, self._darkroom = new_stages(profile), Darkroom(profile)
        self._formats = functools.lru_cache(KEPT_STAGES)(
            lambda producers: FrameFormat(xml.Mission(handlers=producers), profile.colours)
        )
        self._carried = dict.fromkeys(COUNTERS, 0)
        self._mission: xml.Mission | None = None
        self._last: Stage | None = None

    def load(self, mission: xml.Mission, seed: int) -> None:
        """Get ready for a mission, or raise `MissionError` and stay as it is."""
        drawn = drawn_out(mission, seed)
        level = self._level if drawn == self._mission else levels_of([drawn])
        # All drawing is the level's, and frames are the darkroom's, so missions that differ in those share a stage.
        handlers = tuple(each for each in drawn.handlers if not isinstance(each, xml.Producer))
        rules = dataclasses.replace(drawn, summary="", description=None, decorators=(), placement=None)
        stage = self._stages(dataclasses.replace(rules, handlers=handlers))
        self._format = functools.partial(self._formats, tuple(producers_of(drawn))) if lens_of(drawn).width else None
        self._level, self._mission, self._stage, self._seed = level, drawn, stage, seed
        name_approximations(mission)

    def start(self, interval: int = 0) -> Tick:
        """A reused world first runs on for the ticks of the `interval` since its last mission."""
        stage, last = self._stage, self._last
        if last and not stage.rules.world.force_reset and _world_of(last.rules) == _world_of(stage.rules):
            self._carried = {name: count + int(last.senses[name]) for name, count in self._carried.items()}
            self._run_on(last, min(interval, LONGEST_INTERVAL))
        else:
            self._carried, last = dict.fromkeys(COUNTERS, 0), None
        self._last = None  # a world that fails to start is not reused
        stage.start(self._level, self._seed, last is not None)
        self._last, self._waiting = stage, list[str]()
        self._report = Reporter(stage, self._carried, self._label).report
        self._body = stage.simulator.worlds["player"][BODY].item
        self._take = self._new_take() if self._format or self._on_take else None
        return Tick(self._report(()), None, self._shot())

    def _run_on(self, last: Stage, ticks: int) -> None:
        if not (ticks and (last.world["update_count"] or last.world["entity_count"])):
            return
        x0, x1, y, z0, z1, *_ = self._body(0)
        idle = xml.Mission(world=last.rules.world, weather="clear", mode=last.rules.mode)
        stage, place = self._stages(idle), xml.Placement((x0 + x1) / 2, y, (z0 + z1) / 2)
        stage.start(levels_of([dataclasses.replace(idle, placement=place)]), self._seed ^ 1, True)
        for _ in range(ticks):
            stage.tick()

    def tick(self, commands: Sequence[str]) -> Tick:
        """Takes up to `COMMANDS_A_TICK` commands. Raises `InputError` or `RunError` for what is not simulated."""
        stage, all_said = self._stage, self._read(commands) if commands else ()
        if self._take and len(self._take.ticks) == TAKE_TICKS:
            self._take = self._new_take()
        stage.tick(all_said)
        if self._take:
            self._take.ticks.append(all_said)
        if ending := stage.ending():
            return Tick("", None, self._shot() if ending & TIME_UP else None, self._ending())
        accepted, reward = self._accepted() if self._waiting else (), stage.reward()
        # Scripts wait for a command's reward even where it is nothing.
        paid = reward or (accepted and xml.RewardForSendingCommand in stage.kinds)
        return Tick(self._report(accepted), reward if paid else None, self._shot())

    def _read(self, commands: Sequence[str]) -> list[Said]:
        all_said = []
        for command in commands:
            try:
                said = read_command(command)
            except MissionError:
                if command.split()[0].lower() != "chat" or xml.ChatCommands in self._stage.kinds:
                    raise
                continue
            except InputError:
                continue  # the mod, too, says nothing about a command that it cannot read
            all_said.append(said)
            if not self._stage.kinds.isdisjoint(_HEED_COMMANDS):
                verb, _, argument = command.strip().partition(" ")
                self._waiting.append(f"{verb.lower()} {argument}")
        return all_said

    def _new_take(self) -> Take:
        take = Take(self._stage, self._darkroom)
        if self._on_take:
            self._on_take(take)
        return take

    def _shot(self) -> Shot | None:
        if not (self._take and self._format):
            return None
        return Shot(self._take, len(self._take.ticks), self._format, self._body(0))

    def _accepted(self) -> list[str]:
        bits, waiting, count = self._stage.accepted(), self._waiting, len(self._waiting) - self._stage.waiting()
        ran, waiting[:count] = waiting[:count], ()
        return [command for place, command in enumerate(ran, 1) if bits >> count - place & 1]

    def _ending(self) -> MissionEnded:
        stage = self._stage
        rewards = {0: stage.reward()} if stage.reward() else {}
        if stage.world["player"]["death_ticks"] >= DEATH_TICKS and not stage.ending() & ~(DIED | TIME_UP):
            return MissionEnded(PLAYER_DIED, DEATH_CODE, rewards)
        bits = int(stage.senses["descriptions"])
        words = (words for bit, words in enumerate(stage.simulator.descriptions) if bits >> bit & 1)
        return MissionEnded(ENDED, ";".join(words), rewards)


def _world_of(mission: xml.Mission) -> tuple[str, str]:
    """What Malmo compares to decide whether a mission needs a new world."""
    return mission.world.generator_string, mission.name
