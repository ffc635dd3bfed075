"""Nearby entities, the line of sight and the inventory, to senses from Malmo's JSON and back."""

import functools
import zlib
from collections.abc import Mapping, Sequence
from typing import Any

from simcraft_bridge.members import members, quoted
from simcraft_sim.backend import SEES_BLOCK, SEES_ENTITY, SEES_NOTHING
from simcraft_sim.blocks import BY_KIND, BY_NAME, KIND, UNKNOWN, state_seen, words_of
from simcraft_sim.entity_kinds import ENTITY_KINDS, ENTITY_NAMED, ITEM, MOBS, PLAYER, UNKNOWN_ENTITY
from simcraft_sim.item_kinds import (
    HOTBAR_SLOTS,
    ITEM_KIND,
    ITEM_KINDS,
    ITEM_META_SHIFT,
    ITEM_NAMES,
    SLOTS,
    WORDS,
    item_words,
)
from simcraft_sim.mission import elements as xml

SIGHT, INVENTORY = "LineOfSight", "inventory"
HELD_SLOT = "currentItemIndex"
LARGEST, LARGEST_STACK = 1e18, 127
_MOTION = ("x", "y", "z", "motionX", "motionY", "motionZ", "yaw", "pitch")
_ENTITY_TEXT = "{" + "".join(f'"{key}":%r,' for key in _MOTION) + '%s"id":"00000000-0000-4000-8000-%012x"}'
_SIGHT_TEXT = f'"{SIGHT}":{{"x":%r,"y":%r,"z":%r,%s"inRange":%s,"distance":%r}},'
_LIVING = {PLAYER, *MOBS}

Json = Mapping[str, Any]


class Sightings:
    """Reading raises `KeyError`, `TypeError` or `ValueError` for what does not fit."""

    def __init__(self, mission: xml.Mission) -> None:
        handlers = {type(handler): handler for handler in mission.handlers}
        ranges: Sequence[xml.Range] = getattr(handlers.get(xml.ObservationFromNearbyEntities), "ranges", ())
        self._agent, self._ranges = mission.name, [each.name for each in ranges]
        self._ray, whole = xml.ObservationFromRay in handlers, handlers.get(xml.ObservationFromFullInventory)
        self._listed = isinstance(whole, xml.ObservationFromFullInventory) and not whole.flat
        self._prefixes = {"Hotbar_": HOTBAR_SLOTS} if xml.ObservationFromHotBar in handlers else {}
        self._prefixes |= {"InventorySlot_": SLOTS} if whole and not self._listed else {}
        self.needed_keys = {HELD_SLOT} if whole else set()
        self.any = bool(ranges or self._ray or whole or self._prefixes)
        self._keys, self._always = list(map(quoted, self._ranges)), [each.update_frequency <= 1 for each in ranges]
        names = {kind: entity.name for kind, entity in ENTITY_KINDS.items()} | {PLAYER: mission.name}
        self._names = {kind: f'"name":{quoted(name)},' for kind, name in names.items()} if ranges else {}
        self._last_stacks, self._stacks_text = (b"", 0), ""

    def read(self, observation: Json, senses: Any) -> None:
        if self._ranges:
            rows = [
                self._seen(entity, number)
                for number, name in enumerate(self._ranges)
                for entity in observation.get(name, ())
            ]
            if len(rows) > len(senses["entities"]):
                raise ValueError(f"it lists {len(rows)} entities, over the limit of {len(senses['entities'])}")
            senses["entities"][: len(rows)], senses["entity_count"] = rows, len(rows)
        if self._ray:
            senses["sight"][0] = _sight(observation[SIGHT]) if SIGHT in observation else 0
        if self.needed_keys and HELD_SLOT in observation:
            senses["held_slot"] = range(HOTBAR_SLOTS).index(observation[HELD_SLOT])
        if self._listed and INVENTORY in observation:
            senses["inventory"] = 0
            for stack in observation[INVENTORY]:
                if stack["inventory"] == INVENTORY:  # and not a container in view
                    senses["inventory"][range(SLOTS).index(stack["index"])] = (
                        _item(stack["type"], stack),
                        _count(stack["quantity"]),
                    )
        for prefix, slots in {} if self._listed else self._prefixes.items():
            for slot in range(slots if f"{prefix}0_item" in observation else 0):
                about = {key: observation.get(f"{prefix}{slot}_{key}") for key in ("item", "size", "colour", "variant")}
                senses["inventory"][slot] = _item(about["item"], about), _count(about["size"])

    def _seen(self, entity: Json, number: int) -> tuple[Any, ...]:
        name = entity["name"]
        stack = (
            (_item(name, {"variant": entity.get("variation"), **entity}), _count(entity["quantity"]))
            if "quantity" in entity
            else (0, 0)
        )
        kind = ITEM if "quantity" in entity else PLAYER if name == self._agent else _kind(name)
        identity = zlib.crc32(str(entity["id"]).encode()) >> 1
        numbers = _numbers(*(entity[key] for key in _MOTION), entity.get("life", 0))
        return *numbers, identity, stack, kind, number

    def write(self, senses: Any) -> str:
        text = self._write_entities(senses) if self._ranges else ""
        if self._ray:
            text += _sight_text(*senses["sight"].item(0))
        if self._prefixes or self._listed:
            stacks = senses["inventory"].tobytes(), int(senses["held_slot"])
            if stacks != self._last_stacks:
                self._last_stacks = stacks
                self._stacks_text = members(self._inventory_json(senses["inventory"].tolist(), stacks[1]))
            text += self._stacks_text
        return text

    def _write_entities(self, senses: Any) -> str:
        """A range that is due lists at least the player, unless it has no size."""
        lists: list[list[str]] = [[] for _ in self._ranges]
        seen = senses["entities"][: senses["entity_count"]].tolist()
        for *motion, life, identity, (item, count), kind, number in seen:
            if kind == ITEM:
                about = f'"quantity":{count},{_item_text(item, "name", "variation")}'
            else:
                about = (f'"life":{life!r},' if kind in _LIVING else "") + self._names[kind]
            lists[number].append(_ENTITY_TEXT % (*motion, about, identity))
        rows = zip(self._keys, self._always, lists, strict=True)
        return "".join([f"{key}:[{','.join(listed)}]," for key, always, listed in rows if listed or always])

    def _inventory_json(self, stacks: list[tuple[int, int]], held_slot: int) -> dict[str, Any]:
        observation: dict[str, Any] = {}
        for prefix, slots in self._prefixes.items():
            for slot, (item, count) in enumerate(stacks[:slots]):
                name, about = _named_item(item)
                observation |= {
                    f"{prefix}{slot}_{key}": value for key, value in {"size": count, **about, "item": name}.items()
                }
        if self._listed:
            filled = [(slot, *_named_item(item), count) for slot, (item, count) in enumerate(stacks) if count]
            observation[INVENTORY] = [
                {**about, "type": name, "index": slot, "quantity": count, "inventory": INVENTORY}
                for slot, name, about, count in filled
            ]
        if self.needed_keys:
            observation |= {"inventoriesAvailable": [{"name": INVENTORY, "size": SLOTS}], HELD_SLOT: held_slot}
        return observation


