"""The slash commands that set a world up, as records: read from chat, and written back as the game takes them."""

import json
import math
import re
from collections.abc import Sequence
from typing import Annotated, Any

import numpy as np

from simcraft_sim.compiled.kernels import rule
from simcraft_sim.compiled.records import F32, F64, I32, I64, U8, U16, Bool, Record
from simcraft_sim.entity_kinds import ARROW, ENTITY_KINDS, FIREBALL, GHAST, MINECART, MOBS, PLAYER
from simcraft_sim.errors import MissionError

TALK, SUMMON, KILL, RESIST, NO_LOOT = range(5)
EVERYONE = (1 << len(ENTITY_KINDS)) - 1
BORDER = 30_000_000  # Minecraft's world ends here
FASTEST = 10  # the game ignores a greater speed along an axis
LONGEST_CHAT = 256
LONGEST_EFFECT = 1_000_000

_KINDS = {entity.id: kind for kind, entity in ENTITY_KINDS.items()}
_SUMMONED = (*MOBS, MINECART, ARROW, FIREBALL)
_EMPTY_LOOT = ("minecraft:empty", "empty")
_STAYS = "PersistenceRequired:1b"  # or the game despawns a ghast that has flown far off
_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*"|[{}\[\],]|(?<=[{,])\s*\w+\s*:|[^{}\[\],"]+')
_NUMBER = re.compile(r"([-+]?(?:\d+\.?\d*|\.\d+))[bslfd]?", re.IGNORECASE | re.ASCII)


class Order(Record):
    """The arguments of a command that takes more than a number."""

    x: F64
    y: F64
    z: F64
    vx: F64
    vy: F64
    vz: F64
    thrust_x: F64
    thrust_y: F64
    thrust_z: F64
    yaw: F32
    pitch: F32
    rider_yaw: F32
    seconds: I32
    amplifier: U8
    """Of Resistance, which 0 seconds take away."""
    what: U8
    kind: I64
    """What is summoned, or a bit for each kind that is selected."""
    relative: U8
    """A bit for each axis that counts from the player."""
    floats: Bool
    ridden: Bool
    """Whether a ghast rides what is summoned."""
    spoken: Bool
    """Whether it is a level's set-up, and not one of its drawn entities."""
    item: U16
    exact: Bool
    """Whether the item's metadata matters."""
    slot: U8
    other_slot: U8
    reward: F32
    """What the mission pays for saying this."""
    text: Annotated[bytes, f"S{LONGEST_CHAT}"]
    """What followed the verb, in UTF-8. An order that a rule made has none."""


@rule
def blank(order: Order, what: int, kind: int) -> Order:
    order.reward = order.x = order.y = order.z = order.vx = order.vy = order.vz = order.thrust_x = order.thrust_y = (
        order.thrust_z
    ) = 0.0
    order.yaw = order.pitch = order.rider_yaw = 0.0
    order.seconds = order.amplifier = order.relative = 0
    order.what, order.kind, order.floats, order.ridden, order.spoken = what, kind, False, False, True
    return order


def order_with(**fields: Any) -> Any:
    order = np.zeros(1, Order.dtype)[0]
    for name, value in fields.items():
        order[name] = value
    return order


def encoded(text: str) -> bytes:
    return text.encode(errors="replace")[:LONGEST_CHAT]


def read_order(line: str) -> Any:
    """Raises `MissionError` for whatever is not simulated, or would be an error in the game."""
    try:
        if len(line) > LONGEST_CHAT:
            raise ValueError(f"the game takes at most {LONGEST_CHAT} characters")
        head, brace, tail = line.partition("{")
        return order_with(
            spoken=True, text=encoded(line), **_fields(head.split(), _tags(brace + tail) if brace else {})
        )
    except (ValueError, TypeError) as error:
        cause = error if type(error) is ValueError else "its data tags are malformed"
        raise MissionError(f"the command {line[:LONGEST_CHAT]!r} is not simulated: {cause}") from None


def _fields(words: list[str], tags: dict[str, Any]) -> dict[str, Any]:
    match words:
        case ["/summon", name, *place] if len(place) in (0, 3):
            return {"what": SUMMON, **_place(place or ["~"] * 3), **_summoned(name, tags)}
        case ["/kill", *who] if len(who) < 2 and not tags:
            return {"what": KILL, "kind": _selected(*who)}
        case ["/entitydata", who] if tags.keys() == {"DeathLootTable"} and tags["DeathLootTable"] in _EMPTY_LOOT:
            return {"what": NO_LOOT, "kind": _selected(who)}
        case ["/effect", who, effect, *rest] if _selected(who) == 1 << PLAYER and len(rest) < 4 and not tags:
            if effect == "clear":
                return {"what": RESIST}
            if effect.removeprefix("minecraft:") not in ("resistance", "11"):
                raise ValueError("the only effect is resistance")
            seconds, amplifier = (*rest, *("30", "0")[len(rest) :])[:2]
            return {"what": RESIST, "seconds": _whole(seconds, LONGEST_EFFECT), "amplifier": _whole(amplifier, 255)}
    raise ValueError("use /summon, /kill, /effect for the player, or /entitydata with an empty DeathLootTable")


def _whole(word: str, most: int) -> int:
    if not (word.isascii() and word.isdigit() and int(word) <= most):
        raise ValueError(f"{word!r} must be a whole number from 0 to {most:,}")
    return int(word)


def _kind_of(name: str) -> int | None:
    return _KINDS.get(name.lower().removeprefix("minecraft:"))


