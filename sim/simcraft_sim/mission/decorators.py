"""Decorators that make up their own drawing, as plain drawings."""

import contextlib
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from simcraft_sim.errors import MissionError
from simcraft_sim.mission import elements as xml
from simcraft_sim.mission.classroom import classroom, own_seed
from simcraft_sim.mission.maze import is_random, maze_of, sketch_of
from simcraft_sim.mission.problems import UnluckyError

VARIANTS = 64
ATTEMPTS = 64
MAX_MADE_UP, MAX_MAZE_CELLS = 64, 1 << 16


def drawn_out(mission: xml.Mission, seed: int = 0) -> xml.Mission:
    """With only `DrawingDecorator`s, and the placement and handlers that the others give.

    `seed` is for those that have none. Where Malmo would fail by bad luck, they try again.
    """
    check_decorators(mission)
    decorators = []
    for index, decorator in enumerate(mission.decorators):
        if not isinstance(decorator, xml.DrawingDecorator):
            mission, decorator = _tried(mission, decorator, int(seed) % (1 << 64), index)
        decorators.append(decorator)
    return replace(mission, decorators=tuple(decorators))


def is_unseeded(mission: xml.Mission) -> bool:
    """Whether Malmo would draw it differently each time."""
    return any(map(_is_unseeded, mission.decorators))


def variants_of(mission: xml.Mission) -> list[xml.Mission]:
    """The mission drawn out, with each of the first few seeds if it is unseeded."""
    return [drawn_out(mission, seed) for seed in range(VARIANTS if is_unseeded(mission) else 1)]


def sketch(decorator: xml.Decorator) -> Iterable[xml.Drawing]:
    """Enough of its drawing to tell what it is made of, without laying out a maze."""
    if isinstance(decorator, xml.MazeDecorator):
        return sketch_of(decorator)
    if isinstance(decorator, xml.DrawingDecorator):
        return decorator.draws
    return drawn_out(xml.Mission(decorators=(decorator,), placement=xml.Placement(0, 0, 0))).draws


def check_decorators(mission: xml.Mission) -> None:
    made_up = [each for each in mission.decorators if not isinstance(each, xml.DrawingDecorator)]
    if len(made_up) > MAX_MADE_UP:
        raise MissionError(f"the mission has {len(made_up):,} mazes and classrooms, over the limit of {MAX_MADE_UP}")
    cells = sum(abs(each.site.width * each.site.length) for each in made_up if isinstance(each, xml.MazeDecorator))
    if cells > MAX_MAZE_CELLS:
        raise MissionError(f"the mission's mazes have {cells:,} cells, over the limit of {MAX_MAZE_CELLS:,}")
    if made_up and mission.placement is None:
        name = type(made_up[0]).__name__
        raise MissionError(f"<{name}> fails in Malmo without a <Placement>, whose yaw and pitch it keeps")


def _is_unseeded(decorator: xml.Decorator) -> bool:
    if isinstance(decorator, xml.MazeDecorator):
        return is_random(decorator)
    return isinstance(decorator, xml.ClassroomDecorator) and own_seed(decorator) is None


def _tried(
    mission: xml.Mission, decorator: xml.ClassroomDecorator | xml.MazeDecorator, seed: int, index: int
) -> tuple[xml.Mission, xml.DrawingDecorator]:
    # Java's first numbers are nearly the same for neighbouring seeds, so these are stirred.
    *seeds, last = np.random.SeedSequence((seed, index)).generate_state(ATTEMPTS, np.uint64).tolist()
    for stirred in seeds if _is_unseeded(decorator) else ():
        with contextlib.suppress(UnluckyError):
            return _decorated(mission, decorator, stirred)
    return _decorated(mission, decorator, last)


def _decorated(
    mission: xml.Mission, decorator: xml.ClassroomDecorator | xml.MazeDecorator, seed: int
) -> tuple[xml.Mission, xml.DrawingDecorator]:
    handlers = list(mission.handlers)
    if isinstance(decorator, xml.ClassroomDecorator):
        draws, (x, y, z) = classroom(decorator, seed)
    else:
        draws, (x, y, z), way_out, subgoals = maze_of(decorator, seed)
        if decorator.quit:  # XML has room for one handler of a kind, so this marker joins the mission's own
            own = [each for each in handlers if isinstance(each, xml.AgentQuitFromReachingPosition)]
            markers = (*(marker for each in own for marker in each.markers), way_out)
            handlers = [*(each for each in handlers if each not in own), xml.AgentQuitFromReachingPosition(markers)]
        if decorator.navigation:  # the later observation overwrites the earlier
            handlers = [each for each in handlers if not isinstance(each, xml.ObservationFromSubgoalPositionList)]
            handlers.append(xml.ObservationFromSubgoalPositionList(subgoals))
    placement = mission.placement and replace(mission.placement, x=x, y=y, z=z)
    return replace(mission, placement=placement, handlers=tuple(handlers)), xml.DrawingDecorator(tuple(draws))
