"""The mod's side of the classic protocol: control requests, and the loop that plays a mission."""

import contextlib
import dataclasses
import functools
import logging
import math
import re
import secrets
from collections import deque
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence

import numpy as np
from lxml import etree

from simcraft_bridge import wire
from simcraft_bridge.clock import Process, VirtualClock
from simcraft_bridge.frames import streams_of
from simcraft_bridge.host.world_state import FRAME_TYPES
from simcraft_bridge.messages import ABORTED, PING, MissionEnded, MissionInit, parse_xml
from simcraft_bridge.network import Handover, Listener, Network, Outlet, Port, Sent
from simcraft_bridge.stand_in.stage import COMMANDS_A_TICK
from simcraft_bridge.stand_in.world import World
from simcraft_bridge.wire import Address, Lines, WireError, packet
from simcraft_sim.errors import InputError, MissionError, RunError
from simcraft_sim.mission import elements as xml
from simcraft_sim.mission.layout import qualified
from simcraft_sim.mission.reader import parse_mission
from simcraft_sim.mission.video import lens_of
from simcraft_sim.profile import Profile

PING_SECONDS, WRITE_SECONDS = 1.0, 30.0
IDLE_TICKS = 2  # between a mission's end and the next that is accepted
USUAL_TICK = 0.05
LONGEST_RUN = 64  # ticks that are played before they are sent, while nobody looks
MAX_QUEUED = 1 << 16
CAMERAS = [(xml.VideoProducer(width, 2, want_depth=True),) for width in (4, 160)]  # one is marched, and one painted


def experiment_for(seed: int) -> str:
    """The experiment id that makes the stand-in's world as the simulator's would be. Minecraft ignores it."""
    return f"simcraft-{seed}"


def seed_in(experiment: str) -> int | None:
    found = re.fullmatch(r"simcraft-([0-9]{1,20})", experiment.strip())
    return int(found[1]) % (1 << 64) if found else None


@functools.lru_cache(4)
def _mission_in(text: bytes) -> xml.Mission:
    mission = parse_mission(text)
    if not 1 <= mission.ms_per_tick <= 1000:
        raise MissionError(f"<MsPerTick> must be from 1 to 1000, not {mission.ms_per_tick}")
    return mission


def _send(outlets: Mapping[str, Outlet], streams: Sequence[str], height: int, ticks: Sequence[Sent]) -> None:
    for tick in ticks:
        if tick.shot:
            for stream in streams:
                rows = np.frombuffer(tick.shot.pixels(stream), np.uint8).reshape(height, -1)
                outlets[stream].send(packet(tick.shot.pose() + rows[::-1].tobytes()))
        if text := tick.observation:
            outlets["Observations"].send(packet((text if isinstance(text, str) else text()).encode()))
        if tick.reward is not None:
            outlets["Rewards"].send(packet(wire.rewards_text({0: tick.reward}).encode()))


