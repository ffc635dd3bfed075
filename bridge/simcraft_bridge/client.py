"""One Malmo client, which plays one episode at a time. Every wait has a limit."""

import contextlib
import functools
import gc
import itertools
import math
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from simcraft_bridge import host as our_module
from simcraft_bridge import wire
from simcraft_bridge.clock import VirtualClock, timestamp
from simcraft_bridge.episode import TRAILING_TICKS, Episode
from simcraft_bridge.host.control import Control, expected_version
from simcraft_bridge.network import Network
from simcraft_bridge.observations import MINECRAFT
from simcraft_bridge.recording import Line, Recording
from simcraft_bridge.reel import KEPT_FRAMES
from simcraft_bridge.staging import Area, Staging
from simcraft_bridge.stand_in.mod import experiment_for
from simcraft_bridge.wire import Address, WireError
from simcraft_sim.errors import RunError
from simcraft_sim.profile import LONGEST_DELAY

# In timeouts: how long a game may stay busy, stay away, or take to build a world.
BUSY, AWAY, BUILDING = 3, 6, 12
RETRY_SECONDS, REJOIN_SECONDS, LONGEST_PAUSE = 0.05, 0.25, 30.0
FRESH_SECONDS = 0.001
POLL_SECONDS, LAST_REWARD_SECONDS = 0.002, 0.05  # for Microsoft's client, which cannot be waited on


class ClientLostError(RunError):
    """The episode cannot be scored, but the game may come back."""


@dataclass(frozen=True)
class Link:
    """How a game is reached."""

    address: Address
    network: Network
    timeout: float = 10.0
    interface: str | None = None
    first_port: int = 0
    """The mod's commands port, which the agent's follow."""
    module: Any = None
    """Microsoft's `MalmoPython`, in place of our own."""
    late_stats: bool = True
    """Only a lock-step stand-in without lag shows a move at once."""


class _Dropping:
    """A context in which whatever spoils the episode drops it."""

    def __init__(self, client: "Client") -> None:
        self._client = client

    def __enter__(self) -> None:
        pass

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        if error is None:
            return
        if isinstance(error, WireError | ClientLostError):
            raise self._client.lose(error) from None
        self._client.hang_up()


