"""All that keeps a mission file from running, or that is approximated in it. Nothing here compiles."""

import dataclasses
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from simcraft_sim.capacity import Capacity
from simcraft_sim.errors import InputError
from simcraft_sim.malmo.handlers import HandlerTable
from simcraft_sim.mission import elements as xml
from simcraft_sim.mission.approximations import approximated
from simcraft_sim.mission.decorators import check_decorators, sketch
from simcraft_sim.mission.document import read_bytes, root_of
from simcraft_sim.mission.flat import flat_world
from simcraft_sim.mission.level import levels_of, rows_of
from simcraft_sim.mission.outline import Outline
from simcraft_sim.mission.problems import Kind, Problem, ProblemError
from simcraft_sim.mission.reader import Reader, tag_of
from simcraft_sim.mission.shapes import check_size

MAX_PROBLEMS = 1000


def problems_of(path: str | Path) -> list[Problem]:
    """In the order of their lines. The mission runs if all of them are approximations."""
    problems: list[Problem] = []

    def report(problem: Problem) -> None:
        if len(problems) == MAX_PROBLEMS:
            raise ProblemError(problem._replace(message=f"the check stops here, after {MAX_PROBLEMS:,} problems"))
        problems.append(problem)

    try:
        _Check(report, root_of(read_bytes(path))).run()
    except ProblemError as error:
        problems.append(error.problem)
    return sorted(problems, key=lambda problem: problem.line)


class _Check(Reader):
    """It gives the parts of a mission one at a time to what loads them, so that each refusal has its line."""

    def __init__(self, report: Callable[[Problem], None], root: Any) -> None:
        super().__init__(report)
        self._root = root
        self._nodes: dict[int, tuple[object, Any]] = {}

    def build(self, outline: Outline, node: Any) -> Any:
        element = super().build(outline, node)
        self._nodes[id(element)] = element, node  # kept, so that no other gets its id
        return element

    def run(self) -> None:
        mission = self.read(self._root)
        if not self._passes(mission.world, flat_world, mission.world.generator_string):
            mission = dataclasses.replace(mission, world=xml.FlatWorldGenerator())
        self._passes(mission.placement, levels_of, [xml.Mission(placement=mission.placement)])
        self._passes("Description", partial(levels_of, set_up=True), [xml.Mission(description=mission.description)])
        self._check_handlers(mission)
        mission = dataclasses.replace(mission, decorators=tuple(self._sound_decorators(mission)))
        firsts: dict[str, object] = {}
        for element, words in approximated(mission):
            firsts.setdefault(words, element)
        for words, element in firsts.items():
            self._note(element, "approximated", words)

    def _check_handlers(self, mission: xml.Mission) -> None:
        if not _refusal(HandlerTable, mission):
            return
        things = mission.inventory.things if mission.inventory else ()
        sound = [self._passes(each, HandlerTable, xml.Mission(inventory=xml.Inventory((each,)))) for each in things]
        for handler in mission.handlers:
            if _refusal(HandlerTable, alone := xml.Mission(handlers=(handler,))):
                parts = [self._passes(at, HandlerTable, xml.Mission(handlers=(part,))) for at, part in _parts(handler)]
                sound.append(all(parts) and self._passes(handler, HandlerTable, alone))
        if all(sound):
            self._passes("AgentHandlers", HandlerTable, mission)

    def _sound_decorators(self, mission: xml.Mission) -> Iterator[xml.Decorator]:
        if not mission.placement and self._root.find(".//{*}Placement") is not None:
            mission = dataclasses.replace(mission, placement=xml.Placement(0, 0, 0))  # its fault is reported already
        made_up = [each for each in mission.decorators if not isinstance(each, xml.DrawingDecorator)]
        may_make_up, draws = made_up and self._passes(made_up[0], check_decorators, mission), []
        for decorator in mission.decorators:
            if isinstance(decorator, xml.DrawingDecorator):
                draws += [draw for draw in decorator.draws if self._passes(draw, _check_draws, draw)]
                yield decorator
            elif may_make_up and self._passes(decorator, lambda each: _check_draws(*sketch(each)), decorator):
                draws += sketch(decorator)
                yield decorator
        self._passes("ServerHandlers", _check_room, draws)

    def _passes(self, element: object, check: Callable[[Any], object], subject: object) -> bool:
        if message := _refusal(check, subject):
            self._note(element, "unsupported", message)
        return not message

    def _note(self, element: object, kind: Kind, message: str) -> None:
        """An element that the file leaves out is blamed on its <ServerSection>."""
        if id(element) in self._nodes:
            node = self._nodes[id(element)][1]
        else:
            tags = [element, "ServerSection"] if isinstance(element, str) else ["ServerSection"]
            node = next((node for tag in tags for node in self._root.iter(f"{{*}}{tag}")), self._root)
        self._report(Problem(node.sourceline, tag_of(node), kind, message))


def _refusal(check: Callable[[Any], object], subject: object) -> str:
    try:
        check(subject)
    except InputError as error:
        return str(error)
    return ""


def _parts(handler: Any) -> Iterator[tuple[object, Any]]:
    """Each of its entries, with a handler that has only that one."""
    for field in dataclasses.fields(handler):
        if isinstance(entries := getattr(handler, field.name), tuple):
            yield from ((entry, dataclasses.replace(handler, **{field.name: (entry,)})) for entry in entries)


def _check_draws(*draws: xml.Drawing) -> None:
    check_size(draws)
    for draw in draws:
        rows_of(draw, [])


def _check_room(draws: list[xml.Drawing]) -> None:
    Capacity.for_levels(levels_of([xml.Mission(decorators=(xml.DrawingDecorator(tuple(draws)),))]), Capacity())
