"""`AgentHost`: starts a mission in one of a pool's games, and then stands between it and the agent."""

import copy
from collections.abc import Sequence

from simcraft_bridge import wire
from simcraft_bridge.host.arguments import ArgumentParser
from simcraft_bridge.host.control import Control, MissionErrorCode, MissionException
from simcraft_bridge.host.log import LoggingSeverityLevel, setLogging
from simcraft_bridge.host.mailbox import Mailbox
from simcraft_bridge.host.mission_spec import MissionSpec
from simcraft_bridge.host.specs import ClientInfo, ClientPool, MissionRecordSpec
from simcraft_bridge.host.world_state import ObservationsPolicy, Policies, RewardsPolicy, VideoPolicy, WorldState
from simcraft_bridge.messages import MissionInit
from simcraft_bridge.network import Network
from simcraft_bridge.sockets import Sockets
from simcraft_bridge.wire import Address
from simcraft_sim.errors import InputError

NO_CLIENT = "Failed to find an available client for this mission - tried all the clients in the supplied client pool."


class AgentHost(ArgumentParser):
    """It listens on `interface`, or else on the one that leads to the game: loopback, unless the game is remote.

    With `first_port`, its ports are that and the next six: mission control, observations, rewards, video, depth,
    luminance and colour map. `version` is only the first guess at the mod's.
    """

    def __init__(
        self,
        *,
        interface: str | None = None,
        first_port: int = 0,
        version: str = wire.VERSIONS[-1],
        network: Network | None = None,
    ) -> None:
        super().__init__(f"Malmo version: {version}")
        self.addOptionalFlag("help,h", "show description of allowed options")
        self.addOptionalFlag("test", "run this as an integration test")
        self._network = network or Sockets()
        self._interface, self._first_port = interface, first_port
        self._control, self._policies = Control(self._network, version), Policies()
        self._mailbox = Mailbox(self._network, self._policies, MissionRecordSpec())

    def startMission(
        self,
        mission: MissionSpec,
        pool: ClientPool | MissionRecordSpec,
        record: MissionRecordSpec | None = None,
        role: int = 0,
        experiment: str = "",
    ) -> None:
        """Returns once a game has accepted the mission, which is before it begins. The pool may be left out."""
        if isinstance(pool, MissionRecordSpec):
            record = pool
            pool = ClientPool([ClientInfo()])
        self._check_start(mission, role, experiment)
        control, agents = self._control, mission.getNumberOfAgents()
        control.replies.clear()
        server, reserved = None, []
        if role:
            server = control.find_server(pool.clients, experiment)
            candidates: Sequence[ClientInfo] = pool.clients[role:] + pool.clients[:role]
        else:
            candidates = reserved = control.reserve(pool.clients, agents, experiment)
        try:
            for client in candidates:
                if self._offer(mission, client, record or MissionRecordSpec(), role, experiment, server):
                    return
        except MissionException:
            control.release(reserved)
            raise
        control.release(reserved)  # or the next try would find the game busy
        too_few = f"There are not enough clients available in the ClientPool to start this {agents} agent mission."
        message = too_few if agents > 1 and not candidates else NO_CLIENT
        raise MissionException(MissionErrorCode.MISSION_INSUFFICIENT_CLIENTS_AVAILABLE, message, control.replies)

    def _check_start(self, mission: MissionSpec, role: int, experiment: str) -> None:
        if not 0 <= role < mission.getNumberOfAgents():
            message = f"Role {role} is invalid for this mission of {mission.getNumberOfAgents()} agents."
            raise MissionException(MissionErrorCode.MISSION_BAD_ROLE_REQUEST, message)
        if any(shape.width % 4 or shape.height % 2 for shape in mission.frame_shapes(role).values()):
            message = "Video width must be divisible by 4, and height by 2."
            raise MissionException(MissionErrorCode.MISSION_BAD_VIDEO_REQUEST, message)
        if self._mailbox.state.is_mission_running:
            raise MissionException(MissionErrorCode.MISSION_ALREADY_RUNNING, "A mission is already running.")
        if not (experiment.isascii() and experiment.isprintable()):
            raise InputError(f"an experiment id must be one line of ASCII, not {experiment!r}")

    def _offer(
        self,
        mission: MissionSpec,
        client: ClientInfo,
        record: MissionRecordSpec,
        role: int,
        experiment: str,
        server: Address | None,
    ) -> bool:
        self.close()
        self._mailbox = mailbox = Mailbox(self._network, self._policies, copy.copy(record))
        control, address = self._control, client.address
        try:
            interface = self._interface or self._network.interface_towards(address.host)
            ports = mailbox.open(address.host, interface, self._first_port, mission.frame_shapes(role))
        except OSError as error:
            message = f"Failed to listen for {address}: {error.strerror}"
            raise MissionException(MissionErrorCode.MISSION_TRANSMISSION_ERROR, message) from None
        init = MissionInit(mission.root, "", experiment, address, interface, ports, client.command_port, role, server)
        for _ in wire.VERSIONS:
            init.version = control.version_of(address)
            mailbox.recording.mission_init = init.xml()
            if control.ask(address, mailbox.recording.mission_init) == wire.OK:
                return True
            if not control.learn(address):
                break
        self.close()
        return False

    def killClient(self, client: ClientInfo) -> bool:
        reply = self._control.ask(client.address, wire.KILL.encode())
        if reply == wire.BUSY:
            message = "Failed to kill Minecraft instance - mod is not dormant (is a mission still running?)"
            raise MissionException(MissionErrorCode.MISSION_CAN_NOT_KILL_BUSY_CLIENT, message)
        if reply == wire.NOT_KILLABLE:
            message = "Failed to kill Minecraft instance - mod must be run with 'replaceable' command-line argument."
            raise MissionException(MissionErrorCode.MISSION_CAN_NOT_KILL_IRREPLACEABLE_CLIENT, message)
        return reply == wire.OK

    def peekWorldState(self) -> WorldState:
        return self._mailbox.peek()

    def getWorldState(self) -> WorldState:
        return self._mailbox.take()

    def sendCommand(self, command: str, key: str = "") -> None:
        self._mailbox.send(f"{key} {command}" if key else command)

    def setObservationsPolicy(self, policy: ObservationsPolicy) -> None:
        self._policies.observations = policy

    def setRewardsPolicy(self, policy: RewardsPolicy) -> None:
        self._policies.rewards = policy

    def setVideoPolicy(self, policy: VideoPolicy) -> None:
        self._policies.video = policy

    def getRecordingTemporaryDirectory(self) -> str:
        """What is put there while a mission is being recorded joins the recording."""
        return self._mailbox.folder()

    def setDebugOutput(self, debug: bool) -> None:
        setLogging("", LoggingSeverityLevel.LOG_INFO * debug)

    def __str__(self) -> str:
        return f"AgentHost: {'active (with mission)' if self.mission_init else 'uninitialised (no mission init)'}"

    # The rest is not in Microsoft's client.

    @property
    def mission_init(self) -> bytes:
        """What the last mission was offered as."""
        return self._mailbox.recording.mission_init

    def keep_frames(self, count: int) -> None:
        """Of all frames, keep only this many of each stream's latest."""
        self._policies.frames_a_stream = count

    def wait(self, observations: int, seconds: float, tick_seconds: float | None = None) -> None:
        """Block until the world state has this many observations or the mission is over, or for this long.

        Given the length of a tick, it leaves messages unread until then, which saves CPU and blurs their timestamps.
        """
        self._mailbox.wait(observations, seconds, tick_seconds)

    def close(self) -> None:
        """Hang up on a mission that is under way. One that has ended holds nothing."""
        self._mailbox.close()
