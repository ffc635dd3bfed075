"""`/give`, `/clear` and `/replaceitem`."""

import re
from collections.abc import Sequence

from simcraft_sim.blocks import BY_NAME
from simcraft_sim.errors import MissionError
from simcraft_sim.item_kinds import DURABILITY, ITEM_KINDS, ITEM_META_SHIFT, MAIN_SLOTS, OFF_HAND, item_of
from simcraft_sim.mission.orders.record import CLEAR, GIVE, HELD, REPLACE_ITEM
from simcraft_sim.mission.orders.selectors import selected, the_player
from simcraft_sim.mission.orders.tags import read_tags, refuse_others
from simcraft_sim.mission.orders.words import LARGEST, Fields, RejectedError, approximated, one_of, padded, plain, whole

_SLOTS = {
    **{f"slot.container.{slot}": slot for slot in range(MAIN_SLOTS)},
    **{f"slot.hotbar.{slot}": slot for slot in range(9)},
    **{f"slot.inventory.{slot - 9}": slot for slot in range(9, MAIN_SLOTS)},
    **{f"slot.armor.{part}": slot for slot, part in enumerate(("feet", "legs", "chest", "head"), MAIN_SLOTS)},
    **{"slot.weapon": HELD, "slot.weapon.mainhand": HELD, "slot.weapon.offhand": OFF_HAND},
}


def give(who: str, name: str, *rest: str) -> Fields:
    return {"what": GIVE, **the_player(who), **_stack(name, rest)}


def clear(*words: str) -> Fields:
    who, name, data, most = padded(words, "@p", "air", "-1", "-1")
    refuse_others(read_tags(words[4:]))
    meta, count = whole(data, -1), whole(most, -1)
    fields = {"item": item_with(name, max(meta, 0)), "exact": meta >= 0, "amount": LARGEST if count < 0 else count}
    return {"what": CLEAR, **the_player(who), **fields}


def replace_item(sort: str, who: str, slot: str, name: str, *rest: str) -> Fields:
    if sort == "block" or re.match(r"slot\.(enderchest|villager|horse)\.", slot):
        raise MissionError("only the player's own slots can be filled")
    if sort != "entity":
        raise RejectedError("its first word must be entity or block")
    if selected(who) != the_player(who):
        raise MissionError("only the player's own slots can be filled; select it with @p")
    return {"what": REPLACE_ITEM, **the_player(who), "slot": one_of(_SLOTS, slot, "slot"), **_stack(name, rest)}


def _stack(name: str, words: Sequence[str]) -> Fields:
    count, data = padded(words, "1", "0")
    fields = {"amount": whole(count, 1, 64), "item": item_with(name, whole(data, -LARGEST))}
    tags, block = read_tags(words[2:]), BY_NAME.get(plain(name))
    if block and block.approximated:
        approximated(f"{block.name}: {block.approximated}")
    if "Unbreakable" in tags:
        approximated("an unbreakable item wears out like any other")
    refuse_others(tags, ("Unbreakable", "display", "HideFlags", "RepairCost"))
    return fields


def item_with(name: str, data: int) -> int:
    kind = one_of(ITEM_KINDS, plain(name), "item")
    if item_of(plain(name)) != kind:
        raise RejectedError(f"the block {name!r} is no item")
    if DURABILITY[kind] and data > 0:
        approximated("a command's data value does not wear a tool or armour")
    elif data > 15:
        raise MissionError("an item's data value must be from 0 to 15")
    return kind | (0 if DURABILITY[kind] else max(data, 0) * (kind > 0)) << ITEM_META_SHIFT
