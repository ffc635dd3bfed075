"""Playing a Malmo recording's commands in the simulator, and comparing what follows with what was recorded."""

from simcraft_bridge.replay.verdict import Verdict, replay

__all__ = ["Verdict", "replay"]
