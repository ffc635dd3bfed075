"""The helpers that Microsoft's examples share."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path

from simcraft_bridge.host import AgentHost, MissionRecordSpec

VIDEO = "<VideoProducer><Width>860</Width><Height>480</Height></VideoProducer>"


def fix_print() -> None:
    """Show what is printed at once."""
    sys.stdout.reconfigure(line_buffering=True, write_through=True)  # type: ignore[union-attr]


def parse_command_line(agent_host: AgentHost, argv: Sequence[str] | None = None) -> None:
    agent_host.addOptionalStringArgument("recording_dir,r", "the folder to keep recordings in", "")
    agent_host.addOptionalFlag("record_video,v", "record the video too")
    try:
        agent_host.parse(sys.argv if argv is None else argv)
    except RuntimeError as error:
        print(f"ERROR: {error}\n{agent_host.getUsage()}")
        sys.exit(1)
    if agent_host.receivedArgument("help"):
        print(agent_host.getUsage())
        sys.exit(0)


def get_video_xml(agent_host: AgentHost) -> str:
    return VIDEO * agent_host.receivedArgument("record_video")


def get_recordings_directory(agent_host: AgentHost) -> str:
    """It is made if it is missing. Without `--recording_dir` there is none."""
    if folder := agent_host.getStringArgument("recording_dir"):
        if agent_host.receivedArgument("test"):
            folder = str(Path(os.environ.get("MALMO_TEST_RECORDINGS_PATH", ""), folder))
        Path(folder).mkdir(parents=True, exist_ok=True)
    return folder


def get_default_recording_object(agent_host: AgentHost, filename: str) -> MissionRecordSpec:
    record = MissionRecordSpec()
    if folder := get_recordings_directory(agent_host):
        record.setDestination(f"{folder}/{filename}.tgz")
        record.recordCommands()
        record.recordObservations()
        record.recordRewards()
        if agent_host.receivedArgument("record_video"):
            record.recordMP4()
    return record
