"""The mod's side of the classic protocol: control requests, and the loop that plays a mission."""

import contextlib
import dataclasses
import logging
import math
import re
import secrets
from collections import Counter, deque
from collections.abc import Callable, Generator, Mapping, Sequence

from lxml import etree

from simcraft_bridge import wire
from simcraft_bridge.clock import Process, VirtualClock
from simcraft_bridge.frames import streams_of
from simcraft_bridge.host.world_state import FRAME_TYPES
from simcraft_bridge.messages import ABORTED, PING, MissionEnded, MissionInit, parse_xml
from simcraft_bridge.network import Listener, Network, Outlet, Port
from simcraft_bridge.stand_in.world import COMMANDS_A_TICK, World
from simcraft_bridge.wire import Address, Lines, WireError, packet
from simcraft_sim.errors import InputError, MissionError, RunError
from simcraft_sim.mission import elements as xml
from simcraft_sim.mission.layout import qualified
from simcraft_sim.mission.reader import parse_mission
from simcraft_sim.profile import Profile

PING_SECONDS, WRITE_SECONDS = 1.0, 30.0
IDLE_TICKS = 2  # between a mission's end and the next that is accepted
MAX_QUEUED = 1 << 16
CAMERAS = [(xml.VideoProducer(width, 2, want_depth=True),) for width in (4, 160)]  # one is marched, and one painted


def experiment_for(seed: int) -> str:
    """The experiment id that makes the stand-in's world as the simulator's would be. Minecraft ignores it."""
    return f"simcraft-{seed}"


def seed_in(experiment: str) -> int | None:
    found = re.fullmatch(r"simcraft-([0-9]{1,20})", experiment.strip())
    return int(found[1]) % (1 << 64) if found else None


class StandIn:
    """One game, which answers at an address until it is closed. It takes agents of any of `versions`."""

    def __init__(
        self, network: Network, address: Address, profile: Profile, versions: Sequence[str] = wire.VERSIONS
    ) -> None:
        self.missions = 0
        self._network, self._versions, self._world = network, versions, World(profile)
        # So that no agent waits for the compiler. In lock-step, waiting costs it none of its time.
        for handlers in () if isinstance(network.clock, VirtualClock) else CAMERAS:
            self._world.load(xml.Mission(world=xml.FlatWorldGenerator(), weather="clear", handlers=handlers))
            self._world.start(0)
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
            return f"{wire.ERROR}SimCraft's stand-in cannot play this mission: {error}"

    def _reply_to_mission(self, line: str, peer: str, reserved: bool) -> str:
        root = parse_xml(line.encode(), "utf-8")
        if root.tag != qualified("MissionInit"):
            raise WireError("the root must be <MissionInit>, in Malmo's namespace")
        init = MissionInit.of(root)
        mission = parse_mission(etree.tostring(init.mission, pretty_print=True))
        if not 1 <= mission.ms_per_tick <= 1000:
            raise MissionError(f"<MsPerTick> must be from 1 to 1000, not {mission.ms_per_tick}")
        if init.version not in self._versions:
            return f"{wire.MISMATCH} (Got {init.version}, expected {self._versions[-1]} )"
        if self._playing is not None or (reserved and init.experiment != self._reserved_for):
            return wire.BUSY
        self._stop_playing()
        init.commands_port, init.agent_host = self._open_commands(init.commands_port), peer
        self._world.load(mission)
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
        tick_seconds, streams = mission.ms_per_tick / 1000, ("Observations", "Rewards", *streams_of(mission))

        def dial(stream: str) -> contextlib.closing[Outlet]:
            return contextlib.closing(self._network.connect(Address(init.agent_host, init.agent_ports[stream])))

        try:
            yield tick_seconds
            with (
                contextlib.suppress(OSError),
                dial("MissionControl") as control,
            ):  # an agent that has gone hears nothing
                try:
                    control.send(packet(PING))
                    self._queue.clear()
                    control.send(packet(init.xml()))
                    yield tick_seconds
                    with contextlib.ExitStack() as opened:
                        outlets = {stream: opened.enter_context(dial(stream)) for stream in streams}
                        ended = yield from self._play(init, tick_seconds, control, outlets)
                except (InputError, RunError) as error:
                    logging.getLogger("simcraft").warning("The stand-in gave up a mission: %s.", error)
                    ended = MissionEnded(ABORTED, f"SimCraft's stand-in cannot go on: {error}")
                except OSError as error:
                    ended = MissionEnded("MOD_CONNECTION_FAILED", f"SimCraft's stand-in lost the agent: {error}")
                self.missions += 1
                control.send(packet(ended.xml()))
            yield IDLE_TICKS * tick_seconds
        finally:
            self._playing = None

    def _play(
        self, init: MissionInit, tick_seconds: float, control: Outlet, outlets: Mapping[str, Outlet]
    ) -> Generator[float, None, MissionEnded]:
        clock, queue, seed = self._network.clock, self._queue, seed_in(init.experiment)
        tick, pinged = self._world.start(secrets.randbits(63) if seed is None else seed), clock.now()
        sent = Counter[str]()
        while True:
            for stream, frame in tick.frames.items():
                outlets[stream].send(packet(frame))
                sent[stream] += 1
            if tick.ended:
                counts = {FRAME_TYPES[stream].name: str(count) for stream, count in sent.items()}
                return dataclasses.replace(tick.ended, frames_sent=counts, frame_rate=1 / tick_seconds)
            if tick.observation:
                outlets["Observations"].send(packet(tick.observation.encode()))
            if tick.reward:
                outlets["Rewards"].send(packet(wire.rewards_text({0: tick.reward}).encode()))
            if clock.now() >= pinged + PING_SECONDS:
                control.send(packet(PING))
                pinged = clock.now()
            yield tick_seconds
            tick = self._world.tick([queue.popleft() for _ in range(min(len(queue), COMMANDS_A_TICK))])