class StandIn:
    """One game, which answers at an address until it is closed. It takes agents of any of `versions`."""

    def __init__(
        self, network: Network, address: Address, profile: Profile, versions: Sequence[str] = wire.VERSIONS
    ) -> None:
        self.missions, self._ended_at = 0, 0.0
        self._network, self._versions, self._world = network, versions, self._new_world(profile)
        # So that no agent waits for the compiler. In lock-step, waiting costs it none of its time.
        for handlers in () if isinstance(network.clock, VirtualClock) else CAMERAS:
            self._world.load(xml.Mission(world=xml.FlatWorldGenerator(), weather="clear", handlers=handlers), 0)
            if shot := self._world.start().shot:
                shot.pixels("Video")
        self._playing: str | None = None
        self._stop_playing: Callable[[], None] = lambda: None
        self._reserved_for, self._reserved_until = "", -math.inf
        self._queue: deque[str] = deque(maxlen=MAX_QUEUED)
        self._commands: Listener | None = None
        self._control = network.answer(address, self._reply)
        self.address = Address(address.host, self._control.ports[0])

    def close(self) -> None:
        self._control.close()
        self._network.interrupt()
        self._stop_playing()
        if self._commands:
            self._commands.close()

    def _new_world(self, profile: Profile) -> World:
        return World(profile)

    def _new_seed(self) -> int:
        return secrets.randbits(63)

    def _interval(self) -> int:
        """The ticks for which the world has run on since its last mission."""
        return 0

    def _give_up(self, error: Exception) -> None:
        logging.getLogger("simcraft").warning("The stand-in gave up a mission: %s.", error)

    def _refuse(self, error: Exception) -> str:
        return f"{wire.ERROR}SimCraft's stand-in cannot play this mission: {error}"

    def _reply(self, line: str, peer: str) -> str | None:
        reserved = self._network.clock.now() < self._reserved_until
        if request := re.fullmatch(rf"{wire.RESERVE}([^:]*):([0-9]{{1,9}}):(.*)", line):
            version, milliseconds, experiment = request.groups()
            if version not in self._versions:
                return (
                    f"{wire.MISMATCH} in reservation string (Got {line}, expected {wire.RESERVE}{self._versions[-1]}:)"
                )
            if reserved or self._playing is not None:
                return wire.BUSY
            self._reserved_for, self._reserved_until = experiment, self._network.clock.now() + int(milliseconds) / 1000
            return wire.OK
        if line == wire.CANCEL:
            self._reserved_until = -math.inf
            return wire.OK if reserved else f"{wire.ERROR}There is no reservation to cancel."
        if line.startswith(wire.FIND_SERVER):
            return wire.NO_SERVER
        if line == wire.KILL:
            return wire.NOT_KILLABLE if self._playing is None and not reserved else wire.BUSY
        try:
            return self._reply_to_mission(line, peer, reserved) if "<MissionInit" in line else None
        except (InputError, RunError, OSError) as error:
            return self._refuse(error)

    def _reply_to_mission(self, line: str, peer: str, reserved: bool) -> str:
        root = parse_xml(line.encode(), "utf-8")
        if root.tag != qualified("MissionInit"):
            raise WireError("the root must be <MissionInit>, in Malmo's namespace")
        init = MissionInit.of(root)
        mission = _mission_in(etree.tostring(init.mission, pretty_print=True))
        if init.version not in self._versions:
            return f"{wire.MISMATCH} (Got {init.version}, expected {self._versions[-1]} )"
        if self._playing is not None or (reserved and init.experiment != self._reserved_for):
            return wire.BUSY
        self._stop_playing()
        init.commands_port, init.agent_host = self._open_commands(init.commands_port), peer
        self._world.load(mission, self._new_seed() if (seed := seed_in(init.experiment)) is None else seed)
        self._playing, self._reserved_until = init.experiment, -math.inf
        self._stop_playing = self._network.clock.run(self._run_mission(init, mission))
        return wire.OK

    def _open_commands(self, port: int) -> int:
        if self._commands and port not in (0, self._commands.ports[0]):
            self._commands.close()
            self._commands = None
        if not self._commands:
            self._commands = self._network.listen(self.address.host, [Port(port, lambda: Lines(self._queue.append))])
        return self._commands.ports[0]

    def _run_mission(self, init: MissionInit, mission: xml.Mission) -> Process:
        clock, tick_seconds = self._network.clock, mission.ms_per_tick / 1000
        try:
            yield tick_seconds
            # An agent that has gone hears nothing.
            with contextlib.suppress(OSError), self._dial(init, "MissionControl") as control:
                try:
                    control.send(packet(PING))
                    self._queue.clear()
                    control.send(packet(init.xml()))
                    yield tick_seconds
                    with self._streams(init, mission) as send:
                        ended = yield from self._play(mission, control, send)
                except (InputError, RunError) as error:
                    self._give_up(error)
                    ended = MissionEnded(ABORTED, f"SimCraft's stand-in cannot go on: {error}")
                except OSError as error:
                    ended = MissionEnded("MOD_CONNECTION_FAILED", f"SimCraft's stand-in lost the agent: {error}")
                self.missions, self._ended_at = self.missions + 1, clock.now()
                control.send(packet(ended.xml()))
            yield IDLE_TICKS * min(tick_seconds, USUAL_TICK)
        finally:
            self._playing = None

    def _dial(self, init: MissionInit, stream: str) -> contextlib.closing[Outlet]:
        return contextlib.closing(self._network.connect(Address(init.agent_host, init.agent_ports[stream])))

    @contextlib.contextmanager
    def _streams(self, init: MissionInit, mission: xml.Mission) -> Iterator[Handover]:
        frames = streams_of(mission)
        with contextlib.ExitStack() as opened:
            outlets = {
                name: opened.enter_context(self._dial(init, name)) for name in ("Observations", "Rewards", *frames)
            }
            handover = self._network.handover(Address(init.agent_host, init.agent_ports["Observations"]))
            yield handover or functools.partial(_send, outlets, frames, lens_of(mission).height)

    def _play(self, mission: xml.Mission, control: Outlet, send: Handover) -> Generator[float, None, MissionEnded]:
        clock, queue, world, tick_seconds = self._network.clock, self._queue, self._world, mission.ms_per_tick / 1000
        ticks, count, pinged = [tick := world.start(self._interval())], 0, clock.now()
        tick.seconds = pinged
        while True:
            send(ticks)
            count += len(ticks)
            if tick.ended:
                counts = {FRAME_TYPES[name].name: str(count - (not tick.shot)) for name in streams_of(mission)}
                return dataclasses.replace(tick.ended, frames_sent=counts, frame_rate=1 / tick_seconds)
            if tick.seconds >= pinged + PING_SECONDS:
                control.send(packet(PING))
                pinged = tick.seconds
            yield tick_seconds
            ticks, now = [], clock.now()
            for ahead in range(1 + min(clock.turns_unwatched(tick_seconds), LONGEST_RUN)):
                tick = world.tick([queue.popleft() for _ in range(min(len(queue), COMMANDS_A_TICK))] if queue else ())
                tick.seconds = now + ahead * tick_seconds
                ticks.append(tick)
                if tick.ended:
                    break
            if ahead:
                yield ahead * tick_seconds
