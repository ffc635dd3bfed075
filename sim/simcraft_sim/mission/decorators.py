"""Decorators that make up their own drawing, as plain drawings."""

import dataclasses

from simcraft_sim.mission.classroom import classroom, own_seed
from simcraft_sim.mission.elements import ClassroomDecorator, DrawingDecorator, Mission

VARIANTS = 64


def drawn_out(mission: Mission, seed: int = 0) -> Mission:
    """With only `DrawingDecorator`s, and the placement that the others give. `seed` is for those that have none."""
    decorators, placement = [], mission.placement
    for decorator in mission.decorators:
        if isinstance(decorator, ClassroomDecorator):
            draws, placement = classroom(decorator, placement, seed)
            decorators.append(DrawingDecorator(tuple(draws)))
        else:
            decorators.append(decorator)
    return dataclasses.replace(mission, decorators=tuple(decorators), placement=placement)


def is_unseeded(mission: Mission) -> bool:
    """Whether Malmo would draw it differently each time."""
    return any(isinstance(each, ClassroomDecorator) and own_seed(each) is None for each in mission.decorators)


def variants_of(mission: Mission) -> list[Mission]:
    """The mission drawn out, with each of the first few seeds if it is unseeded."""
    return [drawn_out(mission, seed) for seed in range(VARIANTS if is_unseeded(mission) else 1)]
