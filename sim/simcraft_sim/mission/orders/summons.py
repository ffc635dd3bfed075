"""`/summon` and `/entitydata`."""

import math
from collections.abc import Sequence
from typing import Any

from simcraft_sim.entity_kinds import ENTITY_KINDS, FIREBALL, GHAST, ITEM, MINECART, PLAYER
from simcraft_sim.errors import MissionError
from simcraft_sim.mission.orders.record import FASTEST, NO_LOOT, SUMMON
from simcraft_sim.mission.orders.selectors import entity_kind, selected
from simcraft_sim.mission.orders.stacks import item_with
from simcraft_sim.mission.orders.tags import number_in, read_tags, refuse_others
from simcraft_sim.mission.orders.words import Fields, RejectedError, approximated, offsets

EMPTY_LOOT = ("minecraft:empty", "empty")
_FLAGS = {"NoGravity": "floats", "NoAI": "mindless", "Invulnerable": "invulnerable", "Sheared": "sheared"}
_HARMLESS = (
    *("PersistenceRequired", "Silent", "Glowing", "CustomNameVisible", "LeftHanded", "Profession", "Career"),
    *("HandDropChances", "ArmorDropChances"),
)
_OFF = ("IsBaby", "Age", "CanPickUpLoot", "CanBreakDoors", "Saddle", "Size")  # simulated only when they are 0


def summon(name: str, *rest: str) -> Fields:
    """The game reads a place only if it is whole, and tags only after one."""
    if (kind := entity_kind(name)) == PLAYER:
        raise RejectedError("a player cannot be summoned")
    if kind is None:
        raise MissionError(f"there is no {name} here; summon a mob, minecart, arrow, fireball or item")
    place, tags = offsets(rest[:3] if len(rest) >= 3 else "~~~", "xyz", "x z"), read_tags(rest[3:])
    fields = {"what": SUMMON, "kind": kind, **place, **_body(kind, tags), **_rider(kind, tags)}
    if kind == ITEM:
        fields |= _stack(tags.pop("Item", None))
    refuse_others(tags, [*_HARMLESS, *(tag for tag in _OFF if not tags.get(tag))])
    if lacks := ENTITY_KINDS[kind].approximated:
        approximated(f"{ENTITY_KINDS[kind].name}: {lacks}")
    return fields


def entity_data(who: str, first: str, *rest: str) -> Fields:
    tags, fields = read_tags([first, *rest]), selected(who)
    if tags.keys() != {"DeathLootTable"} or tags["DeathLootTable"] not in EMPTY_LOOT:
        raise MissionError(f'the only tag that it can set is DeathLootTable:"{EMPTY_LOOT[0]}"')
    return {"what": NO_LOOT, **fields}


def _body(kind: int, tags: dict[str, Any]) -> Fields:
    if kind == FIREBALL and "direction" not in tags:
        raise RejectedError("a fireball vanishes unless it has a direction")
    fields: Fields = {field: bool(number_in(tags, tag)) for tag, field in _FLAGS.items()}
    fields |= _numbers(tags, "Rotation", ("yaw", "pitch"), 360)
    fields |= _numbers(tags, "direction" if kind == FIREBALL else "Motion", ("vx", "vy", "vz"), FASTEST)
    if kind == FIREBALL:
        fields |= _numbers(tags, "power", ("thrust_x", "thrust_y", "thrust_z"), FASTEST)
    if "Color" in tags:
        fields["colour"] = int(number_in(tags, "Color")) % 16 + 1
    if tags.get("DeathLootTable") in EMPTY_LOOT:
        fields["lootless"] = bool(tags.pop("DeathLootTable"))
    if isinstance(tags.get("Health"), float) and tags["Health"] > 0:
        fields["health"] = min(number_in(tags, "Health"), ENTITY_KINDS[kind].health)
    return fields


def _rider(kind: int, tags: dict[str, Any]) -> Fields:
    """The rider's other tags join its mount's."""
    match tags.get("Passengers"):
        case [{"id": str(rider)} as own] if kind == MINECART and entity_kind(rider) == GHAST:
            yaw = _numbers(own, "Rotation", ("yaw", "pitch"), 360)["yaw"]
            del tags["Passengers"], own["id"]
            tags |= own
            return {"ridden": True, "rider_yaw": yaw}
    return {}


def _stack(tags: Any) -> Fields:
    if not (isinstance(tags, dict) and isinstance(name := tags.pop("id", None), str)):
        raise RejectedError("an item vanishes unless it has the tag Item, with an id and a Count")
    item, count = item_with(name, int(number_in(tags, "Damage"))), int(number_in(tags, "Count"))
    if not (item and 1 <= count <= 127):
        raise RejectedError("an item vanishes unless its Count is from 1 to 127")
    refuse_others(tags)
    return {"item": item, "amount": count}


def _numbers(tags: dict[str, Any], tag: str, names: Sequence[str], largest: float) -> Fields:
    values = tags.pop(tag, [0.0] * len(names))
    numbers = isinstance(values, list) and all(type(each) is float and math.fabs(each) <= largest for each in values)
    if not numbers or len(values) != len(names):
        raise MissionError(f"{tag} must be {len(names)} numbers from -{largest} to {largest}")
    return dict(zip(names, values, strict=True))
