"""The actions that follow from a mission's command handlers."""

import re
from collections.abc import Iterable, Sequence

from simcraft_sim.backend import read_command
from simcraft_sim.errors import InputError
from simcraft_sim.malmo.handlers import HandlerTable
from simcraft_sim.mission import elements as xml
from simcraft_sim.mission.orders import name_key

DISCRETE, CONTINUOUS = xml.DiscreteMovementCommands.__name__, xml.ContinuousMovementCommands.__name__
_WAYS = ("north", "south", "west", "east")
_STEPS: dict[str, tuple[int, ...]] = {f"move{way}": (1,) for way in _WAYS} | dict.fromkeys(
    ("move", "strafe", "turn", "look"), (1, -1)
)
_LEAPS: dict[str, tuple[int, ...]] = {f"jump{way}": (1,) for way in _WAYS}
_ARGUMENTS: dict[str, dict[str, tuple[int, ...]]] = {
    DISCRETE: _STEPS | dict.fromkeys(("jumpmove", "attack", "use", "jumpuse"), (1,)),
    CONTINUOUS: dict.fromkeys(("move", "strafe", "turn", "pitch"), (1, 0, -1))
    | dict.fromkeys(("jump", "crouch", "attack", "use"), (1, 0)),
}
_PLACING = ("use", "jumpuse", "place")


def takers(handlers: HandlerTable) -> dict[str, str]:
    """For each verb that is accepted, the first handler that takes it."""
    return {verb.lower(): handler for handler, verbs in reversed(handlers.verbs.items()) for verb in verbs}


def default_actions(missions: Sequence[xml.Mission], taken: dict[str, str]) -> list[str]:
    """One command each, as a script would send it, since quotas and rewards count commands."""
    discrete = _ARGUMENTS[DISCRETE] | ({} if "jumpmove" in taken else _LEAPS)
    arguments = _ARGUMENTS | {DISCRETE: discrete}
    actions = [
        f"{verb} {value}"
        for kind, verbs in arguments.items()
        for verb, values in verbs.items()
        for value in values * (taken.get(verb) == kind)
    ]
    carried = {thing.slot for each in missions if each.inventory for thing in each.inventory.things}
    actions += [f"{verb} 1" for slot in sorted(carried) if (verb := f"hotbar.{slot + 1}") in taken and carried != {0}]
    return actions + _recipes(missions, taken) or [""]


def _recipes(missions: Sequence[xml.Mission], taken: dict[str, str]) -> list[str]:
    """Commands that make what the mission pays for."""
    handlers = (handler for mission in missions for handler in mission.handlers)
    wanted = {name for handler in handlers for spec in getattr(handler, "items", ()) for name in spec.type.split()}
    verbs = [verb for verb in ("craft", "craftNearby", "smeltNearby") if verb.lower() in taken]
    return [f"{verb} {name}" for verb in verbs for name in sorted(wanted)]


def steering(taken: dict[str, str]) -> list[str]:
    """One row, with a line for each continuous command."""
    if not (lines := [f"{verb} 0" for verb in _ARGUMENTS[CONTINUOUS] if taken.get(verb) == CONTINUOUS]):
        raise InputError("continuous needs a mission with <ContinuousMovementCommands>; leave it out")
    return ["\n".join(lines)]


def unnamed(commands: Iterable[str], agent: str) -> tuple[str, ...]:
    """With `@p` where a slash command selects the agent by its name, since the bridge renames it."""
    own_name = re.compile(rf"(?<= ){re.escape(agent)}(?!\S)", re.IGNORECASE)

    def rewritten(line: str) -> str:
        order = read_command(line).order
        return own_name.sub("@p", line, 1) if order is not None and order["who"]["name"] == name_key(agent) else line

    return tuple("\n".join(map(rewritten, command.splitlines())) for command in commands)


def check_actions(actions: Sequence[str], handlers: HandlerTable) -> None:
    taken = takers(handlers)
    for line in (line for action in actions for line in action.splitlines()):
        read_command(line)
        if line.partition(" ")[0].lower() not in taken:
            raise InputError(f"no handler of the mission takes the action {line!r}; use {', '.join(taken) or 'none'}")


def may_change_the_world(actions: Sequence[str], carries: bool) -> bool:
    verbs = {line.partition(" ")[0].lower() for action in actions for line in action.splitlines()}
    return not verbs.isdisjoint(("attack", "chat", *_PLACING * carries))
