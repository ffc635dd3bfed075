"""The few things that run though they are not simulated, because they rarely decide an episode."""

import functools
import logging
from collections.abc import Iterator

from simcraft_sim.mission.elements import Mission
from simcraft_sim.mission.flat import flat_world


def approximations(mission: Mission) -> Iterator[str]:
    flat = flat_world(mission.world.generator_string)
    if mission.allow_spawning:
        yield "no mobs spawn naturally"
    if mission.weather != "clear":
        yield "the weather stays clear"
    if flat.decorated:
        yield "the terrain has no decoration, lakes or dungeons"


def name_approximations(mission: Mission) -> None:
    for approximation in approximations(mission):
        _name_once(approximation)


@functools.cache
def _name_once(approximation: str) -> None:
    logging.getLogger("simcraft").warning("Approximated: %s.", approximation)
