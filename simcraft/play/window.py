"""The window: a view of the world, under a bar of figures and beside the keys."""

import contextlib
import math
import os
import textwrap
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import matplotlib
import pygame

from simcraft.play.keys import Hint
from simcraft.play.scene import HEIGHT, WIDTH, Vitals
from simcraft.views import Picture
from simcraft_sim.errors import InputError
from simcraft_sim.malmo.handlers import FIELD_OF_VIEW

BAR, PANEL, STRIP, MARGIN, FULL_LIFE = 44, 280, 36, 14, 20
SIZE = WIDTH + PANEL, BAR + HEIGHT + STRIP
BACK, RAISED, TEXT, FAINT, LIFE, ACCENT = "#16181d", "#2e333d", "#f2f2f2", "#a4abb8", "#e5383b", "#ffd84d"
VIRTUAL_DRIVERS = ("dummy", "offscreen", "evdev")  # SDL's, which show nothing


class Frame(NamedTuple):
    picture: Picture
    aim: tuple[float, float] | None
    """The degrees right and down from the crosshair to where the mouse has aimed; None over a map."""
    vitals: Vitals
    reward: float
    episode: str
    hints: Sequence[Hint]
    banner: str


@contextlib.contextmanager
def display() -> Iterator[bool]:
    """Says whether it is a virtual one, which SDL also falls back on unasked."""
    try:
        pygame.display.init()
    except pygame.error as error:
        raise InputError(f"no window can be opened here ({error}); play on a machine with a display") from None
    try:
        virtual = pygame.display.get_driver() in VIRTUAL_DRIVERS
        if virtual and not os.environ.get("SDL_VIDEODRIVER"):
            raise InputError("no window can be opened here; play on a machine with a display")
        yield virtual
    finally:
        pygame.quit()


class Window:
    def __init__(self, title: str, goal: str, footnote: str) -> None:
        pygame.font.init()
        pygame.display.set_caption(title)
        self._screen = self._shown = pygame.display.set_mode(SIZE, pygame.RESIZABLE)
        pygame.key.stop_text_input()  # or a held key offers accents
        typeface = Path(matplotlib.get_data_path(), "fonts", "ttf", "DejaVuSans.ttf")  # pygame's own has no arrows
        self._large, self._small = pygame.Font(typeface, 18), pygame.Font(typeface, 14)
        self._goal, self._footnote = textwrap.shorten(goal, 60, placeholder="…"), footnote
        self._panel: tuple[object, pygame.Surface] | None = None

    def hold_mouse(self, held: bool) -> None:
        if held != pygame.mouse.get_relative_mode():
            pygame.mouse.set_relative_mode(held)

    def draw(self, frame: Frame) -> None:
        """A small window shows a large one, shrunk, so that it loses no words."""
        shown = self._shown
        shrink = max(SIZE[0] / shown.width, SIZE[1] / shown.height)
        self._screen = pygame.Surface((shown.width * shrink, shown.height * shrink), 0, shown) if shrink > 1 else shown
        self._draw(frame)
        if shrink > 1:
            pygame.transform.smoothscale(self._screen, shown.size, shown)
        pygame.display.flip()

    def _draw(self, frame: Frame) -> None:
        screen, (width, height) = self._screen, self._screen.get_size()
        screen.fill(BACK)
        area = pygame.Rect(0, BAR, width - PANEL, height - BAR - STRIP)
        picture = pygame.image.frombuffer(frame.picture.tobytes(), frame.picture.shape[1::-1], "RGB")
        place = picture.get_rect().fit(area)
        screen.blit(picture if place.size == picture.size else pygame.transform.smoothscale(picture, place.size), place)
        if frame.aim:
            self._draw_crosshair(place, frame.aim, frame.vitals.dug)
        self._draw_figures(frame, area.width)
        banner, note = self._large.render(frame.banner, True, ACCENT), self._small.render(self._footnote, True, FAINT)
        screen.blit(banner, banner.get_rect(midleft=(MARGIN, height - STRIP // 2)))
        if not frame.banner or banner.width + note.width + 3 * MARGIN <= width:
            screen.blit(note, note.get_rect(midright=(width - MARGIN, height - STRIP // 2)))
        if self._panel is None or self._panel[0] != (frame.hints, area.bottom):
            self._panel = (frame.hints, area.bottom), self._keys(frame.hints, area.bottom)
        screen.blit(self._panel[1], (area.right, 0))

    def _draw_crosshair(self, view: pygame.Rect, aim: tuple[float, float], dug: float) -> None:
        screen, (x, y) = self._screen, view.center
        for colour, arm, half in (("black", 11, 2), ("white", 10, 1)):
            screen.fill(colour, (x - arm, y - half, 2 * arm, 2 * half))
            screen.fill(colour, (x - half, y - arm, 2 * half, 2 * arm))
        if dug:
            screen.fill("black", (x - 31, y + 23, 62, 8))
            screen.fill(ACCENT, (x - 30, y + 24, 60 * min(dug, 1), 6))
        if math.hypot(*aim) > 0.5:
            focus = view.height / 2 / math.tan(math.radians(FIELD_OF_VIEW / 2))
            right, down = (focus * math.tan(math.radians(min(max(angle, -80), 80))) for angle in aim)
            ring = pygame.Rect(x + right - 8, y + down - 8, 16, 16).clamp(view)
            pygame.draw.circle(screen, "black", ring.center, 8, 4)
            pygame.draw.circle(screen, ACCENT, ring.center, 7, 2)

    def _draw_figures(self, frame: Frame, width: int) -> None:
        life, seconds, limit, _ = frame.vitals
        gauge = pygame.Rect(MARGIN + 80, BAR // 2 - 6, 80, 12)
        self._screen.fill(RAISED, gauge)
        self._screen.fill(LIFE, (gauge.topleft, (gauge.width * min(life / FULL_LIFE, 1), gauge.height)))
        time = f"Time {seconds:.1f}" + (f" of {limit:g} s" if limit else " s")
        figures = {f"Life {math.ceil(life)}": 0, f"Reward {frame.reward:,.2f}": 0.25, time: 0.49, frame.episode: 0.77}
        for words, share in figures.items():
            line = self._large.render(words, True, TEXT)
            self._screen.blit(line, line.get_rect(midleft=(MARGIN + share * width, BAR // 2)))

    def _keys(self, hints: Sequence[Hint], height: int) -> pygame.Surface:
        panel = pygame.Surface((PANEL, height))
        panel.fill(BACK)
        goal = self._small.render(self._goal, True, ACCENT, wraplength=PANEL - 2 * MARGIN)
        top = max(panel.blit(goal, (MARGIN, MARGIN)).bottom + 10, BAR)
        spacing = min(28, (height - top) // len(hints))
        for row, (keys, meaning) in enumerate(hints):
            x, y = MARGIN, top + row * spacing + spacing // 2
            for key in keys:
                label = self._small.render(key, True, TEXT)
                cap = pygame.Rect(x, y - spacing // 2 + 1, max(label.width + 10, 22), spacing - 4)
                pygame.draw.rect(panel, RAISED, cap, border_radius=4)
                panel.blit(label, label.get_rect(center=cap.center))
                x = cap.right + 4
            line = self._small.render(meaning, True, FAINT)
            x = max(x + 4, min(MARGIN + 84, PANEL - line.width - 4)) if len(meaning) < 24 else x + 4
            panel.blit(line, line.get_rect(midleft=(x, y - 1)))
        return panel
