"""Episodes at a person's pace. To the episode, the window is a policy that takes its time."""

import contextlib
import threading
from collections.abc import Iterator
from typing import Any

import numpy as np
import pygame

from simcraft.batch import Batch
from simcraft.play.actions import Actions
from simcraft.play.hands import Hands
from simcraft.play.keys import LEFT_BUTTON, RIGHT_BUTTON, Hint
from simcraft.play.scene import PITCH, YAW, Scene
from simcraft.play.window import Frame, Window
from simcraft.players import Played, play_episode
from simcraft.tasks.task import Task
from simcraft_sim.malmo.handlers import MS_A_TICK

FRAMES_A_SECOND = 60
# In milliseconds. A held key repeats a discrete move, which the camera takes a moment to follow.
FIRST_REPEAT, REPEAT, GLIDE = 300, 200, 120
LONGEST_FRAME, LAST_LOOK = 100, 1500
READY, PAUSED = "Click or move to start", "Paused. Click or move to go on, or close the window to stop"
_BUTTONS = {pygame.BUTTON_LEFT: LEFT_BUTTON, pygame.BUTTON_RIGHT: RIGHT_BUTTON}
_INPUTS = pygame.KEYDOWN, pygame.MOUSEBUTTONDOWN, pygame.MOUSEMOTION


class _Closed(Exception):
    pass


class Session:
    def __init__(self, task: Task[Any], view: str | None, speed: float) -> None:
        self._actions, self._speed = Actions(task), speed
        self._batch = Batch(task.watched(), 1, whole_levels=True)
        # Keys that go by where the player faces would work in mirror image on a map of one who faces south.
        self._scene = Scene(self._batch, faces_up=not (self._actions.by_compass or "turn" in self._actions.gradual))
        self.scripted = False
        """Whether a program has posted any of the keys."""
        self._from_above = view == "map" if view else self._actions.by_compass
        self._hands = Hands(self._actions, self._from_above)
        # Whatever is still to be compiled must not hold up the game.
        self._batch.reset(0)
        self._scene.begin()
        self._scene.from_above()
        self._scene.from_the_eyes(self._scene.pose)

    def episodes(self, window: Window, seeds: range, stop: threading.Event) -> Iterator[tuple[int, Played]]:
        """Each with its seed, as it ends, until the window is closed or `stop` is set."""
        self._window, self._stop, self._clock = window, stop, pygame.time.Clock()
        with contextlib.suppress(_Closed):
            for number, seed in enumerate(seeds, 1):
                self._episode = f"Episode {number}" + f" of {len(seeds)}" * (len(seeds) < 1000)
                self._stepped, self._reward, self._banner, self._over = False, 0.0, READY, False
                self._until_step, self._since_step, self._glide = 0.0, 0.0, float(GLIDE)
                self._hands.begin()
                self._hints = self._all_hints()
                played = play_episode(self._batch, self._decide, seed)
                yield seed, played
                self._show_ending(played, last=seed == seeds[-1])

    def _decide(self, _: Any) -> Any:
        self._follow_step()
        hands, real_time = self._hands, self._actions.real_time
        while True:
            tapped = bool(hands.taps) and not real_time
            if not self._banner and (tapped or self._until_step <= 0):
                if (action := hands.action(self._scene.pose[YAW])) is not None:
                    self._stepped = True
                    if not real_time:
                        self._until_step = max(FIRST_REPEAT * tapped, REPEAT / self._speed)
                    return action
                self._until_step = max(self._until_step, 0)
            self._next_frame()

    def _follow_step(self) -> None:
        if self._stepped:
            self._scene.advance(self._glided())
            self._reward += float(self._batch.rewards[0])
            if self._actions.real_time:
                self._glide = max(int(self._batch.backend.senses["ticks"][0]), 1) * MS_A_TICK / self._speed
                # A machine that cannot keep up must still draw, and hear the keys.
                self._until_step = max(self._until_step, -LONGEST_FRAME) + self._glide
        else:
            self._scene.begin()
        self._since_step = 0
        self._hands.follow(*self._scene.pose[YAW:])

    def _glided(self) -> float:
        return min(self._since_step / self._glide, 1)

    def _show_ending(self, played: Played, last: bool) -> None:
        self._follow_step()
        verdict = "Success" if played.success else "Out of time" if played.timeout else "Failed"
        self._banner = f"{verdict}, with a reward of {self._reward:,.2f}."
        self._banner += "" if last else " Press Enter for the next level, or close the window to stop"
        self._over = True
        while self._over and not (last and self._since_step >= LAST_LOOK):
            self._next_frame()

    def _next_frame(self) -> None:
        self._draw()
        passed = min(self._clock.tick(FRAMES_A_SECOND), LONGEST_FRAME)
        self._since_step += passed
        self._until_step -= 0 if self._banner else passed
        for event in pygame.event.get():
            self._hear(event)
        self._hands.keep_level(self._scene.pose[PITCH])
        if self._stop.is_set():
            raise _Closed

    def _hear(self, event: pygame.Event) -> None:
        self.scripted |= event.type in _INPUTS and not hasattr(event, "window")  # which SDL's own events name
        match event.type:
            case pygame.QUIT:
                raise _Closed
            case pygame.WINDOWFOCUSLOST:
                self._pause()
            case pygame.KEYDOWN:
                self._press(pygame.key.name(event.key))
            case pygame.KEYUP:
                self._hands.release(pygame.key.name(event.key))
            case pygame.MOUSEBUTTONDOWN if event.button in _BUTTONS and not self._over:
                if not self._banner:  # the click that starts play is no blow
                    self._hands.press(_BUTTONS[event.button])
                self._banner = ""
            case pygame.MOUSEBUTTONUP if event.button in _BUTTONS:
                self._hands.release(_BUTTONS[event.button])
            case pygame.MOUSEMOTION if not self._banner:
                self._hands.move_mouse(*event.rel)

    def _press(self, key: str) -> None:
        if key in ("tab", "f5"):
            self._from_above = not self._from_above
            self._hands.switch_view(self._from_above)
        elif self._over:
            self._over = key not in ("return", "enter")
        elif key in ("escape", "p") and not self._banner:
            self._pause()
        elif self._hands.press(key) or key in ("escape", "p", "return", "enter", "space"):
            self._banner = ""
        self._hints = self._all_hints()

    def _pause(self) -> None:
        self._banner = self._banner or PAUSED
        self._hands.let_go()

    def _all_hints(self) -> list[Hint]:
        view = Hint(("Tab",), "first person" if self._from_above else "from above")
        return [*self._hands.hints(), view, Hint(("Esc",), "pause, free the mouse" if self._hands.aims else "pause")]

    def _draw(self) -> None:
        scene, hands = self._scene, self._hands
        self._window.hold_mouse(bool(hands.aims) and not self._banner)
        if self._from_above:
            picture, aim = scene.from_above(), None
        else:
            pose, wanted = scene.between(self._glided()), np.array(list(hands.aim.values()))
            pose[YAW:] += wanted * hands.looks_freely
            picture, aim = scene.from_the_eyes(pose), tuple(wanted * (not hands.looks_freely))
        self._window.draw(Frame(picture, aim, scene.vitals(), self._reward, self._episode, self._hints, self._banner))
