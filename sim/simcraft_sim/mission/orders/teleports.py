"""`/tp` and `/teleport`."""

from simcraft_sim.entity_kinds import PLAYER
from simcraft_sim.errors import MissionError
from simcraft_sim.mission.orders.record import TELEPORT, VISIT
from simcraft_sim.mission.orders.selectors import selected
from simcraft_sim.mission.orders.words import Fields, RejectedError, offsets, padded

_POSE = ("x", "y", "z", "yaw", "pitch")
HIGHEST = 4096


def tp(first: str, *rest: str) -> Fields:
    """The game tells by the count of words whether the first says who goes."""
    who, *words = (first, *rest) if len(rest) in (1, 3, 5) else ("@p", first, *rest)
    if len(words) > 1:
        return _sent(who, words)
    if selected(words[0])["kind"] == 1 << PLAYER:
        return teleport(who, "~", "~", "~")
    if selected(who)["kind"] != 1 << PLAYER:
        raise MissionError("only the player can be sent to another entity")
    return {"what": VISIT, **selected(words[0])}


def teleport(who: str, x: str, y: str, z: str, *angles: str) -> Fields:
    return _sent(who, [x, y, z, *angles]) | {"from_player": True}


def _sent(who: str, words: list[str]) -> Fields:
    pose = offsets(padded(words, *"~" * len(_POSE)), _POSE, "x z")
    if abs(pose["y"]) > HIGHEST:
        raise RejectedError(f"its height must be within {HIGHEST:,} of 0")
    return {"what": TELEPORT, **selected(who), **pose}
