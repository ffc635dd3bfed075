"""The game's own colour-map frames, drawn again from their missions and poses."""

import dataclasses

import numpy as np
from lxml import etree
from PIL import Image

from simcraft_sim.capacity import Capacity
from simcraft_sim.mission import elements as xml
from simcraft_sim.mission.reader import parse_mission
from tests.filming import Filmed
from tests.shared import for_each

# From the recordings' README. The last is the clouds'.
COLOURS = [(162, 0, 93), (138, 45, 69), (137, 69, 0), (251, 205, 175), (191, 206, 238)]
NAMES = np.array(["log", "grass", "brick_block", "air", "air"], object)


@for_each("golden/malmo-recordings/colour-map/*/*st.png")
def test_the_same_kind_of_block_is_in_97_percent_of_pixels(path):
    lines = (path.parent / "colour_map_info.txt").read_text().splitlines()
    pose = map(float, lines[2 if path.stem == "first" else -1].split("xyzyp:")[1].split())
    mission = parse_mission(etree.tostring(etree.parse(path.parent / "missionInit.xml").find("{*}Mission")))
    game = Filmed(dataclasses.replace(mission, placement=xml.Placement(*pose)), capacity=Capacity())
    pixels = np.array(Image.open(path).convert("RGB"), int)
    recorded = NAMES[np.square(pixels[..., None, :] - COLOURS).sum(-1).argmin(-1)]
    print(f"{path.parent.name}/{path.name}: {(game.seen == recorded).mean():.2%}")  # shown by pytest -s -n0
    assert (game.seen == recorded).mean() >= 0.97
    # Logs fill little of a frame, so they are held to more than that.
    logs, recorded_logs = game.seen == "log", recorded == "log"
    assert (logs & recorded_logs).sum() >= 0.9 * (logs | recorded_logs).sum()
