"""The colour map's colours, against those seen in the game and worked from Malmo's source."""

import numpy as np
import pytest

from simcraft_sim.blocks import state_of
from simcraft_sim.camera.looks import entity_look, surface_of
from simcraft_sim.camera.spots import BOTTOM, EAST_OR_WEST, SKY, TOP
from simcraft_sim.colour_map import SEEN_IN_THE_GAME, STATES, TEXTURES, Palette, textures_of
from simcraft_sim.entity_kinds import CHICKEN, COW, ITEM, PIG
from simcraft_sim.mission import elements as xml

MAP = xml.ColourMapProducer(4, 2)
USUAL = Palette(MAP, {})


def painted(surface, palette=USUAL):
    return tuple(palette.paint(np.array(surface, np.int32)).tolist())


def read(colour, palette=USUAL):
    return TEXTURES[palette.textures_in(np.array(colour, np.uint8))]


def test_what_was_seen_in_the_game():
    assert painted(surface_of(state_of("log"), EAST_OR_WEST)) == (162, 0, 93)
    assert painted(surface_of(state_of("grass"), TOP)) == (139, 46, 70)
    assert painted(surface_of(state_of("brick_block"), BOTTOM)) == (139, 70, 0)
    assert (painted(SKY), painted(entity_look(ITEM))) == ((251, 206, 177), (0, 255, 68))
    assert {read(colour) for colour in [(191, 206, 238), (255, 255, 0), (255, 255, 255), (251, 205, 175)]} == {"sky"}


def test_a_stand_in_without_a_profile_is_read_with_the_colours_of_a_game():
    learnt = Palette(MAP, {read(painted(surface_of(state_of("lava"), TOP))): ["172e45"]})
    assert read(painted(surface_of(state_of("lava"), TOP)), learnt) == read((0x17, 0x2E, 0x45), learnt) != TEXTURES[0]


def test_a_mob_has_javas_hash_of_its_name():
    assert painted(entity_look(PIG)) == (0x01, 0x39, 0x6E)  # 80 * 31 * 31 + 105 * 31 + 103
    assert painted(entity_look(CHICKEN)) == (0xAF, 0xC5, 0x25)  # from Java itself, where the hash is negative
    assert read((0x22, 0xEF, 0x33)) == "Item"


def test_a_colour_spec_colours_its_mobs_and_blackens_the_rest():
    palette = Palette(xml.ColourMapProducer(4, 2, (xml.ColourSpec("Pig Zombie", "0a141e"),), "010283"), {})
    assert [painted(entity_look(kind), palette) for kind in (PIG, COW)] == [(10, 20, 30), (0, 0, 0)]
    assert [read(colour, palette) for colour in [(10, 20, 30), (1, 2, 131)]] == ["Pig", "sky"]
    assert "Cow" in USUAL.known - palette.known


def test_faces_differ_where_their_textures_do():
    counts = {name: len(textures_of(state_of(name))) for name in ("stone", "log", "grass", "sandstone")}
    assert counts == {"stone": 1, "log": 2, "grass": 3, "sandstone": 3}
    assert textures_of(state_of("carpet", colour="RED")) == textures_of(state_of("wool", colour="RED")) == {"wool RED"}


def test_no_placeholder_can_be_taken_for_a_colour_of_the_atlas():
    cells = np.arange(1024)
    atlas = (np.stack([cells % 11, cells // 11 % 11, cells // 121], -1) * 255 / 11).round().astype(np.uint8)
    told = {TEXTURES[place] for place in USUAL.textures_in(atlas)}
    assert {"log side", "grass top", "brick_block"} <= told <= {"unknown", "sky", *SEEN_IN_THE_GAME}
    blocks = USUAL.paint(np.array([surface_of(state, face) for state in STATES for face in range(4)], np.int32))
    assert {TEXTURES[place] for place in USUAL.textures_in(blocks)} == set().union(*map(textures_of, STATES))


@pytest.mark.parametrize(("error", "texture"), [(3, "grass top"), (-3, "grass top"), (4, "unknown"), (-4, "unknown")])
def test_reading_tolerates_three_in_each_channel(error, texture):
    assert read(np.add((139, 46, 70), (error, -3, 3))) == texture


def test_learnt_colours_go_first_and_the_nearest_wins():
    palette = Palette(MAP, {"lava": ("a2005d", "101010"), "dirt": ("101014",)})
    assert painted(surface_of(state_of("flowing_lava"), TOP), palette) == (162, 0, 93)
    colours = (162, 0, 93), (16, 16, 17), (16, 16, 19)
    assert [read(colour, palette) for colour in colours] == ["lava", "lava", "dirt"]
