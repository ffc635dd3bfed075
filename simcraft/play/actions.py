"""What each of a task's actions does, and which is the nearest to what a person asks for."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from simcraft.tasks.mission.actions import CONTINUOUS, takers
from simcraft.tasks.task import Task
from simcraft_sim.backend import WORDS, read_command
from simcraft_sim.malmo.handlers import HandlerTable
from simcraft_sim.profile import ends_of

Controls = Mapping[str, float]
"""Amounts from -1 to 1, by the name of a continuous command or a hotbar key."""

SOUTH, WEST, NORTH, EAST = range(4)
HOTBAR = tuple(f"hotbar.{slot}" for slot in range(1, 10))
AIMS = {"turn": 90.0, "pitch": 45.0}  # with the degrees of the discrete command
# Which go first, where no action does all that is asked.
PRIORITY = {"move": 2, "strafe": 2, "jump": 3, "crouch": 3, "turn": 6, "pitch": 6, "attack": 16, "use": 16}
PRIORITY |= dict.fromkeys(HOTBAR, 8)
_WAYS = {"south": SOUTH, "west": WEST, "north": NORTH, "east": EAST}
_STRIDES = ("move", 1.0), ("strafe", 1.0), ("move", -1.0), ("strafe", -1.0)  # by quarter turns to the right
_BUTTONS = ("jump", "crouch", "attack", "use")


class Action(NamedTuple):
    settings: Controls
    """What it sets until another action changes it."""
    deeds: Controls
    """What it does once."""
    way: int | None
    """Where it steps by the compass."""
    others: int
    """How many of its commands no usual key stands for."""

    @property
    def strides(self) -> bool:
        """Whether it takes a step that depends on where the player faces."""
        return "move" in self.deeds or "strafe" in self.deeds


class Stance(NamedTuple):
    """What an action's effect depends on."""

    settings: Controls
    slot: str
    up: int
    """The way that is up on the screen, or into it."""
    by_compass: bool
    """Whether that has nothing to do with where the player faces."""


class Choice(NamedTuple):
    row: int
    effect: Controls
    granted: Controls
    """How much nearer it comes to each wish than doing nothing would."""
    unasked: list[str]