def _numbers(*values: Any) -> tuple[Any, ...]:
    """NumPy would take `null` or a numeral in quotes, and a policy would then be given NaN."""
    if not all(abs(value) < LARGEST for value in values):
        raise ValueError(f"these are not all finite numbers: {values!r:.80}")
    return values


def _count(value: Any) -> int:
    if type(value) is not int or not 0 <= value <= LARGEST_STACK:
        raise ValueError(f"{value!r:.80} is not the size of a stack")
    return value


def _kind(name: str) -> int:
    kind = ENTITY_NAMED.get(name, UNKNOWN_ENTITY)
    return kind if kind > ITEM else UNKNOWN_ENTITY


def _item(name: Any, about: Json) -> int:
    kind, (attribute, words) = ITEM_KINDS.get(name, UNKNOWN), WORDS.get(name, ("", ()))
    return kind | (words.index(about[attribute]) if about.get(attribute) in words else 0) << ITEM_META_SHIFT


def _named_item(item: int) -> tuple[str, dict[str, str]]:
    return ITEM_NAMES[item & ITEM_KIND], item_words(item)


def _sight(sight: Json) -> tuple[Any, ...]:
    name, stack, state, kind = sight["type"], (0, 0), 0, 0
    if sight["hitType"] == "block":
        state = state_seen(name, sight) if name in BY_NAME else UNKNOWN
    elif sight["hitType"] == "item":
        stack, kind = (_item(name, sight), _count(sight["stackSize"])), ITEM
    else:
        kind = _kind(name)
    numbers = _numbers(*(sight[key] for key in ("x", "y", "z", "distance")), sight.get("yaw", 0), sight.get("pitch", 0))
    return *numbers, stack, state, kind, SEES_ENTITY if kind else SEES_BLOCK, sight["inRange"] is True


def _sight_text(*fields: Any) -> str:
    x, y, z, distance, yaw, pitch, (item, count), state, kind, sees, in_range = fields
    if sees == SEES_NOTHING:
        return ""
    if sees == SEES_BLOCK:
        about = _block_text(state)
    elif kind == ITEM:
        about = f'"hitType":"item",{_item_text(item, "type", "variant")}"stackSize":{count},'
    else:
        about = f'"hitType":"entity","type":"{ENTITY_KINDS[kind].name}",'
    if sees == SEES_ENTITY:
        about += f'"yaw":{yaw!r},"pitch":{pitch!r},'
    return _SIGHT_TEXT % (x, y, z, about, "true" if in_range else "false", distance)


@functools.cache
def _block_text(state: int) -> str:
    return members({"hitType": "block", "type": BY_KIND[state & KIND].name, **words_of(state)})


@functools.cache
def _item_text(item: int, name_key: str, variant_key: str) -> str:
    name, words = _named_item(item)
    return members({key.replace("variant", variant_key): word for key, word in words.items()} | {name_key: name})
