"""The table of blocks. Expected values are the game's ids and metadata, and what Malmo's source does with them."""

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from simcraft_sim.blocks import BY_KIND, BY_NAME, attributes_of, metas_with, state_of, state_seen, state_with, words_of
from simcraft_sim.capacity import Capacity
from simcraft_sim.colour_map import STATES
from simcraft_sim.errors import MissionError
from simcraft_sim.mission import elements as xml
from simcraft_sim.mission.flat import flat_world
from simcraft_sim.mission.level import levels_of
from tests.game import block, cuboid, mission


@pytest.mark.parametrize(
    ("name", "words", "kind", "meta"),
    [
        ("wool", {"colour": "LIGHT_BLUE"}, 35, 3),
        ("stained_glass_pane", {"colour": "BLACK", "variant": "oak", "face": "UP"}, 160, 15),
        ("stone", {"variant": "smooth_diorite", "colour": "RED"}, 1, 4),
        ("log2", {"variant": "dark_oak"}, 162, 1),
        ("red_flower", {"variant": "allium"}, 38, 2),
        ("oak_stairs", {}, 53, 3),
        ("quartz_stairs", {"face": "WEST", "variant": "top"}, 156, 5),
        ("stone_slab", {"variant": "cobblestone"}, 44, 3),
        ("wooden_slab", {"variant": "top"}, 126, 8),
        ("iron_door", {"face": "SOUTH"}, 71, 1),
        ("iron_door", {"face": "SOUTH", "variant": "upper"}, 71, 8),
        ("lever", {"face": "UP_X"}, 69, 6),
        ("golden_rail", {"variant": "ascending_west"}, 27, 3),
        ("bed", {"face": "EAST", "variant": "head"}, 26, 11),
        ("dispenser", {"face": "DOWN"}, 23, 0),
        ("mob_spawner", {"variant": "Pig"}, 52, 0),
        ("black_shulker_box", {}, 234, 1),
    ],
)
def test_what_malmo_draws(name, words, kind, meta):
    state = kind + 256 * meta
    assert state_of(name, **words) == state
    attributes = dict(attributes_of(state))
    assert state_of(attributes.pop("type"), **attributes) == state


@pytest.mark.parametrize(
    ("name", "meta", "words"),
    [
        ("carpet", 8, {"colour": "SILVER"}),
        ("log", 6, {"variant": "birch", "prop_axis": "x"}),
        ("dirt", 2, {"prop_snowy": False, "prop_variant": "podzol"}),
        ("wooden_slab", 9, {"variant": "top", "prop_variant": "spruce"}),  # the half comes first, by its name
        ("lever", 12, {"prop_facing": "north", "prop_powered": True}),
        ("snow_layer", 3, {"prop_layers": 4}),
        ("ladder", 0, {"prop_facing": "north"}),  # no ladder faces down
        ("planks", 15, {"variant": "oak"}),
    ],
)
def test_the_words_of_a_number(name, meta, words):
    assert words_of(state_with(name, meta)) == words


def test_a_states_words_tell_it_from_every_other():
    assert [state for state in STATES if state_seen(BY_KIND[state & 255].name, words_of(state)) != state] == []


def test_handlers_match_only_a_property_that_is_named_variant_or_color():
    assert metas_with("log", "variant", ["spruce"]) == 0x2222  # on any axis
    assert metas_with("wool", "colour", ["WHITE", "BLACK"]) == 0x8001
    assert metas_with("stone_slab", "variant", ["top"]) == 0
    assert metas_with("red_flower", "variant", ["poppy"]) is metas_with("stone", "colour", ["RED"]) is None


_BLOCKS = st.sampled_from(sorted(BY_NAME))
_PIECES = st.sampled_from([*"0123456789;,*x:-_ (=\n\0é٣²", "minecraft:", "9" * 30, "3;", "stone", "village"])


@settings(max_examples=300)
@given(st.lists(_PIECES | _BLOCKS, max_size=20).map("".join) | st.text(max_size=30))
def test_any_generator_string_is_read_or_refused(text):
    try:
        layers = flat_world(text).layers
    except MissionError:
        return
    assert len(layers) == 256
    assert set(layers) <= set(STATES)


@given(st.lists(st.tuples(st.integers(1, 90), _BLOCKS, st.booleans()), min_size=1, max_size=6))
def test_any_block_can_be_a_layer_by_name_or_by_id(layers):
    assume(all(name != "fire" for _, name, _ in layers))
    written = [f"{count}*{BY_NAME[name].kind if by_id else f'minecraft:{name}'}" for count, name, by_id in layers]
    names = [name for count, name, _ in layers for _ in range(count)] + ["air"] * 256
    assert [BY_KIND[state & 255].name for state in flat_world(f"3;{','.join(written)};1;").layers] == names[:256]


@pytest.mark.parametrize(
    ("draw", "set_up", "entities", "full"),
    [
        (block("crafting_table", 0, 4, 0), [], False, False),
        (block("fence", 0, 4, 0), [], True, False),
        (xml.DrawEntity(0, 4, 0, "Pig"), ["/kill @e[type=pig]"], True, False),
        (block("sand", 0, 4, 0), [], True, True),
        (block("oak_stairs", 0, 4, 0), [], True, True),
        (xml.DrawEntity(0, 4, 0, "Zombie"), [], True, True),
        (block("stone", 0, 4, 0), ["/summon sheep 0 4 0"], True, True),
        (block("stone", 0, 4, 0), ["/give @p apple"], True, True),
    ],
)
def test_levels_get_the_leanest_worlds_that_have_their_rules(draw, set_up, entities, full):
    levels = levels_of([mission(), mission([draw], set_up=set_up)], set_up=True)
    capacity = Capacity.for_levels(levels, Capacity(entities=0, full=False))
    assert (capacity.entities > 0, capacity.full) == (entities, full)


def test_levels_get_room_for_what_can_decay_fall_or_break():
    draws = [cuboid("leaves", 0, 9, 0, 19, 18, 19), cuboid("sand", 0, 30, 0, 9, 39, 9)]
    capacity = Capacity.for_levels(levels_of([mission([*draws, cuboid("torch", 0, 4, 0, 19, 4, 19)])]), Capacity())
    assert capacity.updates > 4000 + 1000
    assert capacity.entities > 400
