"""A Malmo client in pure Python, under the names of Microsoft's `MalmoPython`."""

from simcraft_bridge.host.agent_host import AgentHost
from simcraft_bridge.host.arguments import ArgumentParser
from simcraft_bridge.host.control import MissionErrorCode, MissionException, MissionExceptionDetails
from simcraft_bridge.host.log import (
    LoggingComponent,
    LoggingSeverityLevel,
    appendToLog,
    setLogging,
    setLoggingComponent,
)
from simcraft_bridge.host.mission_spec import MissionSpec
from simcraft_bridge.host.parameters import ParameterSet
from simcraft_bridge.host.specs import ClientInfo, ClientPool, MissionRecordSpec
from simcraft_bridge.host.world_state import (
    FrameType,
    ObservationsPolicy,
    RewardsPolicy,
    TimestampedReward,
    TimestampedString,
    TimestampedVideoFrame,
    VideoPolicy,
    WorldState,
)

ClientInfoVector = StringVector = list
TimestampedRewardVector = TimestampedStringVector = TimestampedVideoFrameVector = list

__all__ = [
    "AgentHost",
    "ArgumentParser",
    "ClientInfo",
    "ClientInfoVector",
    "ClientPool",
    "FrameType",
    "LoggingComponent",
    "LoggingSeverityLevel",
    "MissionErrorCode",
    "MissionException",
    "MissionExceptionDetails",
    "MissionRecordSpec",
    "MissionSpec",
    "ObservationsPolicy",
    "ParameterSet",
    "RewardsPolicy",
    "StringVector",
    "TimestampedReward",
    "TimestampedRewardVector",
    "TimestampedString",
    "TimestampedStringVector",
    "TimestampedVideoFrame",
    "TimestampedVideoFrameVector",
    "VideoPolicy",
    "WorldState",
    "appendToLog",
    "setLogging",
    "setLoggingComponent",
]
