"""ClassroomDecorator: a grid of rooms, and a path through obstacles to a goal. Malmo's random calls, in its order."""

import itertools
import re
from collections.abc import Sequence
from dataclasses import astuple

from simcraft_sim.compiled.kernels import inline_rule
from simcraft_sim.errors import MissionError
from simcraft_sim.mission.elements import ClassroomDecorator, Complexity, DrawBlock, DrawCuboid, Drawing, Specification
from simcraft_sim.mission.java_random import JavaRandom, dealt, next_double, next_gaussians, next_int, seeded
from simcraft_sim.mission.masonry import (
    FLOOR_HEIGHT,
    PALETTES,
    ROOM_HEIGHT,
    Draws,
    Palette,
    Passage,
    Room,
    Wall,
    floor_over,
)
from simcraft_sim.mission.problems import UnluckyError

FEET, STOREY = 55, ROOM_HEIGHT + FLOOR_HEIGHT
SMALLEST, LARGEST = 7, 50
LONGEST_UNDIVIDED = 2 * SMALLEST
GROWTH = 3 * (SMALLEST + 1)
"""What the highest complexity adds to a side."""

Index = tuple[int, ...]
"""A room's storey, and its place from the west and from the north."""
Crossing = tuple[Index, Index]
SOUTH, NORTH, EAST, WEST, UP, DOWN = _WAYS = (0, 0, 1), (0, 0, -1), (0, 1, 0), (0, -1, 0), (1, 0, 0), (-1, 0, 0)


def own_seed(decorator: ClassroomDecorator) -> int | None:
    """What Java can parse as a 32-bit integer. With anything else, even a space, Malmo leaves the room to chance."""
    found = re.fullmatch(r"([+-]?)0*(\d{1,10})", decorator.seed or "")
    seed = int(found[1] + found[2]) if found else None
    return seed if seed is not None and -(1 << 31) <= seed < 1 << 31 else None


def classroom(decorator: ClassroomDecorator, seed: int) -> tuple[list[Drawing], tuple[float, float, float]]:
    """What it draws, and where it moves the agent's start to. `seed` is for a decorator that has none."""
    random = seeded(seed if (own := own_seed(decorator)) is None else own)
    name = list(PALETTES)[next_int(random, len(PALETTES))] if decorator.palette == "random" else decorator.palette
    palette, building = PALETTES.get(name, PALETTES["dungeon"]), _Building(decorator.plan, random)
    first, last = building.connect()
    draws = list(building.draws(palette))
    goal, start = _goal_and_start(random, first, last)
    return [*draws, DrawBlock(*goal, type=palette.goal)], start


@inline_rule
def goal_and_start(
    random: JavaRandom, width: int, length: int
) -> tuple[tuple[int, int, int], tuple[float, float, float]]:
    """In a single room. Malmo first picks a division, which does not fit, and shuffles the six ways out."""
    next_double(random)
    for ways in range(6, 1, -1):
        next_int(random, ways)
    room = Room(0, FEET, 0, width, length)
    return _goal_and_start(random, room, room)


@inline_rule
def _goal_and_start(
    random: JavaRandom, first: Room, last: Room
) -> tuple[tuple[int, int, int], tuple[float, float, float]]:
    """The start, too, goes by the last room's width."""
    goal = last.x + 2 + next_int(random, last.width - 4), last.y, last.z + last.length - 2
    return goal, (first.x + next_int(random, last.width - 2) + 0.5, first.y + 1.0, first.z + 0.5)


def bare_room(width: int, height: int, length: int, palette: Palette) -> Draws:
    """A single room without its goal. Any height beyond the room and its ceiling is a hollow above them."""
    return _Building(Specification(width, height, length), seeded(0)).draws(palette)


class _Odds:
    """Malmo's weighted pick. Counts are used up, and once they all are, the choices are equally likely."""

    def __init__(self, weights: Sequence[float], total: float | None = None) -> None:
        self._used_up = total is None
        self._weights = list(weights) if any(weights) else [1, *weights[1:]]
        self._total = total or sum(self._weights)

    @classmethod
    def of_complexity(cls, count: int, complexity: float) -> "_Odds":
        """The simplest choices get an even share each, while the complexity lasts."""
        total = left = (1 - complexity) / count + complexity
        weights = []
        for _ in range(count):
            weights.append(min(1 / count, left))
            left -= weights[-1]
        return cls(weights, total)

    def pick(self, random: JavaRandom) -> int:
        left = itertools.accumulate((-weight for weight in self._weights), initial=next_double(random) * self._total)
        choice = next((index for index, rest in enumerate(left, -1) if rest < 0), None)
        choice = next_int(random, len(self._weights)) if choice is None else choice
        if self._used_up and self._weights[choice]:
            self._weights[choice] -= 1
            self._total -= 1
        return choice


