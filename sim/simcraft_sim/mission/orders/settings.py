"""The slash commands that set a mode, a rule, the time or an effect. Choices are numbered as the game has them."""

from simcraft_sim.errors import MissionError
from simcraft_sim.mission.orders.record import (
    ADD_TIME,
    CURE,
    EFFECT,
    RESIST,
    SET_DIFFICULTY,
    SET_MODE,
    SET_RULE,
    SET_TIME,
)
from simcraft_sim.mission.orders.selectors import selected, the_player
from simcraft_sim.mission.orders.words import Fields, approximated, one_of, padded, plain, whole

_RULES = "doDaylightCycle doFireTick doMobLoot doMobSpawning doTileDrops mobGriefing naturalRegeneration"
_NAMES = (
    "speed slowness haste mining_fatigue strength instant_health instant_damage jump_boost nausea regeneration "
    "resistance fire_resistance water_breathing invisibility blindness night_vision hunger weakness poison wither "
    "health_boost absorption saturation glowing levitation luck unluck"
)
RULES, EFFECT_NAMES = _RULES.split(), _NAMES.split()
LONGEST_EFFECT, LATEST = 1_000_000, 1 << 29
_FIXED_RULES = {"doEntityDrops": "true", "maxEntityCramming": "0", "randomTickSpeed": "3"}
_EFFECTS = {word: name for number, name in enumerate(EFFECT_NAMES, 1) for word in (name, str(number))}


def _numbered(*choices: str) -> dict[str, int]:
    return {word: number for number, words in enumerate(choices) for word in (*words.split(), str(number))}


_MODES = _numbered("survival s", "creative c", "adventure a", "spectator sp")
_DIFFICULTIES = _numbered("peaceful p", "easy e", "normal n", "hard h")


def game_mode(word: str, who: str = "@p", *_: str) -> Fields:
    if (mode := one_of(_MODES, word, "game mode")) == _MODES["spectator"]:
        raise MissionError("there is no spectator mode; use creative")
    return {"what": SET_MODE, "choice": mode, **the_player(who)}


def difficulty(word: str, *_: str) -> Fields:
    return {"what": SET_DIFFICULTY, "choice": one_of(_DIFFICULTIES, word.lower(), "difficulty")}


def game_rule(name: str = "", value: str = "", *_: str) -> Fields:
    """The game takes any name, and its other rules bear on nothing that is simulated."""
    if value and name in RULES:
        return {"what": SET_RULE, "choice": 1 << RULES.index(name), "amount": value.lower() == "true"}
    if value and _FIXED_RULES.get(name, value) != value:
        return approximated(f"the game rule {name} stays {_FIXED_RULES[name]}")
    return {}


def time(verb: str, word: str, *_: str) -> Fields:
    if verb == "query":
        return {}
    what = one_of({"set": SET_TIME, "add": ADD_TIME}, verb, "way to change the time called")
    if (ticks := whole({"day": "1000", "night": "13000"}.get(word, word) if what == SET_TIME else word)) > LATEST:
        raise MissionError(f"the time must be at most {LATEST:,}")
    return {"what": what, "amount": ticks}


def weather(word: str, *_: str) -> Fields:
    clear = one_of({"clear": True, "rain": False, "thunder": False}, word.lower(), "weather")
    return {} if clear else approximated("the weather stays clear")


def effect(who: str, word: str, *rest: str) -> Fields:
    fields = the_player(who)
    if word == "clear":
        return {"what": CURE, **fields}  # no mob has an effect to lose
    name = one_of(_EFFECTS, plain(word), "effect")
    seconds, amplifier = padded(rest, "1" if name.startswith(("instant", "saturation")) else "30", "0")
    fields |= {"seconds": whole(seconds, 0, LONGEST_EFFECT), "amplifier": whole(amplifier, 0, 255)}
    if name in ("health_boost", "levitation"):
        raise MissionError(f"there is no {name} here")
    if selected(who)["kind"] != fields["kind"]:
        raise MissionError("only the player can have an effect; select it with @p")
    return {"what": RESIST if name == "resistance" else EFFECT, "choice": EFFECT_NAMES.index(name) + 1, **fields}
