"""`--gif`: the end of a run, seen from behind the agent. Nothing is drawn until the script has finished."""

import logging
import math
import operator
from collections import deque
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from simcraft_bridge.stand_in.filming import Take

WIDTH, HEIGHT = 320, 240
MOST_TAKES, MOST_TICKS, MOST_FRAMES, TICKS_A_FRAME, MS_A_TICK = 12, 2400, 400, 2, 50

_takes: "deque[Take]" = deque(maxlen=MOST_TAKES)
keep = _takes.append


def save_gif(path: str) -> None:
    from simcraft import viewer
    from simcraft_sim.camera.projection import FROM_BEHIND
    from simcraft_sim.mission.video import Lens

    notes, lens = logging.getLogger("simcraft"), Lens(WIDTH, HEIGHT, FROM_BEHIND, 3)
    moments = [(take, tick) for take in _takes for tick in range(len(take.ticks) + 1)][-MOST_TICKS:]
    if not moments:
        notes.warning("No GIF was written, since the script's own process played no mission.")
        return
    stride = max(math.ceil(len(moments) / MOST_FRAMES), TICKS_A_FRAME)
    frames = [take.darkroom.develop(take, tick, lens, operator.itemgetter("video")) for take, tick in moments[::stride]]
    pictures = [np.frombuffer(frame, np.uint8).reshape(HEIGHT, WIDTH, 3) for frame in frames]
    viewer.save_gif(pictures, Path(path), stride * MS_A_TICK)
    notes.warning("Wrote %s", path)
