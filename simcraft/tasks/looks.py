"""What the tasks' pictures share."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

CAPTION = 20  # pixels


class Look(NamedTuple):
    letter: str
    colour: str


PLAYER, GAZE = Look("@", "#2450d8"), "#fff3a3"


def seen_in(senses: Any, *kinds: int) -> Any:
    """The nearby entities of these kinds."""
    entities = senses["entities"][: senses["entity_count"]]
    return entities[np.isin(entities["kind"], kinds)]


def draw_gaze(pen: ImageDraw.ImageDraw, at: tuple[float, float], yaw: float, length: float) -> None:
    (x, z), angle = at, math.radians(yaw)
    pen.line((x, z, x - length * math.sin(angle), z + length * math.cos(angle)), GAZE, 2)


def mark(letters: NDArray[np.str_], corner: int | tuple[int, int], body: Any, look: Look) -> None:
    """Put a body's letter on a plan whose first cell has this z and x, or on its edge."""
    cell = np.floor([body["z"], body["x"]]).astype(int) - corner
    letters[tuple(np.clip(cell, 0, np.subtract(letters.shape, 1)))] = look.letter


def captioned(image: Image.Image, words: str) -> NDArray[np.uint8]:
    """With the words in the strip that was left at the bottom."""
    pen = ImageDraw.Draw(image)
    pen.rectangle((0, image.height - CAPTION, image.width, image.height), "black")
    pen.text((6, image.height - CAPTION + 3), words, "white", font_size=12)
    return np.array(image)
