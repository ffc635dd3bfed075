"""The mod's side of the classic protocol: control requests, and the loop that plays a mission."""

import contextlib
import logging
import math
import re
import secrets
from collections import deque
from collections.abc import Callable, Generator, Sequence

from lxml import etree

from simcraft_bridge import wire
from simcraft_bridge.clock import Process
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
        self._world.load(xml.Mission(world=xml.FlatWorldGenerator(), weather="clear"))
        self._world.start(0)  # so that no agent waits for the compiler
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
        self._stop_playing = self._network.clock.run(self._run_mission(init, mission.ms_per_tick / 1000))
        return wire.OK

    def _open_commands(self, port: int) -> int:
        if self._commands and port not in (0, self._commands.ports[0]):
            self._commands.close()
            self._commands = None
        if not self._commands:
            self._commands = self._network.listen(self.address.host, [Port(port, lambda: Lines(self._queue.append))])
        return self._commands.ports[0]

    def _run_mission(self, init: MissionInit, tick_seconds: float) -> Process:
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
                    with dial("Observations") as observations, dial("Rewards") as rewards:
                        ended = yield from self._play(init, tick_seconds, control, observations, rewards)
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
        self, init: MissionInit, tick_seconds: float, control: Outlet, observations: Outlet, rewards: Outlet
    ) -> Generator[float, None, MissionEnded]:
        clock, queue, seed = self._network.clock, self._queue, seed_in(init.experiment)
        tick, pinged = self._world.start(secrets.randbits(63) if seed is None else seed), clock.now()
        while not tick.ended:
            if tick.observation:
                observations.send(packet(tick.observation.encode()))
            if tick.reward:
                rewards.send(packet(wire.rewards_text({0: tick.reward}).encode()))
            if clock.now() >= pinged + PING_SECONDS:
                control.send(packet(PING))
                pinged = clock.now()
            yield tick_seconds
            tick = self._world.tick([queue.popleft() for _ in range(min(len(queue), COMMANDS_A_TICK))])
        return tick.ended
