"""Which key asks for what, among the things that a task's actions can do."""

from typing import NamedTuple

from simcraft.play.actions import HOTBAR

Ask = tuple[str, int]
"""A control, and its sign."""

LEFT_BUTTON, RIGHT_BUTTON = "left button", "right button"
SPARE_KEYS, NEXT_SPARES = ("z", "x", "c", "v", "b"), "n"

# By pygame's names. A key asks for the first of these that the task offers.
_USUAL: dict[str, tuple[Ask, ...]] = {
    "w": (("move", 1),),
    "up": (("move", 1),),
    "s": (("move", -1),),
    "down": (("move", -1),),
    "a": (("strafe", -1), ("turn", -1)),
    "d": (("strafe", 1), ("turn", 1)),
    "q": (("turn", -1),),
    "e": (("turn", 1),),
    "left": (("turn", -1), ("strafe", -1)),
    "right": (("turn", 1), ("strafe", 1)),
    "r": (("pitch", -1),),
    "f": (("pitch", 1),),
    "space": (("jump", 1),),
    "left shift": (("crouch", 1),),
    LEFT_BUTTON: (("attack", 1),),
    "j": (("attack", 1),),
    RIGHT_BUTTON: (("use", 1),),
    "k": (("use", 1),),
    **{slot[-1]: ((slot, 1),) for slot in HOTBAR},
}
_MEANINGS = {
    "move": ("forward", "back"),
    "strafe": ("step right", "step left"),
    "turn": ("turn right", "turn left"),
    "pitch": ("look down", "look up"),
}
_COMPASS = {"move": ("north", "south"), "strafe": ("east", "west")}
_LABELS = {"up": "↑", "down": "↓", "left": "←", "right": "→", "left shift": "Shift"}
_LABELS |= {LEFT_BUTTON: "Click", RIGHT_BUTTON: "Right click"}


class Hint(NamedTuple):
    keys: tuple[str, ...]
    meaning: str


def bindings(offered: set[Ask], by_compass: bool) -> dict[str, Ask]:
    """Over a map, all four arrows point the way."""
    usual = _USUAL | ({"left": _USUAL["a"], "right": _USUAL["d"]} if by_compass else {})
    possible = {key: [ask for ask in asks if ask in offered] for key, asks in usual.items()}
    return {key: asks[0] for key, asks in possible.items() if asks}


def hints(bound: dict[str, Ask], by_compass: bool, jumps_alone: bool, slot: str) -> list[Hint]:
    meanings, keys = _MEANINGS | (_COMPASS if by_compass else {}), dict[str, list[str]]()
    for key, (control, sign) in bound.items():
        if control not in HOTBAR:
            meaning = meanings[control][sign < 0] if control in meanings else control
            meaning += ", with a move" * (control == "jump" and not jumps_alone)
            keys.setdefault(meaning, []).append(_LABELS.get(key, key.capitalize()))
    if digits := [key for key, (control, _) in bound.items() if control in HOTBAR]:
        keys[f"hotbar, now {slot[-1]}"] = digits if len(digits) < 5 else [f"{digits[0]} to {digits[-1]}"]
    return [Hint(tuple(labels), meaning) for meaning, labels in keys.items()]
