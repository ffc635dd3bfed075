"""A person's keys and mouse, turned into one action at a time."""

from typing import Any

import numpy as np

from simcraft.play import keys
from simcraft.play.actions import AIMS, HOTBAR, NORTH, Actions, Choice, Controls, Stance
from simcraft.play.keys import NEXT_SPARES, SPARE_KEYS, Hint

DEGREES_A_PIXEL = 0.15  # Minecraft's usual
STEPS_OF_AIM = 8  # the most turning that is kept for later
MOST_MISSED = 2  # steps of turning; more is a teleport, and not lag
SLIGHT = 1e-6


class Hands:
    def __init__(self, actions: Actions, from_above: bool) -> None:
        self._actions, self._page = actions, 0
        self._held, self.taps = list[str](), list[str]()
        """The presses that no action has answered yet, oldest first."""
        self.begin()
        self.switch_view(from_above)

    def begin(self) -> None:
        """An episode starts."""
        self._settings: Controls = {}
        self._slot = self._wanted_slot = HOTBAR[0]
        self.let_go()
        self.aim = dict.fromkeys(AIMS, 0.0)
        """The degrees that the mouse has asked for, and the player has yet to turn."""
        self._expected: dict[str, float] = {}
        self._still = dict.fromkeys(AIMS, self._actions.settling)

    def switch_view(self, from_above: bool) -> None:
        self._by_compass = from_above and self._actions.by_compass
        offered = self._actions.offered(self._by_compass)
        only_walks = all(row.way is not None and row.deeds.keys() <= {"jump"} for row in self._actions.rows)
        self.looks_freely = only_walks and not from_above
        """Where no action depends on the head, the aim turns the camera alone, and stays."""
        offered |= {(aim, sign) for aim in AIMS for sign in (1, -1) if self.looks_freely}
        self._bound = keys.bindings(offered, self._by_compass)
        self.aims = set() if self._by_compass else {control for control, _ in offered} & AIMS.keys()
        """What the mouse moves."""

    def hints(self) -> list[Hint]:
        actions = self._actions
        jump = actions.nearest({"jump": 1}, Stance({}, "", NORTH, self._by_compass))
        hints = [Hint(("Mouse",), "look" if "pitch" in self.aims else "turn")] * bool(self.aims)
        jumps_alone = actions.real_time or bool(jump and jump.granted and not jump.unasked)
        hints += keys.hints(self._bound, self._by_compass, jumps_alone, self._wanted_slot)
        for key, row in self._spares().items():
            hints.append(Hint((key.upper(),), "; ".join(actions.texts[row].splitlines()) or "wait"))
        return hints + [Hint((NEXT_SPARES.upper(),), "more actions")] * (len(actions.spare) > len(SPARE_KEYS))

    def press(self, key: str) -> bool:
        """Says whether the key means anything."""
        control, sign = self._bound.get(key, ("", 0))
        if key == NEXT_SPARES and len(self._actions.spare) > len(SPARE_KEYS):
            self._page = (self._page + 1) % -(-len(self._actions.spare) // len(SPARE_KEYS))
        elif control in HOTBAR:
            self._wanted_slot = control
        elif control in AIMS and self.looks_freely:
            self.aim[control] += sign * AIMS[control]
        elif control or key in self._spares():
            self.release(key)
            self._held.append(key)
            self.taps.append(key)
        else:
            return False
        return True

    def release(self, key: str) -> None:
        self._held = [each for each in self._held if each != key]

    def let_go(self) -> None:
        self._held, self.taps = [], []

    def move_mouse(self, right: float, down: float) -> None:
        for aim, pixels in zip(AIMS, (right, down), strict=True):
            if aim in self.aims:
                most = min(self._actions.degrees[aim] * (STEPS_OF_AIM if aim in self._actions.gradual else 1), 180)
                wanted = self.aim[aim] + DEGREES_A_PIXEL * pixels
                self.aim[aim] = wanted if self.looks_freely else min(max(wanted, -most), most)

    def keep_level(self, pitch: float) -> None:
        """Nobody can look past straight up or down."""
        self.aim["pitch"] = min(max(self.aim["pitch"], -90 - pitch), 90 - pitch)

    def follow(self, yaw: float, pitch: float) -> None:
        """After each step. Lag lengthens or shortens a turn, so once it has ended, what it missed is still owed."""
        for aim, angle in zip(AIMS, (yaw, pitch), strict=True):
            if aim in self._actions.gradual and self._still[aim] >= self._actions.settling:
                missed = (self._expected.get(aim, angle) - angle + 180) % 360 - 180
                self.aim[aim] += missed * (abs(missed) < MOST_MISSED * self._actions.degrees[aim])
                self._expected[aim] = angle

    def action(self, yaw: float) -> Any:
        """For the next step, or None if the world should wait."""
        actions = self._actions
        pressed = [*self._held, *reversed(self.taps)]  # of two that disagree, the later wins
        asked = dict(self._bound[key] for key in pressed if key in self._bound)
        aims = {} if self.looks_freely else {aim: self.aim[aim] / (actions.degrees[aim] or 1) for aim in self.aims}
        wish = {aim: min(max(steps, -1.0), 1.0) for aim, steps in sorted(aims.items())} | asked
        wish |= {self._wanted_slot: 1} if self._wanted_slot != self._slot else {}
        if actions.continuous:
            self.taps = []
            self._carry_out({c: amount if c in actions.gradual else round(amount) for c, amount in wish.items()}, asked)
            return np.array(actions.arguments(wish), np.float32)

        up = NORTH if self._by_compass else round((yaw + self.aim["turn"] * self.looks_freely) / 90) % 4
        choice = self._choose(wish, asked, Stance(self._settings, self._slot, up, self._by_compass))
        self._answer_taps(choice)
        if choice is None:
            return None
        self._settings = {**self._settings, **actions.rows[choice.row].settings}
        self._carry_out(choice.effect, asked)
        return choice.row

    def _choose(self, wish: Controls, asked: Controls, stance: Stance) -> Choice | None:
        actions, spares = self._actions, self._spares()
        if rows := [spares[key] for key in self.taps[:1] or self._held if key in spares]:
            return actions.judged(rows[-1], wish, stance)
        choice = actions.nearest(wish, stance, urgent=next(iter(self._tapped()), None))
        if choice is None or actions.can_rest or (choice.granted and not choice.unasked):
            return choice
        # Every action does more than was asked. A key accepts that, unless it would be a whole step somewhere.
        return choice if actions.real_time and choice.granted.keys() & asked else None

    def _tapped(self) -> list[str | None]:
        return [self._bound[key][0] if key in self._bound else None for key in self.taps]

    def _answer_taps(self, choice: Choice | None) -> None:
        """One for each control that is granted. The oldest goes too, unless it must wait for another to be set."""
        controls, settings = self._tapped(), self._actions.rows[choice.row].settings if choice else {}
        answered = {controls.index(control) for control in (choice.granted if choice else ()) if control in controls}
        if controls[:1] == [None] or all(self._settings.get(c, 0) == amount for c, amount in settings.items()):
            answered.add(0)
        self.taps = [key for place, key in enumerate(self.taps) if place not in answered]

    def _carry_out(self, effect: Controls, asked: Controls) -> None:
        self._slot = next((control for control in HOTBAR if effect.get(control)), self._slot)
        for aim in () if self.looks_freely else self.aims:
            if aim in asked or (effect.get(aim) and aim not in self._actions.gradual):
                self.aim[aim] = 0.0
                self._expected.pop(aim, None)
            else:
                degrees = effect.get(aim, 0) * self._actions.degrees[aim]
                self.aim[aim] -= degrees
                self._expected |= {aim: self._expected[aim] + degrees} if aim in self._expected else {}
            self._still[aim] = 0 if abs(effect.get(aim, 0)) > SLIGHT else self._still[aim] + 1

    def _spares(self) -> dict[str, int]:
        return dict(zip(SPARE_KEYS, self._actions.spare[self._page * len(SPARE_KEYS) :], strict=False))
