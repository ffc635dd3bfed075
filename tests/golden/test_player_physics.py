import json

import numpy as np
import pytest

from simcraft_sim.blocks import attributes_of, state_with
from simcraft_sim.capacity import Capacity
from simcraft_sim.mission import elements as xml
from tests.game import Game, mission
from tests.shared import for_each


def drawn(fill):
    attributes = attributes_of(state_with(fill["block"], fill.get("meta", 0)))
    return xml.DrawCuboid(*fill["from"], *fill["to"], **attributes)


@for_each("golden/player-physics/*.json")
def test_trace(path):
    trace = json.loads(path.read_text())
    start, tolerance = trace["start"], trace["tolerance"]
    game = Game(
        mission([drawn(fill) for fill in trace["blocks"]], at=start["pos"], ground="3;0;1;"), capacity=Capacity()
    )
    player = game.player
    player["vx"], player["vy"], player["vz"] = start["vel"]
    player["on_ground"] = start["on_ground"]

    for number, expected in enumerate(trace["ticks"]):
        keys = expected["keys"]
        player["forward"], player["left"] = ("forward" in keys) - ("back" in keys), ("left" in keys) - ("right" in keys)
        player["jumping"], player["sneaking"], player["sprint_key"] = "jump" in keys, "sneak" in keys, "sprint" in keys
        player["yaw"] = expected["yaw"]
        game.move_alone()
        position = np.mean([player["x0"], player["x1"]]), player["y0"], np.mean([player["z0"], player["z1"]])
        assert position == pytest.approx(expected["pos"], abs=tolerance["pos"]), number
        assert [player[f"v{axis}"] for axis in "xyz"] == pytest.approx(expected["vel"], abs=tolerance["vel"]), number
        assert player["on_ground"] == expected["on_ground"], number
