"""A slash command's text to its order."""

import functools
import inspect
from collections.abc import Callable
from typing import Any

from simcraft_sim.errors import MissionError
from simcraft_sim.mission.orders import fills, settings, stacks, summons, teleports
from simcraft_sim.mission.orders.record import KILL, encoded, order_with
from simcraft_sim.mission.orders.selectors import selected
from simcraft_sim.mission.orders.words import Fields, RejectedError, one_of


def _kill(who: str = "@p", *_: str) -> Fields:
    return {"what": KILL, **selected(who)}


def _talk(*_: str) -> Fields:
    return {}


def _refuse(*_: str) -> Fields:
    raise MissionError(f"remove it; those simulated are {', '.join(f'/{name}' for name in SIMULATED)}")


SIMULATED: dict[str, Callable[..., Fields]] = {
    **{"tp": teleports.tp, "teleport": teleports.teleport, "setblock": fills.set_block, "fill": fills.fill},
    **{"give": stacks.give, "clear": stacks.clear, "replaceitem": stacks.replace_item},
    **{"summon": summons.summon, "entitydata": summons.entity_data, "kill": _kill, "effect": settings.effect},
    **{"gamemode": settings.game_mode, "gamerule": settings.game_rule, "difficulty": settings.difficulty},
    **{"time": settings.time, "weather": settings.weather},
}
"""Each takes the words after the command's name, and needs those that have no default."""
_HARMLESS = (
    "say me tell msg w tellraw title help ? seed locate debug particle playsound stopsound achievement testfor "
    "testforblock testforblocks spawnpoint setworldspawn defaultgamemode"
)
_REFUSED = "blockdata clone enchant execute publish scoreboard spreadplayers stats trigger worldborder xp"
_READERS = SIMULATED | dict.fromkeys(_HARMLESS.split(), _talk) | dict.fromkeys(_REFUSED.split(), _refuse)
_READERS["toggledownfall"] = lambda *_: settings.weather("rain")


def read_order(line: str) -> Any:
    """Raises `RejectedError` if the game would not carry it out, and `MissionError` if only the simulator cannot."""
    text = encoded(line)
    line = text.decode(errors="ignore")
    name, *words = line.split() or [""]
    try:
        if not name.startswith("/"):
            raise RejectedError("it must start with a slash")
        reader = one_of(_READERS, name[1:], "command")
        if len(words) < _fewest_words(reader):
            raise RejectedError("it has too few words")
        return order_with(spoken=True, text=text, **reader(*words))
    except RejectedError as error:
        raise RejectedError(f"the game rejects the command {line!r}: {error}") from None
    except MissionError as error:
        raise MissionError(f"the command {line!r} is not simulated: {error}") from None


@functools.cache
def _fewest_words(reader: Callable[..., Fields]) -> int:
    parameters = inspect.signature(reader).parameters.values()
    return sum(each.default is each.empty and each.kind is not each.VAR_POSITIONAL for each in parameters)
