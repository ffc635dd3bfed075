"""SimCraft's `MalmoPython`."""

from simcraft.scripts import hosts as _hosts
from simcraft.scripts.settings import settings as _settings
from simcraft_bridge.host import *  # noqa: F403

AgentHost = _hosts.RemoteHost if _settings().games else _hosts.SimulatedHost  # type: ignore[assignment,misc]
