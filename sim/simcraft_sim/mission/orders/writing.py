"""An order as the game takes it."""

from typing import Any

import numpy as np

from simcraft_sim.entity_kinds import ENTITY_KINDS, FIREBALL, HABITS, HOSTILE
from simcraft_sim.errors import InputError
from simcraft_sim.mission.orders.record import KILL, NO_LOOT, RESIST, SUMMON, TALK
from simcraft_sim.mission.orders.selectors import selected
from simcraft_sim.mission.orders.summons import EMPTY_LOOT

CLEAR_EFFECTS = "/effect @p clear"
_STAYS = "PersistenceRequired:1b"  # or the game despawns a monster that is far off


def order_text(order: Any) -> str:
    """What it was read from, or for one that a rule made, a line of chat that is read as it."""
    what, kind = int(order["what"]), int(order["kind"])
    if order["text"] or what == TALK:
        return str(order["text"].decode(errors="ignore"))
    if what == RESIST:
        return f"/effect @p resistance {order['seconds']} {order['amplifier']} true"
    if what == KILL:
        return f"/kill {_selector(kind)}"
    if what == NO_LOOT:
        return f'/entitydata {_selector(kind)} {{DeathLootTable:"{EMPTY_LOOT[0]}"}}'
    if what != SUMMON:
        raise InputError("a generator's order cannot be written as chat; use SUMMON, KILL, RESIST or NO_LOOT")
    place = ("~" * (int(order["relative"]) >> bit & 1) + _decimal(order[axis]) for bit, axis in enumerate("xyz"))
    tags = [
        *[_STAYS] * bool(HABITS[kind] & HOSTILE),
        *["NoGravity:1b"] * bool(order["floats"]),
        *["NoAI:1b"] * bool(order["mindless"]),
        *_listed("Rotation", order, "yaw", "pitch", unit="f"),
        *_listed("direction" if kind == FIREBALL else "Motion", order, "vx", "vy", "vz"),
        *_listed("power", order, "thrust_x", "thrust_y", "thrust_z"),
        *[f"Passengers:[{{id:ghast,{_STAYS},Rotation:[{_decimal(order['rider_yaw'])}f,0.0f]}}]"]
        * bool(order["ridden"]),
    ]
    return f"/summon {ENTITY_KINDS[kind].id} {' '.join(place)} {{{','.join(tags)}}}".removesuffix(" {}")


def _decimal(number: Any) -> str:
    return np.format_float_positional(number, trim="0")


def _listed(tag: str, order: Any, *names: str, unit: str = "") -> list[str]:
    needed = tag == "direction" or any(order[name] for name in names)
    return [f"{tag}:[{','.join(_decimal(order[name]) + unit for name in names)}]"] * needed


def _selector(kinds: int) -> str:
    by_type = (f"@e[type={mark}{entity.id}]" for entity in ENTITY_KINDS.values() for mark in ("!", ""))
    for selector in ("@p", "@e", *by_type):
        if selected(selector)["kind"] == kinds:
            return selector
    raise InputError("a generator's order must select everyone, one kind, or all but one kind")
