"""Whom a slash command is for: a name, or a selector such as `@e[type=!Player,r=5]`."""

import re

from simcraft_sim.entity_kinds import ENTITY_KINDS, ENTITY_NAMED, MOBS, PLAYER
from simcraft_sim.errors import MissionError
from simcraft_sim.mission.orders.record import BORDER, BOXED, COUNTED, EVERYONE, NAMED, NOT_NAMED, RANGED, name_key
from simcraft_sim.mission.orders.words import LARGEST, Fields, RejectedError, one_of, plain, whole

_OTHERS = (
    "xp_orb area_effect_cloud egg leash_knot painting snowball small_fireball ender_pearl eye_of_ender_signal potion "
    "xp_bottle item_frame wither_skull tnt falling_block fireworks_rocket spectral_arrow shulker_bullet "
    "dragon_fireball armor_stand evocation_fangs boat chest_minecart furnace_minecart tnt_minecart hopper_minecart "
    "spawner_minecart commandblock_minecart llama_spit ender_crystal lightning_bolt"
)
_KINDS = dict.fromkeys(_OTHERS.split()) | {entity.id: kind for kind, entity in ENTITY_KINDS.items()}
_UNSIMULATED = re.compile(r"l|lm|r[xy]m?|m|team|tag|score_.+")


def entity_kind(name: str) -> int | None:
    """None for one that the game has, and no world here holds."""
    return one_of(_KINDS, plain(name), "entity")


def selected(word: str = "@p") -> Fields:
    if not word.startswith("@"):
        return {"kind": 1 << PLAYER, "who": {"name": name_key(word), "given": NAMED}}
    if not (found := re.fullmatch(r"@([pare])(?:\[((?:\w+=[^,]*,?)*)])?", word)):
        raise RejectedError(f"{word!r} is no selector")
    arguments = dict(pair.split("=", 1) for pair in (found[2] or "").split(",") if pair)
    kinds, sort = EVERYONE if found[1] == "e" else 1 << PLAYER, arguments.pop("type", None)
    if sort is not None and found[1] == "r" and plain(sort) != "player":
        raise MissionError("@r chooses only among players; use @e with c=1")
    if sort is not None and found[1] == "e":
        kind = entity_kind(sort.removeprefix("!"))
        kinds &= _unless(sort, 0 if kind is None else 1 << kind)
    who: Fields = {"given": 0}
    if (name := arguments.pop("name", None)) is not None:
        if name.removeprefix("!").startswith("item."):
            raise MissionError("items cannot be selected by name; use type=item")
        mob = ENTITY_NAMED.get(name.removeprefix("!"))  # a mob is called by its kind
        kinds &= _unless(name, 1 << mob if mob in MOBS else 0) | 1 << PLAYER
        who = {"name": name_key(name.removeprefix("!")), "given": NOT_NAMED if name.startswith("!") else NAMED}
    return {"kind": kinds, "who": _narrowed(who, arguments)}


def the_player(word: str = "@p") -> Fields:
    """For a command that takes only players."""
    fields = selected(word)
    return fields | {"kind": fields["kind"] & 1 << PLAYER}


def _unless(word: str, kinds: int) -> int:
    return ~kinds if word.startswith("!") else kinds


def _narrowed(who: Fields, arguments: dict[str, str]) -> Fields:
    bits = {"x": 1, "y": 2, "z": 4, "dx": BOXED, "dy": BOXED, "dz": BOXED, "r": RANGED, "rm": RANGED, "c": COUNTED}
    numbers = {}
    for key, word in arguments.items():
        if _UNSIMULATED.fullmatch(key):
            raise MissionError(f"leave out {key}; select by type, name, {', '.join(bits)}")
        who["given"] |= one_of(bits, key, "selector argument")
        numbers[key] = whole(word, -BORDER, BORDER)
    if who["given"] & RANGED:
        furthest = numbers.pop("r", -1)
        who |= {"nearest": numbers.pop("rm", 0), "furthest": LARGEST if furthest < 0 else max(furthest, 1e-4)}
    return who | {"count": numbers.pop("c", 0)} | numbers
