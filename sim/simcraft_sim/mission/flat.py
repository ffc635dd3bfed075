"""The generator string of a flat world: `version;layers;biome;features`."""

import re
from typing import NamedTuple

from simcraft_sim.blocks import BY_KIND, FIRE, KIND, state_with
from simcraft_sim.errors import MissionError

HEIGHT = 256
DEFAULT_LAYERS = "7,2*3,2"
HUMID_BIOMES = {"6", "14", "15", "21", "22", "23", "134", "149", "151"}  # swamps, mushroom islands, jungles
DECORATIONS = ("decoration", "lake", "lava_lake", "dungeon")


class FlatWorld(NamedTuple):
    layers: tuple[int, ...]
    """The block state at each height, from 0 to 255."""
    humid: bool
    decorated: bool


def flat_world(generator: str) -> FlatWorld:
    version, *parts = generator.split(";") if ";" in generator else ("0", generator)
    layers = _layers(parts[0], int(version)) if version in ("0", "1", "2", "3") else None
    if layers is None:
        # Minecraft makes its default world from a string that it cannot parse.
        return flat_world(f"3;{DEFAULT_LAYERS};1;")
    if any(state & KIND == FIRE for state in layers):
        raise MissionError("a flat world's layer of fire is not simulated; draw it")
    biome, features = [*parts, "", ""][1:3]
    decorated = any(feature.split("(")[0] in DECORATIONS for feature in features.split(","))
    return FlatWorld(tuple(layers + [0] * HEIGHT)[:HEIGHT], biome in HUMID_BIOMES, decorated)


def _layers(text: str, version: int) -> list[int] | None:
    times, block = (r"\*", r"\d{1,9}|[a-z_][a-z_0-9]*") if version == 3 else ("x", r"\d{1,9}")
    layer = re.compile(rf"(?:(\d{{1,9}}){times})?(?:minecraft:)?({block})(?::(\d{{1,9}}))?", re.ASCII)
    matches = [layer.fullmatch(part) for part in text.rstrip(",").split(",")]
    layers: list[int] = []
    if not all(matches):
        return None
    for count, name, meta in (match.groups() for match in matches if match):
        if name.isdigit() and int(name) not in BY_KIND:
            raise MissionError(f"the block with id {name}, in the generator string, is none of Minecraft 1.11.2's")
        state = state_with(BY_KIND[int(name)].name if name.isdigit() else name, int(meta or 0) * (int(meta or 0) < 16))
        layers += [state] * min(int(count or 1), HEIGHT - len(layers))
    return layers
