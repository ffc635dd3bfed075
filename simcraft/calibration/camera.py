"""A probe of the camera, which the game's own options can change."""

import math

import numpy as np

from simcraft.calibration.galleries import LOADING_TICKS
from simcraft.calibration.probe import FEET, Measure, Probe, Step, filmed, probe_mission
from simcraft_bridge.frames import DEPTH
from simcraft_bridge.recording import Recording
from simcraft_sim.camera.projection import AHEAD_OF_THE_EYES
from simcraft_sim.mission import elements as xml

WIDTH, HEIGHT, PITCH = 160, 120, 25


def _camera(recording: Recording) -> dict[str, Measure]:
    """Down a level floor, 1 / depth is (sin pitch + tan(half the view) x row x cos pitch) / height."""
    depths = recording.moments[-1][DEPTH].view("<f4")[..., 0].astype(float)
    if not (np.isfinite(depths) & (depths > 0)).all():
        return {}
    rows = (2 * np.arange(HEIGHT // 2, HEIGHT) + 1 - HEIGHT) / HEIGHT
    slope, middle = np.polyfit(rows, 1 / depths[HEIGHT // 2 :, WIDTH // 2], 1)
    pitch = math.radians(PITCH)
    figures = {
        "field_of_view": 2 * math.degrees(math.atan2(slope * math.tan(pitch), middle)),
        "eye_height": math.sin(pitch) * (1 / middle + AHEAD_OF_THE_EYES),
        "wall_depth": depths[HEIGHT // 2, -1],
        "sky_depth": depths[0].max(),
    }
    return {name: Measure(round(float(value), 3)) for name, value in figures.items()}


_WALL = xml.DrawCuboid(3, FEET, -6, 3, FEET + 2, 0, type="stone")
_VIEW = probe_mission("camera", [_WALL], start=xml.Placement(0.5, FEET, 0.5, 180, PITCH))

CAMERA = Probe("camera", filmed(_VIEW, WIDTH, HEIGHT), [Step(ticks=LOADING_TICKS)], _camera, runs=1)
