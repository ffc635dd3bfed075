"""Scripted keys for `simcraft play`. A script is a list of frames, each a list of events, on a clock of its own."""

import pygame

FRAME_MS = 50  # a tick of the game


def _code(key):
    return getattr(pygame, f"K_{key if len(key) == 1 else key.upper()}")


def down(key):
    return pygame.Event(pygame.KEYDOWN, key=_code(key))


def up(key):
    return pygame.Event(pygame.KEYUP, key=_code(key))


def tap(*keys):
    return [event(key) for key in keys for event in (down, up)]


def click():
    return [pygame.Event(kind, button=pygame.BUTTON_LEFT) for kind in (pygame.MOUSEBUTTONDOWN, pygame.MOUSEBUTTONUP)]


def motion(right, downwards=0):
    return pygame.Event(pygame.MOUSEMOTION, rel=(right, downwards))


def idle(frames):
    return [[]] * frames


def clock_of(script):
    """In place of pygame's. A function in the script is called, and the window is closed at its end."""
    frames = iter(script)

    class Clock:
        def tick(self, _):
            for event in next(frames, [pygame.Event(pygame.QUIT)]):
                event() if callable(event) else pygame.event.post(event)
            return FRAME_MS

    return Clock
