"""A Malmo client in pure Python, under the names of Microsoft's `MalmoPython`."""

from simcraft_bridge.host.agent_host import AgentHost
from simcraft_bridge.host.control import MissionErrorCode, MissionException
from simcraft_bridge.host.specs import ClientInfo, ClientPool, MissionRecordSpec, MissionSpec
from simcraft_bridge.host.world_state import FrameType, ObservationsPolicy, RewardsPolicy, VideoPolicy, WorldState

__all__ = [
    "AgentHost",
    "ClientInfo",
    "ClientPool",
    "FrameType",
    "MissionErrorCode",
    "MissionException",
    "MissionRecordSpec",
    "MissionSpec",
    "ObservationsPolicy",
    "RewardsPolicy",
    "VideoPolicy",
    "WorldState",
]
