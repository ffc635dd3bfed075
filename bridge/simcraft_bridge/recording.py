"""Malmo's recordings: a mission, and the commands, observations and rewards with the times at which they passed."""

import bisect
import gzip
import io
import json
import tarfile
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path, PurePosixPath
from typing import IO, Any, NamedTuple

from simcraft_sim.errors import InputError

MISSION_FILE = "missionInit.xml"
LOGS = ("commands", "observations", "rewards")
FILES = {MISSION_FILE, *(f"{log}.txt" for log in LOGS)}
ENDING_FILE, STEPS_FILE, FRAMES_FILE = "missionEnded.xml", "simcraftSteps.json", "simcraftFrames.bin"
_READ = {*FILES, ENDING_FILE, STEPS_FILE, FRAMES_FILE}
STEPS_FORMAT = 1
MAX_BYTES = 1 << 30


class Line(NamedTuple):
    time: datetime
    text: str


class Step(NamedTuple):
    """How much of a recording had passed when an agent looked. The first step is the reset."""

    observations: int
    commands: int
    reward: float
    """Since the step before."""
    ended: bool


@dataclass
class Recording:
    mission_init: bytes = b""
    commands: list[Line] = field(default_factory=list)
    observations: list[Line] = field(default_factory=list)
    rewards: list[Line] = field(default_factory=list)
    moments: list[Any] = field(default_factory=list)
    """The frames that a probe saw after each step that sent no command. No file holds them."""
    ending: bytes = b""
    steps: list[Step] = field(default_factory=list)
    camera: str = ""
    frames: bytearray = field(default_factory=bytearray)
    """For each step, the `spots` and `video` of its senses. Only SimCraft's recordings have these three."""

    def observations_before(self, line: Line) -> int:
        return bisect.bisect_right(self.observations, line.time, key=lambda observation: observation.time)

    def archive(self, name: str, others: Mapping[str, bytes] | None = None) -> bytes:
        """A `.tgz` that holds one folder of this name, as Malmo's do."""
        files = {f"{log}.txt": _log_bytes(lines) for log in LOGS if (lines := getattr(self, log))}
        steps = json.dumps({"format": STEPS_FORMAT, "camera": self.camera, "steps": self.steps}) if self.steps else ""
        extras = {ENDING_FILE: self.ending, STEPS_FILE: steps.encode(), FRAMES_FILE: bytes(self.frames)}
        files |= {file: data for file, data in extras.items() if data}
        with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w:gz", compresslevel=3) as archive:
            for file, data in {MISSION_FILE: self.mission_init, **files, **(others or {})}.items():
                member = tarfile.TarInfo(f"{name}/{file}")
                member.size = len(data)
                archive.addfile(member, io.BytesIO(data))
        return packed.getvalue()


def read_recording(path: Path) -> Recording:
    """From a `.tgz`, or from a folder in which each file may be compressed. Nothing is unpacked to disk."""
    try:
        files = _files_in_folder(path) if path.is_dir() else _files_in_archive(path)
        if FILES.isdisjoint(files):
            raise InputError(f"it holds none of {', '.join(sorted(FILES))}")
        logs = {log: _log_lines(f"{log}.txt", files.get(f"{log}.txt", b"")) for log in LOGS}
        steps, camera = _steps_in(files[STEPS_FILE]) if STEPS_FILE in files else ([], "")
    except FileNotFoundError:
        raise InputError(f"there is no recording {path}") from None
    except tarfile.ReadError:
        raise InputError(f"{path} is not a whole .tgz; give a Malmo recording, or its unpacked folder") from None
    except (InputError, OSError, EOFError, zlib.error) as error:
        raise InputError(f"cannot read the recording {path}: {error}") from None
    mission_init, ending, frames = (files.get(name, b"") for name in (MISSION_FILE, ENDING_FILE, FRAMES_FILE))
    return Recording(mission_init, **logs, ending=ending, steps=steps, camera=camera, frames=bytearray(frames))


def _steps_in(data: bytes) -> tuple[list[Step], str]:
    try:
        stored = json.loads(data)
        if stored["format"] <= STEPS_FORMAT:
            steps = [Step(int(a), int(b), float(c), bool(d)) for a, b, c, d in stored["steps"]]
            return steps, str(stored["camera"])
    except (ValueError, KeyError, TypeError, OverflowError, RecursionError) as error:
        raise InputError(f"its {STEPS_FILE} is damaged ({error})") from None
    raise InputError(f"its {STEPS_FILE} is from a newer SimCraft; upgrade to open it")


def _files_in_folder(folder: Path) -> dict[str, bytes]:
    files: dict[str, bytes] = {}
    for path in (*folder.glob("*"), *folder.glob("*/*")):  # unpacking an archive gives a folder in a folder
        if path.name.removesuffix(".gz") in _READ:
            with path.open("rb") as file:
                _take(files, path.name, file)
    return files


def _files_in_archive(path: Path) -> dict[str, bytes]:
    files: dict[str, bytes] = {}
    with tarfile.open(path) as archive:
        for member in archive:
            name = PurePosixPath(member.name.replace("\\", "/")).name
            if member.isfile() and name.removesuffix(".gz") in _READ and (file := archive.extractfile(member)):
                _take(files, name, file)
    return files


def _take(files: dict[str, bytes], name: str, file: IO[bytes]) -> None:
    plain = name.removesuffix(".gz")
    if plain in files:
        raise InputError(f"it holds more than one {plain}; give one recording")
    files[plain] = (file if plain == name else gzip.GzipFile(fileobj=file)).read(MAX_BYTES + 1)
    if len(files[plain]) > MAX_BYTES:
        raise InputError(f"its {plain} is over the limit of {MAX_BYTES >> 30} GB")


def _log_lines(name: str, data: bytes) -> list[Line]:
    lines = []
    for number, line in enumerate(data.decode("utf-8-sig", "replace").split("\n"), 1):
        time, _, text = line.strip().partition(" ")
        try:
            lines += [Line(datetime.fromisoformat(time).replace(tzinfo=None), text)] if time else []
        except ValueError:
            raise InputError(f"line {number} of {name} does not start with a time") from None
    return lines


def _log_bytes(lines: list[Line]) -> bytes:
    return "".join(f"{time:%Y%m%dT%H%M%S.%f} {text}\n" for time, text in lines).encode()
