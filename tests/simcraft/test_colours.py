"""Learning a game's colours, and playing with them."""

import json
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest

import simcraft
from simcraft.calibration.calibrating import simulated_galleries
from simcraft.calibration.colours import LEARNT, colour_report, learnt_colours, shares_in
from simcraft.profiles import read_profile
from simcraft_sim.colour_map import TEXTURES, Palette
from simcraft_sim.mission import elements as xml
from tests.games import MAZE

CELLS = np.random.default_rng(0).permutation(1024)
ATLAS = {
    name: ["".join(f"{round(cell // 11**place % 11 * 255 / 11):02x}" for place in range(3))]
    for name, cell in zip(LEARNT, CELLS.tolist(), strict=False)
}
"""Another game's colours, in which even those that are known differ."""


@pytest.fixture(autouse=True)
def in_a_folder_with_that_game(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("game.json").write_text(json.dumps({"colours": ATLAS}))


def test_calibrate_learns_every_colour_of_another_game(result):
    report = result("calibrate", "--malmo", "stand-in", "--stand-in-profile", "game.json")
    assert (report["colours"]["unseen"], report["differing"]) == ([], [])
    assert {name: list(colours) for name, colours in read_profile(Path("profile.json")).colours.items()} == ATLAS


def test_an_environment_takes_the_colours_of_its_profile():
    options, malmo = {"observation": "pixels"}, simcraft.Malmo("stand-in", stand_in_profile="game.json")
    with pytest.raises(simcraft.InputError, match="simcraft calibrate"):
        gym.make(MAZE, malmo=malmo, **options).reset(seed=0)
    played = gym.make(MAZE, malmo=malmo, profile="game.json", **options)
    assert np.array_equal(played.reset(seed=0)[0], gym.make(MAZE, **options).reset(seed=0)[0])


def test_transfer_takes_the_colours_of_a_profile(result, refusal):
    words = ["transfer", "fire-maze", "--agent", "random", "--episodes", 1, "-o", "observation=pixels"]
    words += ["--malmo", "stand-in", "--stand-in-profile", "game.json"]
    assert "--profile" in refusal(*words)
    assert result(*words, "--profile", "game.json")["game"]["episodes"] == 1


def test_finetune_takes_the_colours_of_a_profile_and_keeps_the_other_options(result, refusal):
    result("train", "find-the-goal", "-o", "observation=pixels", "--steps", 1, "--device", "cpu", "--out", "run")
    words = ["finetune", "run", "--steps", 1, "--episodes", 1, "--malmo", "stand-in", "--stand-in-profile", "game.json"]
    assert "--profile" in refusal(*words)
    result(*words, "--profile", "game.json", "--out", "tuned")
    before, after = (json.loads(Path(name, "run.json").read_text())["options"] for name in ("run", "tuned"))
    assert after["profile"]["colours"] == ATLAS
    assert after | {"profile": None} == before


def learnt_from(change):
    """From the simulator's own frames, with each colour map changed in place by its pixels' textures."""
    palette, galleries = Palette(xml.ColourMapProducer(0, 0), {}), []
    for ours in simulated_galleries().values():
        theirs = [{name: frame.copy() for name, frame in moment.items()} for moment in ours[-1:]]
        change(theirs[0], np.array(TEXTURES)[palette.textures_in(theirs[0]["ColourMap"])])
        galleries.append(shares_in(theirs, ours[-1:]))
    return learnt_colours(galleries)


def test_a_texture_may_have_several_colours_and_an_edge_may_be_off():
    def change(moment, textures):
        pixels = moment["ColourMap"]
        pixels[textures == "lava"] = 1, 1, 1
        pixels[::3][textures[::3] == "lava"] = 9, 9, 9
        pixels[:] = np.roll(pixels, 1, axis=1)

    usual = learnt_from(lambda *_: None)
    assert learnt_from(change) == usual | {"lava": ("010101", "090909")}


def test_a_shadow_and_a_dropped_block_do_not_take_over_a_colour():
    def change(moment, textures):
        pixels = moment["ColourMap"]
        pixels[textures == "Item"] = 162, 0, 93
        pixels[np.roll(textures == "Cow", 6, axis=0) & (textures != "Cow")] = 0x01, 0x39, 0x6E
        pixels[::4][textures[::4] == "Chicken"] = 0x01, 0x39, 0x6E

    usual = learnt_from(lambda *_: None)
    assert learnt_from(change) == {name: colours for name, colours in usual.items() if name != "Item"}


def test_what_is_not_there_is_not_given_the_colour_behind_it():
    def change(moment, textures):
        moment["ColourMap"][textures == "Arrow"], moment["Depth"].view("<f4")[textures == "Arrow"] = (200, 210, 240), 80

    assert colour_report(learnt_from(change))["unseen"] == ["Arrow"]


def test_frames_that_do_not_line_up_teach_nothing():
    def change(moment, _):
        moment["Depth"].view("<f4")[:] *= 0.9

    assert learnt_from(change) == {}