class Client:
    def __init__(self, link: Link) -> None:
        self.link, self.address, self.clock = link, link.address, link.network.clock
        self.lock_step = isinstance(self.clock, VirtualClock)
        self.version, self.stand_in, self.records = "", False, False
        self.lost, self.lost_since, self.failures = "", math.inf, 0
        self.interrupted = threading.Event()
        self.episode: Episode | None = None
        self.check_game: Callable[[str], None] = lambda _: None
        self._dropping = _Dropping(self)
        self._module = link.module or our_module
        self._littered: Area | None = None
        self._has_played, self._absorbed_at, self._step_end = False, 0.0, 0

    def greet(self) -> None:
        """Check that a game is there, and learn its version. Asking in a version that no mod has reserves nothing."""
        reply = Control(self.link.network, "").ask(self.address, f"{wire.RESERVE}0:1:".encode())
        if not reply.startswith("MALMO"):
            raise ClientLostError(
                f"there is no game at {self.address} ({reply[:200]}); "
                "start Minecraft with the Malmo mod, without -env, or try the stand-in with `simcraft serve`"
            )
        self.version = expected_version(reply) or wire.VERSIONS[-1]
        if self.version not in wire.VERSIONS and not self.link.module:
            versions = " and ".join(wire.VERSIONS)
            raise ClientLostError(f"the mod at {self.address} is version {self.version}; SimCraft speaks {versions}")

    def rejoin(self) -> None:
        """After a pause that grows with each episode dropped in a row, see whether the game is back."""
        self.clock.wait(self.interrupted, min(REJOIN_SECONDS * 2 ** min(self.failures - 1, 8), LONGEST_PAUSE))
        with contextlib.suppress(ClientLostError):
            if not self.interrupted.is_set():
                self.greet()
                self.lost = ""

    @functools.cached_property
    def _host(self) -> Any:
        link, module = self.link, self._module
        own = {"interface": link.interface, "version": self.version, "network": link.network}
        first_port = link.first_port and link.first_port + 1
        host = module.AgentHost() if link.module else module.AgentHost(first_port=first_port, **own)
        host.setObservationsPolicy(module.ObservationsPolicy.KEEP_ALL_OBSERVATIONS)
        host.setRewardsPolicy(module.RewardsPolicy.KEEP_ALL_REWARDS)
        host.setVideoPolicy(module.VideoPolicy.KEEP_ALL_FRAMES)  # the streams share one list
        if not link.module:
            host.keep_frames(KEPT_FRAMES)
        return host

    def start(self, staging: Staging, level: Any, seed: int) -> Episode:
        """Returns with the first whole observation, or with the one that ends the head start."""
        self.finish()
        area = staging.area(level)
        xml = staging.xml_for(level, [area, self._littered])
        self.episode = episode = Episode(staging, Recording() if self.records else None)
        try:
            with self._dropping:
                self._offer(xml, experiment_for(seed))
                self._littered = area
                self._play_until(episode, 0, BUILDING * self.link.timeout)
                if not episode.first:
                    raise WireError("the mission ended before its first observation")
        except ClientLostError as error:
            if not (self._has_played or self.interrupted.is_set()):  # it is the set-up that is wrong
                raise RunError(str(error)) from None
            raise
        self._has_played, self.stand_in = True, self.stand_in or episode.game != MINECRAFT
        self.check_game(episode.game)
        if episode.recording:
            episode.recording.mission_init = getattr(self._host, "mission_init", xml.encode())
        self._set_up(episode, staging.set_up(level))
        return episode

    def _set_up(self, episode: Episode, commands: list[str]) -> None:
        """A head start lasts at least until the commands have run."""
        staging = episode.staging
        episode.refund = -len(commands) * float(staging.handlers["command_reward"])
        episode.expect(commands[-1] if staging.head_start else "")
        self._send(episode, commands)
        if staging.head_start:
            self._step_end = staging.head_start
            self.await_step()

    def _offer(self, xml: str, experiment: str) -> None:
        module, deadline = self._module, self.clock.now() + BUSY * self.link.timeout
        mission, pool = module.MissionSpec(xml, True), module.ClientPool()
        pool.add(module.ClientInfo(*self.address, self.link.first_port))
        for tries in itertools.count():
            try:
                self._host.startMission(mission, pool, module.MissionRecordSpec(), 0, experiment)
                return
            except module.MissionException as error:
                self._check_only_busy(error)
            if tries == 0 and not self._has_played:
                gc.collect()  # the mission may be that of an environment which was never closed
            if self.clock.now() > deadline:
                unknown = ", or refuses the mission (MalmoPython does not say which)" if self.link.module else ""
                raise WireError(f"it is busy with another mission{unknown}")
            if self.clock.wait(self.interrupted, RETRY_SECONDS):
                raise WireError("interrupted")

    def _check_only_busy(self, error: Any) -> None:
        if self.link.module:
            self.greet()
            return
        reply = error.replies.get(self.address, error.message)
        if reply.startswith(wire.ERROR):
            raise RunError(f"the game at {self.address} refused the mission: {reply.removeprefix(wire.ERROR)}")
        if reply != wire.BUSY:
            raise WireError(reply)

    def step(self, commands: Sequence[str], ticks: int, move: str = "") -> None:
        self.begin_step(commands, ticks, move)
        self.await_step()

    def begin_step(self, commands: Sequence[str], ticks: int, move: str) -> None:
        """Send commands. The step lasts until this many ticks after the last report, and until `move` shows."""
        episode = self._playing()
        with self._dropping:
            self._catch_up(episode)
            episode.expect(move)
            self._send(episode, commands)
            self._step_end = max(episode.reported_tick + ticks, episode.tick + 1)

    def doze(self) -> None:
        """Keep the listener's thread asleep while the caller awaits other clients' steps."""
        self._wait(self._playing(), self._step_end, 0)

    def await_step(self) -> None:
        episode = self._playing()
        with self._dropping:
            self._play_until(episode, self._step_end, self.link.timeout)
            while not (episode.ended or episode.move_shows(self.link.late_stats)):
                if episode.tick > self._step_end + 2 * LONGEST_DELAY:
                    raise WireError("a command never ran")
                self._play_until(episode, episode.tick + 1, self.link.timeout)

    def report(self, senses: Any, descriptions: tuple[str, ...], starting: bool) -> int:
        """Fill one row of senses with the latest that has arrived, and give the ticks that the episode has had."""
        episode = self._playing()
        with self._dropping:
            if not starting:
                self._catch_up(episode)
            if episode.reel:
                self._await_frames(episode)
            if starting:
                episode.report_start(senses)
            elif episode.ended and self.interrupted.is_set():  # that ending may be our own `quit`
                raise WireError("interrupted")
            else:
                episode.report(senses, descriptions)
        return episode.reported_tick

    def _await_frames(self, episode: Episode) -> None:
        """A mission that ends draws no more, so its last frames will do unless they stopped well before."""
        are_fresh, since, deadline = episode.frames_test(), episode.tick, self.clock.now() + self.link.timeout
        while not are_fresh():
            if episode.ended and episode.tick <= since + TRAILING_TICKS and episode.reel.has_number(1):
                return
            if episode.ended or self.clock.now() > deadline or self.clock.wait(self.interrupted, POLL_SECONDS):
                hint = "never came; the mod must be able to dial back to their ports"
                raise WireError(f"its frames {'stopped' if episode.reel.has_number(1) else hint}")
            self._absorb(episode)

    def finish(self) -> None:
        """End the mission, if the task has left it running. Its episode is over, so nothing can spoil it now."""
        if self.episode:
            self.failures, self.lost_since = 0, math.inf
        if (episode := self.episode) and not episode.ended:
            with contextlib.suppress(WireError):
                self._send(episode, ["quit"])
                self._play_until(episode, episode.tick + 2 * LONGEST_DELAY, self.link.timeout)
            if not episode.ended:
                self.hang_up()
        self.episode = None

    def lose(self, cause: Exception) -> ClientLostError:
        """Drop the episode, and give the error to raise."""
        self.lost = f"gave up on the game at {self.address}: {cause}"
        self.lost_since, self.failures = min(self.lost_since, self.clock.now()), self.failures + 1
        self.hang_up()
        return ClientLostError(self.lost)

    def interrupt(self) -> None:
        """From any thread: make what the client is waiting for fail at once. It plays nothing until this is cleared."""
        self.interrupted.set()
        self._leave(vars(self).get("_host"))
        self.link.network.interrupt()

    def close(self) -> None:
        if not self.interrupted.is_set():
            self.finish()
        self.hang_up()

    def _playing(self) -> Episode:
        if not self.episode:
            raise ClientLostError(self.lost or f"the game at {self.address} has no mission")
        return self.episode

    def _send(self, episode: Episode, commands: Sequence[str]) -> None:
        for command in () if episode.ended else commands:
            if episode.recording:
                episode.recording.commands.append(Line(timestamp(self.clock.now()), command))
            self._host.sendCommand(command)

    def _play_until(self, episode: Episode, tick: int, patience: float) -> None:
        deadline = self.clock.now() + patience
        while not episode.ended and episode.tick < tick:
            before, left = episode.tick, deadline - self.clock.now()
            if left <= 0 or self.interrupted.is_set():
                hint = "" if episode.first else "; the mod must be able to dial back to this machine"
                raise WireError(f"no observation came for {patience:g} s{hint}")
            self._wait(episode, tick, left)
            self._absorb(episode)
            if episode.tick > before:
                deadline = self.clock.now() + patience

    def _wait(self, episode: Episode, tick: int, seconds: float) -> None:
        if self.link.module:
            self.clock.wait(self.interrupted, min(POLL_SECONDS, seconds))
        elif not episode.ended:
            tick_seconds = None if episode.recording else episode.staging.mission.ms_per_tick / 1000
            self._host.wait(tick - episode.tick, seconds, tick_seconds)

    def _catch_up(self, episode: Episode) -> None:
        if self.clock.now() > self._absorbed_at + FRESH_SECONDS:
            self._absorb(episode)

    def _absorb(self, episode: Episode) -> None:
        self._absorbed_at = self.clock.now()
        if not episode.ended:
            episode.absorb(state := self._host.getWorldState())
            self._littered = episode.staging.widened(self._littered, state.observations)
            if episode.ended and self.link.module:  # it shows the end without reading the reward stream out
                self.clock.wait(self.interrupted, LAST_REWARD_SECONDS)
                episode.absorb(self._host.getWorldState())

    def hang_up(self) -> None:
        self.episode = None
        self._leave(vars(self).pop("_host", None))

    def _leave(self, host: Any) -> None:
        if host:
            host.sendCommand("quit")
            if not self.link.module:
                host.close()
