"""The protocol's XML messages: MissionInit, MissionEnded and the ping."""

import copy
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
from lxml import etree

from simcraft_bridge.wire import Address, WireError, reward_number
from simcraft_sim.mission.layout import NAMESPACE, qualified

PING = b'<?xml version="1.0" encoding="UTF-8"?><ping/>'
ENDED, PLAYER_DIED, ABORTED = "ENDED", "PLAYER_DIED", "MOD_SERVER_ABORTED_MISSION"
DEATH_CODE = "MALMO_AGENT_DIED"
STREAMS = ("MissionControl", "Video", "Depth", "Luminance", "Observations", "Rewards", "ColourMap")
"""The agent's ports, in the schema's order."""

_NAMESPACES: Any = {None: NAMESPACE, "xsi": "http://www.w3.org/2001/XMLSchema-instance"}


def parse_xml(data: bytes, encoding: str | None = None) -> Any:
    parser = etree.XMLParser(
        encoding=encoding, resolve_entities=False, remove_blank_text=True, remove_comments=True, remove_pis=True
    )
    try:
        return etree.fromstring(data.lstrip(), parser)
    except etree.XMLSyntaxError as error:
        raise WireError(f"malformed XML: {error.msg}") from None


def _one_line(root: Any) -> bytes:
    """In ASCII, because the mod reads its machine's own character set."""
    return b'<?xml version="1.0" encoding="utf-8"?>' + etree.tostring(root).replace(b"\n", b"&#10;")


def _add(parent: Any, tag: str, text: object = None, **attributes: str) -> Any:
    child = etree.SubElement(parent, qualified(tag), attributes)
    child.text = None if text is None else str(text)
    return child


def port_in(root: Any, name: str) -> int:
    text = root.findtext(f"{{*}}ClientAgentConnection/{{*}}{name}", "").strip()
    if not (text.isascii() and text.isdigit() and len(text) <= 5 and int(text) < 1 << 16):
        raise WireError(f"<MissionInit> has {text!r:.20} as its <{name}>, which is no port; is a pinned one taken?")
    return int(text)


@dataclass
class MissionInit:
    mission: Any
    """The `Mission` element."""
    version: str
    experiment: str
    client: Address
    agent_host: str
    agent_ports: dict[str, int]
    commands_port: int = 0
    role: int = 0
    server: Address | None = None

    def xml(self) -> bytes:
        versions = {"SchemaVersion": "", "PlatformVersion": self.version}
        root = etree.Element(qualified("MissionInit"), versions, _NAMESPACES)
        root.append(copy.deepcopy(self.mission))
        _add(root, "ExperimentUID", self.experiment)
        if self.server:
            _add(root, "MinecraftServerConnection", address=self.server.host, port=str(self.server.port))
        _add(root, "ClientRole", self.role)
        connection = _add(root, "ClientAgentConnection")
        _add(connection, "ClientIPAddress", self.client.host)
        _add(connection, "ClientMissionControlPort", self.client.port)
        _add(connection, "ClientCommandsPort", self.commands_port)
        _add(connection, "AgentIPAddress", self.agent_host)
        for stream in STREAMS:
            _add(connection, f"Agent{stream}Port", self.agent_ports.get(stream, 0))
        return _one_line(root)

    @classmethod
    def of(cls, root: Any) -> Self:
        """As much as a lone agent's mission needs."""
        if (mission := root.find(qualified("Mission"))) is None:
            raise WireError("<MissionInit> needs a <Mission>")
        return cls(
            mission,
            root.get("PlatformVersion", ""),
            root.findtext("{*}ExperimentUID", ""),
            Address(root.findtext("*/{*}ClientIPAddress", ""), port_in(root, "ClientMissionControlPort")),
            root.findtext("*/{*}AgentIPAddress", ""),
            {stream: port_in(root, f"Agent{stream}Port") for stream in STREAMS},
            port_in(root, "ClientCommandsPort"),
        )


@dataclass
class MissionEnded:
    status: str
    quit_code: str
    """The quit descriptions, joined by semicolons, or the cause of a failure."""
    rewards: dict[int, float] = field(default_factory=dict)
    """The last tick's, which travel nowhere else."""
    frames_sent: dict[str, str] = field(default_factory=dict)
    frame_rate: float = 0.0

    @property
    def normally(self) -> bool:
        return self.status in (ENDED, PLAYER_DIED)

    def xml(self) -> bytes:
        """As the mod sends it."""
        root = self._start("Reward")
        diagnostics = _add(root, "MissionDiagnostics")
        for kind, count in self.frames_sent.items():
            _add(diagnostics, "VideoData", frameType=kind, framesSent=count, averageFpsSent=f"{self.frame_rate:.3f}")
        return _one_line(root)

    def xml_for_agent(self) -> bytes:
        """As Malmo's own client rewrites it."""
        root = self._start("Rewards")
        for kind, count in self.frames_sent.items():
            _add(root, "MissionDiagnostics", frameType=kind, framesSent=count)
        return _one_line(root)

    def _start(self, rewards_tag: str) -> Any:
        root = etree.Element(qualified("MissionEnded"), nsmap=_NAMESPACES)
        _add(root, "Status", self.status)
        _add(root, "HumanReadableStatus", self.quit_code)
        rewards = _add(root, rewards_tag) if self.rewards else None
        for dimension, value in self.rewards.items():
            decimal = np.format_float_positional(np.float32(value), trim="-")
            _add(rewards, "Value", dimension=str(dimension), value=decimal)
        return root

    @classmethod
    def of(cls, root: Any) -> Self:
        try:
            values = root.iterfind("*/{*}Value")
            rewards = {int(value.get("dimension", 0)): reward_number(value.get("value", "")) for value in values}
        except ValueError as error:
            raise WireError(f"the final reward cannot be read: {error}") from None
        streams = root.iterfind("*/{*}VideoData")
        frames = {stream.get("frameType", ""): stream.get("framesSent", "0") for stream in streams}
        return cls(root.findtext("{*}Status", "").strip(), root.findtext("{*}HumanReadableStatus", ""), rewards, frames)
