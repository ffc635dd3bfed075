"""The few things that run though they are not simulated, because they rarely decide an episode."""

import functools
import logging
from collections.abc import Iterator

from simcraft_sim.blocks import BY_NAME, IS_LAVA, IS_WATER, KIND, TRAITS
from simcraft_sim.mission.elements import DrawItem, Mission
from simcraft_sim.mission.flat import flat_world


def approximations(mission: Mission) -> Iterator[str]:
    flat = flat_world(mission.world.generator_string)
    blocks = {BY_NAME[draw.type].kind for draw in mission.draws if not isinstance(draw, DrawItem)}
    if mission.allow_spawning:
        yield "no mobs spawn naturally"
    if mission.weather != "clear":
        yield "the weather stays clear"
    if flat.decorated:
        yield "the terrain has no decoration, lakes or dungeons"
    if any(TRAITS[state & KIND] & (IS_WATER | IS_LAVA) for state in {*blocks, *flat.layers}):
        yield "liquids lie still"
    if any(isinstance(draw, DrawItem) for draw in mission.draws):
        yield "items neither fall nor get picked up"


def name_approximations(mission: Mission) -> None:
    for approximation in approximations(mission):
        _name_once(approximation)


@functools.cache
def _name_once(approximation: str) -> None:
    logging.getLogger("simcraft").warning("Approximated: %s.", approximation)
