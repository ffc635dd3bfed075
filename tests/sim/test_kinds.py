from simcraft_sim.camera.looks import entity_look
from simcraft_sim.entity_kinds import ENTITY_KINDS, ENTITY_NAMED, ZOMBIE
from simcraft_sim.item_kinds import ITEM_KINDS, item_attributes, item_of, item_words


def test_items_have_the_games_ids():
    ids = {"bowl": 281, "golden_hoe": 294, "golden_boots": 317, "shears": 359, "spawn_egg": 383, "lead": 420}
    ids |= {"dark_oak_door": 431, "shield": 442, "shulker_shell": 450, "wooden_door": 324}
    assert {name: ITEM_KINDS[name] for name in ids} == ids


def test_dyes_count_their_colours_backwards():
    assert [item_of("dye", colour=colour) >> 12 for colour in ("BLACK", "BLUE", "WHITE", None)] == [0, 4, 15, 0]
    assert item_words(item_of("wool") | 4 << 12) == {"colour": "YELLOW"}
    assert item_attributes(item_of("dye", colour="RED")) == {"type": "dye", "colour": "RED"}


def test_words_that_an_item_lacks_are_ignored():
    assert item_of("spawn_egg", variant="Pig") == 383
    assert item_of("log", variant="acacia") == 17
    assert item_words(item_of("fish") | 1 << 12) == {}
    assert item_of("lava") == 0


def test_kinds_fit_a_mask_and_the_cameras_looks():
    assert len(ENTITY_KINDS) < 64
    assert max(map(entity_look, ENTITY_KINDS)) < 254
    assert entity_look(ENTITY_NAMED["Husk"]) == entity_look(ZOMBIE) != entity_look(ENTITY_NAMED["Skeleton"])
