"""The line of sight and the inventory in recordings of the real game, read and written back."""

import dataclasses
import json
from collections import defaultdict

import pytest

from simcraft_bridge.observations import ObservationFormat, parse_observation
from simcraft_bridge.recording import read_recording
from simcraft_sim.malmo.handlers import HandlerTable
from simcraft_sim.mission import elements as xml
from tests.game import mission
from tests.shared import SHARED


@pytest.mark.parametrize(
    ("name", "flat"),
    [("command-reward/897d8fc2", False), ("item-pickup/6854dea7", True), ("item-pickup/6a045d33", True)],
)
def test_they_are_written_as_the_game_wrote_them(name, flat):
    handlers = xml.ObservationFromRay(), xml.ObservationFromFullInventory(flat)
    described = dataclasses.replace(mission(), handlers=handlers)
    form, senses = ObservationFormat(described), HandlerTable(described).blank_senses(1)[0]
    lines = read_recording(SHARED / "golden/malmo-recordings" / name).observations
    whole = [each for each in (parse_observation(line.text) for line in lines) if form.is_whole(each)]
    assert whole
    for theirs in whole:
        form.read(theirs, theirs, senses)
        sight = theirs.get("LineOfSight", {})
        ours = json.loads(form.write(senses, defaultdict(int), ()))
        assert ours.get("LineOfSight", {}) == pytest.approx(sight)
        inventories = [
            {key: each[key] for key in each if key.lower().startswith("inventor")} for each in (ours, theirs)
        ]
        assert inventories[0] == inventories[1]
