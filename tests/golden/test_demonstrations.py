"""Recordings of the real game, as demonstrations of their own missions."""

import json

import numpy as np
import pytest
from lxml import etree

from simcraft.batch import Batch
from simcraft.demos.sources import demonstrations
from simcraft.tasks import make_task
from simcraft_bridge.recording import read_recording
from simcraft_sim.errors import InputError
from tests.shared import SHARED, for_each

RECORDINGS = SHARED / "golden/malmo-recordings"


def own_task(path, **options):
    mission = etree.fromstring(read_recording(path).mission_init.lstrip()).find("{*}Mission")
    return make_task("mission", xml=etree.tostring(mission), **options)


@for_each("golden/malmo-recordings/cliff-discrete/*")
def test_a_cliff_walk_is_what_the_simulator_gives_for_its_actions(path):
    task, recording = own_task(path), read_recording(path)
    (episode,), by = demonstrations(str(path), task)
    assert (by, [task.actions[each] for each in episode.actions]) == ("recording", [c.text for c in recording.commands])

    batch = Batch(task, 1)
    batch.reset(0)
    for observation, action, reward in zip(episode.observations, episode.actions, episode.rewards, strict=False):
        np.testing.assert_allclose(observation[[0, 2]], batch.observations[0, [0, 2]], atol=1e-6)  # x and z
        batch.actions[0] = action
        batch.step()
        assert reward == batch.rewards[0]


@for_each("golden/malmo-recordings/jump/*")
def test_controls_are_on_for_as_long_as_the_recording_has_them_on(path):
    task, recording = own_task(path, continuous=True, ticks=1), read_recording(path)
    (episode,), _ = demonstrations(str(path), task)
    seen = [line for line in recording.observations if "XPos" in json.loads(line.text)]
    assert len(episode.observations) == len(seen)

    for column, verb in enumerate(line.split()[0] for line in task.actions[0].splitlines()):
        sent = [line for line in recording.commands if line.text.split()[0].lower() == verb]
        before = ([float(line.text.split()[1]) for line in sent if line.time < each.time] for each in seen[1:])
        held = np.clip([values[-1] if values else 0 for values in before], -1, 1)
        if verb == "jump":  # a tap within a tick counts too
            assert held.any()
            assert (episode.actions[:, column] >= held).all()
        else:
            np.testing.assert_allclose(episode.actions[:, column], held, atol=1e-6)


def test_a_folder_gives_all_that_fit_and_names_the_rest(caplog):
    task = own_task(RECORDINGS / "cliff-discrete/007bd821")
    episodes, _ = demonstrations(str(RECORDINGS / "cliff-discrete"), task)
    assert len(episodes) == len(list(RECORDINGS.glob("cliff-discrete/*")))
    assert f"{len(episodes)} recordings do not say how they ended" in caplog.text
    with pytest.raises(InputError, match="no <DiscreteMovementCommands>"):
        demonstrations(str(RECORDINGS / "jump"), task)