def _selected(selector: str = "@p") -> int:
    if selector in ("@p", "@a", "@r"):
        return 1 << PLAYER
    if not (found := re.fullmatch(r"@e(?:\[type=(!?)([\w:]+)])?", selector)):
        raise ValueError("select with @p, @a, @e, @e[type=KIND] or @e[type=!KIND]")
    if not found[2]:
        return EVERYONE
    named = 0 if (kind := _kind_of(found[2])) is None else 1 << kind  # no world holds any other kind
    return EVERYONE & ~named if found[1] else named


def _place(words: Sequence[str]) -> dict[str, Any]:
    fields: dict[str, Any] = {"relative": 0}
    for bit, (axis, word) in enumerate(zip("xyz", words, strict=True)):
        if (
            not re.fullmatch(r"~|~?[-+]?(\d+\.?\d*|\.\d+)", word)
            or abs(value := float(word.lstrip("~") or 0)) >= BORDER
        ):
            raise ValueError(f"{word!r} is no coordinate in the world")
        centred = axis != "y" and not {"~", "."} & set(word)  # a whole x or z means the middle of the block
        fields[axis], fields["relative"] = value + 0.5 * centred, fields["relative"] | word.startswith("~") << bit
    return fields


def _summoned(name: str, tags: dict[str, Any]) -> dict[str, Any]:
    if (kind := _kind_of(name)) not in _SUMMONED:
        raise ValueError(f"only {', '.join(ENTITY_KINDS[kind].id for kind in _SUMMONED)} can be summoned")
    if kind == FIREBALL and "direction" not in tags:
        raise ValueError("a fireball vanishes unless it has a direction")
    fields = {"kind": kind, "floats": bool(tags.pop("NoGravity", False))}
    fields |= _numbers(tags, "Rotation", ("yaw", "pitch"), 360)
    fields |= _numbers(tags, "direction" if kind == FIREBALL else "Motion", ("vx", "vy", "vz"), FASTEST)
    if kind == FIREBALL:
        fields |= _numbers(tags, "power", ("thrust_x", "thrust_y", "thrust_z"), FASTEST)
    match tags.get("Passengers"):
        case [{"id": str(rider)} as rider_tags] if kind == MINECART and _kind_of(rider) == GHAST:
            fields |= {"ridden": True, "rider_yaw": _numbers(rider_tags, "Rotation", ("yaw", "pitch"), 360)["yaw"]}
            del tags["Passengers"], rider_tags["id"]
            tags |= rider_tags
    if unknown := sorted(tags.keys() - {"PersistenceRequired", "Silent"}):
        raise ValueError(f"leave out the tag {unknown[0]}")
    return fields


def _numbers(tags: dict[str, Any], tag: str, names: Sequence[str], largest: float) -> dict[str, Any]:
    values = tags.pop(tag, [0] * len(names))
    if len(values) != len(names) or not all(math.fabs(value) <= largest for value in values):
        raise ValueError(f"{tag} must be {len(names)} numbers from -{largest} to {largest}")
    return dict(zip(names, values, strict=True))


def _tags(text: str) -> dict[str, Any]:
    """Data tags are JSON with bare keys, bare strings, and numbers that may end in a letter for their type."""

    def as_json(token: re.Match[str]) -> str:
        word = token[0].strip()
        if number := _NUMBER.fullmatch(word):
            return repr(float(number[1]))
        if word in ("", "true", "false") or word[0] in '"{}[],':
            return word
        return json.dumps(word[:-1].strip()) + ":" if word.endswith(":") else json.dumps(word)

    tags: dict[str, Any] = json.loads(_TOKEN.sub(as_json, text))
    return tags


def order_text(order: Any) -> str:
    """The chat line that `read_order` makes this order of."""
    what, kind = int(order["what"]), int(order["kind"])
    if order["text"] or what == TALK:
        return str(order["text"].decode(errors="ignore"))
    if what == RESIST:
        return (
            f"/effect @p resistance {order['seconds']} {order['amplifier']} true" if order["seconds"] else CLEAR_EFFECTS
        )
    if what == KILL:
        return f"/kill {_selector(kind)}"
    if what == NO_LOOT:
        return f'/entitydata {_selector(kind)} {{DeathLootTable:"{_EMPTY_LOOT[0]}"}}'
    place = ("~" * (int(order["relative"]) >> bit & 1) + _decimal(order[axis]) for bit, axis in enumerate("xyz"))
    tags = [
        *[_STAYS] * (kind == GHAST),
        *["NoGravity:1b"] * bool(order["floats"]),
        *_listed("Rotation", order, "yaw", "pitch", unit="f"),
        *_listed("direction" if kind == FIREBALL else "Motion", order, "vx", "vy", "vz"),
        *_listed("power", order, "thrust_x", "thrust_y", "thrust_z"),
        *[f"Passengers:[{{id:ghast,{_STAYS},Rotation:[{_decimal(order['rider_yaw'])}f,0.0f]}}]"]
        * bool(order["ridden"]),
    ]
    return f"/summon {ENTITY_KINDS[kind].id} {' '.join(place)} {{{','.join(tags)}}}".removesuffix(" {}")


CLEAR_EFFECTS = "/effect @p clear"


def _decimal(number: Any) -> str:
    return np.format_float_positional(number, trim="0")


def _listed(tag: str, order: Any, *names: str, unit: str = "") -> list[str]:
    needed = tag == "direction" or any(order[name] for name in names)
    return [f"{tag}:[{','.join(_decimal(order[name]) + unit for name in names)}]"] * needed


def _selector(kinds: int) -> str:
    selectors = ["@p", "@e", *(f"@e[type={mark}{name}]" for mark in ("", "!") for name in (*_KINDS, "zombie"))]
    return next(selector for selector in selectors if _selected(selector) == kinds)
