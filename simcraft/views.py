"""What an agent sees, for a person to look at."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from simcraft.batch import Batch
from simcraft.rows import in_parts, unpacked
from simcraft_sim.camera.palette import palette
from simcraft_sim.camera.spots import TOP
from simcraft_sim.mission.video import Lens
from simcraft_sim.simulator import Simulator

Picture = NDArray[np.uint8]
WIDTH, HEIGHT = 320, 240
SHORTEST, DIMMEST = 120, 0.45


def agents_view(batch: Batch) -> Callable[[], Picture]:
    """Gives the first world's video, over its observation if that has pixels."""
    task, options = batch.task, batch.task.options
    assert isinstance(batch.backend, Simulator)
    wide, high = options.resolution if task.channels else (WIDTH, HEIGHT)
    height = min(max(WIDTH * high // wide, SHORTEST), WIDTH)
    photograph = batch.backend.photographer(Lens(WIDTH, height, options.viewpoint, 3))

    def view() -> Picture:
        video: Picture = photograph()[0]["video"].reshape(height, WIDTH, 3)
        if not task.channels:
            return video
        space = task.observation_space
        seen = _in_colour(in_parts(space, unpacked(space, batch.observations[0]))["pixels"], task.channels)
        return np.vstack([video, np.array(Image.fromarray(seen).resize((WIDTH, height), Image.Resampling.NEAREST))])

    return view


def _in_colour(pixels: Picture, channels: Sequence[str]) -> Picture:
    """A kind has its colour in the video, and what is further away is darker."""
    if "red" in channels:
        return pixels[..., :3]
    planes = dict(zip(channels, np.moveaxis(pixels, -1, 0), strict=True))
    if "kind" not in planes:
        return pixels.repeat(3, -1)
    light = DIMMEST + (1 - DIMMEST) * np.minimum(planes.get("depth", np.array(255)) / 160, 1)
    coloured: Picture = (palette()[TOP, planes["kind"], :3] * light[..., None]).astype(np.uint8)
    return coloured


def side_by_side(panels: Sequence[Picture]) -> Picture:
    height = max(map(len, panels))
    spare = [height - len(panel) for panel in panels]
    margins = [((rows // 2, rows - rows // 2), (0, 0), (0, 0)) for rows in spare]
    return np.hstack(list(map(np.pad, panels, margins)))