class _Building:
    def __init__(self, plan: Specification | Complexity, random: JavaRandom) -> None:
        self._plan, self._random = plan, random
        if isinstance(plan, Complexity):
            width, length = (
                max(int(2 * each + plan.building * GROWTH + SMALLEST), SMALLEST) for each in next_gaussians(random)
            )
            self._sides = width, max(width, length) * ROOM_HEIGHT // SMALLEST, length
            kinds = (3, plan.division), (5, plan.obstacle), (3, plan.obstacle)
            divisions, self._walls, self._floors = itertools.starmap(_Odds.of_complexity, kinds)
            self._hints = 1 - plan.hint
        else:
            self._sides, counts = (plan.width, plan.height, plan.length), astuple(plan)[4:-1]
            if not SMALLEST <= min(self._sides) <= max(self._sides) <= LARGEST or min(counts) < 0:
                limits = f"sides from {SMALLEST} to {LARGEST}, and no negative counts"
                raise MissionError(f"the <specification> of <ClassroomDecorator> must have {limits}")
            divisions, self._walls, self._floors = map(_Odds, (counts[:3], counts[3:8], counts[8:]))
            self._hints = plan.hint_likelihood
        self._rooms = self._divide(divisions)
        self._ways = list(_WAYS)
        list(itertools.islice(dealt(random, self._ways), len(_WAYS) - 1))
        self._passages: dict[frozenset[Index], Passage] = {}
        self._joined: set[Index] = set()

    def _divide(self, divisions: _Odds) -> dict[Index, Room]:
        """Until the division that is picked does not fit."""
        width, height, length = self._sides
        storeys, lengths, widths = 1, [range(length)], [range(width)]
        while True:
            spans = (lengths, widths, None)[divisions.pick(self._random)]
            if spans is None:
                if storeys * STOREY + ROOM_HEIGHT > height:
                    break
                storeys += 1
                continue
            if not any(spare := [max(len(span) - LONGEST_UNDIVIDED, 0) for span in spans]):
                break
            index = _Odds(spare).pick(self._random)
            extra = next_int(self._random, min(3, spare[index])) if isinstance(self._plan, Complexity) else 0
            spans[index : index + 1] = spans[index][: SMALLEST + extra], spans[index][SMALLEST + extra + 1 :]
        return {
            (storey, column, row): Room(xs.start, FEET + storey * STOREY, zs.start, len(xs), len(zs))
            for storey, (column, xs), (row, zs) in itertools.product(
                range(storeys), enumerate(widths), enumerate(lengths)
            )
        }

    def connect(self) -> tuple[Room, Room]:
        """Lays the path to the goal, and then joins the other rooms to it. Gives the path's first and last room."""
        plan, count = self._plan, len(self._rooms)
        if isinstance(plan, Specification):
            wanted = min(plan.path_length or count, count - 1)
        else:
            wanted = int((1 - 0.25 * plan.path) * count) - 1
        first = last = next(iter(self._rooms))
        if wanted > 0:
            path = next(filter(None, (self._path(room, wanted) for room in self._rooms)), [])
            if len(path) < wanted:
                raise UnluckyError("<ClassroomDecorator> finds no path to its goal with this seed, as in Malmo")
            first, last = path[0][0], path[-1][1]
            self._open(path, [next_double(self._random) < self._hints for _ in path])
        self._joined.add(first)
        for room in self._rooms:
            if room not in self._joined:
                path = [(there, here) for here, there in self._path(room, count)]
                self._open(path, [False] * len(path))
        return self._rooms[first], self._rooms[last]

    def _path(self, start: Index, crossings: int) -> list[Crossing]:
        """Depth first, to a joined room or for this many crossings. As in Malmo, a dead end loses the way so far."""
        path: list[Crossing] = []
        visited = set()

        def search(here: Index, left: int) -> bool:
            visited.add(here)
            for way in self._ways:
                if (there := _beside(here, way)) in self._rooms and there not in visited:
                    path.append((here, there))
                    if there in self._joined or left == 1 or search(there, left - 1):
                        return True
            path.clear()
            return False

        search(start, crossings)
        return path

    def _open(self, path: list[Crossing], hints: list[bool]) -> None:
        for (here, there), hinted in zip(path, hints, strict=True):
            odds = self._walls if here[0] == there[0] else self._floors
            self._passages[frozenset((here, there))] = Passage(odds.pick(self._random), hinted, here < there)
            self._joined |= {here, there}

    def draws(self, palette: Palette) -> Draws:
        width, height, length = self._sides
        yield DrawCuboid(0, FEET, 0, width - 1, FEET + height - 1, length - 1, type="air")
        for (index, room), way in itertools.product(self._rooms.items(), (SOUTH, NORTH, EAST, WEST, DOWN, UP)):
            beyond = _beside(index, way)
            outer, passage = beyond not in self._rooms, self._passages.get(frozenset((index, beyond)))
            if beyond < index and not outer:
                continue  # the room beyond has drawn it
            if way in (UP, DOWN):
                yield from floor_over(room._replace(y=room.y - STOREY * (way == DOWN)), outer, passage, palette)
            else:
                yield from Wall(room, way in (SOUTH, NORTH), beyond > index, palette, self._random).draws(
                    outer, passage
                )


def _beside(index: Index, way: Index) -> Index:
    return index[0] + way[0], index[1] + way[1], index[2] + way[2]