class Actions:
    def __init__(self, task: Task[Any]) -> None:
        handlers = HandlerTable(task.mission)
        self._lasting = {verb for verb, handler in takers(handlers).items() if handler == CONTINUOUS}
        self.texts, self.continuous = task.actions, task.continuous
        self.rows = [self._read(text) for text in task.actions]
        self.by_compass = not self.continuous and any(row.way is not None for row in self.rows)

        settings = {control for row in self.rows for control in row.settings}
        rests = [row for row in self.rows if not (any(row.settings.values()) or row.deeds or row.others)]
        self.real_time = self.continuous or bool(settings) or not any(self.texts)
        """Whether steps come at the game's pace, and not one for each press of a key."""
        self.can_rest = self.real_time and settings <= {c for row in rests if row.way is None for c in row.settings}
        """Whether the player can do nothing while time passes."""
        degrees = float(handlers.table["degrees_a_tick"][0] * np.mean(task.step_ticks))
        self.degrees = {aim: degrees if aim in settings else whole for aim, whole in AIMS.items()}
        """How far an amount of 1 turns the head in a step."""
        self.gradual = settings & AIMS.keys()
        self.settling = math.ceil((ends_of(task.profile.command_delay)[1] + 2) / task.step_ticks[0])
        """The steps after which a turn has surely ended."""
        self.spare = [] if self.continuous else [row for row in range(len(self.rows)) if not self._has_keys(row)]
        """The rows that the usual keys and the mouse never choose."""

    def offered(self, by_compass: bool) -> set[tuple[str, int]]:
        """Each control and sign that some action has."""
        if self.continuous:
            controls = (control for line in self.texts[0].splitlines() for control in self._controls_of(line))
            return {(control, sign) for control in controls for sign in (1, -1)}
        stances = [Stance({}, "", up, by_compass) for up in ([NORTH] if by_compass else range(4))]
        effects = (_effect(row, stance) for stance in stances for row in self.rows if not (by_compass and row.strides))
        return {(control, int(np.sign(amount))) for effect in effects for control, amount in effect.items()}

    def nearest(self, wish: Controls, stance: Stance, urgent: str | None = None) -> Choice | None:
        """It does nothing unasked if it can, then grants the urgent control, then the most. Later wishes win ties."""
        places = {control: place / 100 for place, control in enumerate(wish)}

        def merit(choice: Choice) -> tuple[Any, ...]:
            row = self.rows[choice.row]
            return (
                -sum(PRIORITY[control] for control in choice.unasked),
                urgent in choice.granted,
                sum(PRIORITY[control] + gain + places[control] for control, gain in choice.granted.items()),
                -row.others,
                (row.way is not None) == stance.by_compass if choice.granted else 0,
                sum(PRIORITY[control] for control in row.settings.keys() & choice.granted) - len(row.deeds),
            )

        usable = (
            index
            for index, row in enumerate(self.rows)
            if (row.settings or row.deeds or row.way is not None or not row.others)
            and not (stance.by_compass and row.strides)
        )
        return max((self.judged(index, wish, stance) for index in usable), key=merit, default=None)

    def judged(self, row: int, wish: Controls, stance: Stance) -> Choice:
        effect = _effect(self.rows[row], stance)
        gains = {c: abs(wish.get(c, 0)) - abs(wish.get(c, 0) - amount) for c, amount in effect.items()}
        granted = {control: gain for control, gain in gains.items() if gain > 0}
        return Choice(row, effect, granted, [control for control in effect if control not in granted])

    def arguments(self, wish: Controls) -> list[float]:
        """The continuous action that does just this."""
        controls = (next(iter(self._controls_of(line)), "") for line in self.texts[0].splitlines())
        # A button is down above 0, so -1 is as clearly up as it can be.
        amounts = ((control, wish.get(control, -(control in _BUTTONS))) for control in controls)
        return [float(amount if control in self.gradual else round(amount)) for control, amount in amounts]

    def _controls_of(self, line: str) -> list[str]:
        """The one that a line's argument sets, if there is one."""
        word = WORDS[read_command(line).verb]
        return ["pitch"] if word == "look" else [word] * (word in PRIORITY)

    def _read(self, text: str) -> Action:
        settings, deeds, way, others = dict[str, float](), dict[str, float](), None, 0
        for value, verb, _ in map(read_command, text.splitlines()):
            word = WORDS[verb]
            if word in self._lasting:
                settings[word] = float(value == 1 if word in _BUTTONS else np.clip(value, -1, 1))
                continue
            if word.startswith("jump"):
                deeds["jump"], word = 1.0, word.removeprefix("jump")
            if (compass := word.removeprefix("move")) in _WAYS and way is None:
                way = _WAYS[compass]
            elif (control := "pitch" if word == "look" else word) in PRIORITY:
                amount = 1 if control in _BUTTONS else value == 1 if control in HOTBAR else np.sign(value)
                deeds[control] = deeds.get(control, 0) + float(amount)
            else:
                others += bool(word)
        return Action(settings, deeds, way, others)

    def _has_keys(self, index: int) -> bool:
        """Whether asking for just what it does, while doing what it stops, chooses it."""
        row = self.rows[index]
        stopped = {control: 1.0 for control, amount in row.settings.items() if not amount}
        stance = Stance(stopped, "", NORTH, row.way is not None)
        wish = {c: amount if c in self.gradual else np.sign(amount) for c, amount in _effect(row, stance).items()}
        choice = self.nearest(wish, stance)
        return choice is not None and choice.row == index and bool(choice.granted or self.can_rest)


def _effect(row: Action, stance: Stance) -> Controls:
    """All that the player would be doing, as it looks on the screen."""
    effect = {**stance.settings, **row.settings, **row.deeds}
    if row.way is not None:
        control, sign = _STRIDES[(row.way - stance.up) % 4]
        effect[control] = sign
    return {control: amount for control, amount in effect.items() if amount and control != stance.slot}
