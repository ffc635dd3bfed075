"""What the tasks' pictures share."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

CAPTION = 20  # pixels


class Look(NamedTuple):
    letter: str
    colour: str


PLAYER = Look("@", "#2450d8")


def seen_in(senses: Any, *kinds: int) -> Any:
    """The nearby entities of these kinds."""
    entities = senses["entities"][: senses["entity_count"]]
    return entities[np.isin(entities["kind"], kinds)]


def captioned(image: Image.Image, words: str) -> NDArray[np.uint8]:
    """With the words in the strip that was left at the bottom."""
    pen = ImageDraw.Draw(image)
    pen.rectangle((0, image.height - CAPTION, image.width, image.height), "black")
    pen.text((6, image.height - CAPTION + 3), words, "white", font_size=12)
    return np.array(image)
