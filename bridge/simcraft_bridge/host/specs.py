"""What a mission is started with: its XML, the games that may play it, and what to record."""

from dataclasses import dataclass, field
from typing import NamedTuple

from lxml import etree

from simcraft_bridge.messages import parse_xml
from simcraft_bridge.network import LOOPBACK
from simcraft_bridge.wire import Address, WireError
from simcraft_sim.errors import MissionError
from simcraft_sim.mission.layout import NAMESPACE, qualified
from simcraft_sim.mission.values import BOOLEANS

DEFAULT_PORT = 10000
_CHANNELS = {"Video": 3, "Depth": 4, "Luminance": 1, "ColourMap": 3}


class FrameShape(NamedTuple):
    width: int
    height: int
    channels: int


class MissionSpec:
    """Any mission, simulated or not. As with Microsoft's client, it is the mod that validates it."""

    def __init__(self, xml: str, validate: bool = True) -> None:
        try:
            self.root = parse_xml(xml.lstrip("\ufeff").encode(), "utf-8")
        except WireError as error:
            raise MissionError(str(error)) from None
        if self.root.tag != qualified("Mission"):
            raise MissionError(f'the root must be <Mission xmlns="{NAMESPACE}">')

    def getAsXML(self, pretty: bool) -> str:
        return etree.tostring(self.root, pretty_print=pretty, encoding="unicode")

    def getSummary(self) -> str:
        return str(self.root.findtext("{*}About/{*}Summary", ""))

    def getNumberOfAgents(self) -> int:
        return len(self.root.findall("{*}AgentSection"))

    def frame_shapes(self, role: int) -> dict[str, FrameShape]:
        """For each stream of frames that the agent asks for."""
        agent, shapes = self.root.findall("{*}AgentSection")[role], {}
        for stream, channels in _CHANNELS.items():
            if (producer := agent.find(f"{{*}}AgentHandlers/{{*}}{stream}Producer")) is not None:
                try:
                    width, height = (int(producer.findtext(f"{{*}}{side}", "")) for side in ("Width", "Height"))
                except ValueError:
                    raise MissionError(f"<{stream}Producer> needs a whole Width and Height") from None
                shapes[stream] = FrameShape(width, height, channels + BOOLEANS.get(producer.get("want_depth"), False))
        return shapes


@dataclass
class ClientInfo:
    ip_address: str = LOOPBACK
    control_port: int = DEFAULT_PORT
    command_port: int = 0
    """Zero lets the mod choose."""

    @property
    def address(self) -> Address:
        return Address(self.ip_address, self.control_port)


@dataclass
class ClientPool:
    clients: list[ClientInfo] = field(default_factory=list)

    def add(self, client: ClientInfo) -> None:
        self.clients.append(client)


class MissionRecordSpec:
    """Frames are not recorded."""

    def __init__(self, destination: str = "") -> None:
        self.destination = destination
        self.logs: set[str] = set()

    def setDestination(self, destination: str) -> None:
        self.destination = destination

    def recordCommands(self) -> None:
        self.logs.add("commands")

    def recordObservations(self) -> None:
        self.logs.add("observations")

    def recordRewards(self) -> None:
        self.logs.add("rewards")
