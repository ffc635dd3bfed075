import pytest

from simcraft_sim.backend import command_text, read_command
from simcraft_sim.errors import MissionError
from simcraft_sim.mission import elements as xml
from tests.game import CONTINUOUS, INVENTORY, Game, block, carrying, mission

AXES = carrying((0, "diamond_axe"), (1, "diamond_axe"), (8, "golden_axe"))


def holding_axes(*draws, handler=xml.InventoryCommands()):  # noqa: B008 (it is frozen)
    return Game(mission(draws, CONTINUOUS, handler, INVENTORY, inventory=AXES))


def test_a_press_selects_with_no_release_and_the_highest_of_a_tick_wins():
    game = holding_axes()
    sent = ["hotbar.9 1", "hotbar.2 1", "hotbar.9 1", "hotbar.3 0", "hotbar.3 0.5", "hotbar.5 1\nhotbar.4 1"]
    assert [game.step(line)["held_slot"] for line in sent] == [8, 1, 8, 8, 8, 4]
    game.reset()
    assert game.senses["held_slot"] == 0


def test_a_deny_list_names_one_key():
    game = holding_axes(handler=xml.InventoryCommands(modifiers=xml.ModifierList(("hotbar.9",))))
    assert [game.step(line)["held_slot"] for line in ("hotbar.9 1", "hotbar.8 1")] == [0, 7]


@pytest.mark.parametrize(("key", "ticks"), [(1, 8), (2, 8), (9, 4 + 1 + 5)])
def test_only_another_item_starts_digging_anew(key, ticks):
    """A log takes 8 ticks with a diamond axe and 5 with a golden one, after the tick that takes aim."""
    game = holding_axes(block("log", 0, 5, 2))
    game.trace("y", 4, "attack 1")
    for _ in range(ticks - 4):
        assert game.cells("log")
        game.step(f"hotbar.{key} 1")
    assert not game.cells("log")


def test_a_key_is_written_as_malmo_reads_it_and_a_containers_slot_is_refused():
    value, verb, _ = read_command("hotbar.7 1")
    assert command_text(verb, value) == "hotbar.7 1"
    with pytest.raises(MissionError, match="'chest:2' is a container's"):
        read_command("swapInventoryItems 1 chest:2")
