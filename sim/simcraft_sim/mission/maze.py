"""MazeDecorator: its materials, and its layout as a drawing."""

import itertools
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from simcraft_sim.errors import MissionError
from simcraft_sim.mission import elements as xml
from simcraft_sim.mission.java_random import JavaRandom, next_int, seeded
from simcraft_sim.mission.maze_layout import Layout

START, END, FLOOR, PATH, OPTIMAL_PATH, SUBGOAL, GAP, WAYPOINT = range(8)
"""The parts, in the order in which Malmo picks their materials and heights."""


class Column(NamedTuple):
    type: str
    colour: str | None
    variant: str | None
    height: int = 1

    @property
    def material(self) -> dict[str, Any]:
        return {"type": self.type, "colour": self.colour, "variant": self.variant}


class Maze(NamedTuple):
    draws: list[xml.Drawing]
    start: tuple[float, float, float]
    exit: xml.MarkerQuit
    subgoals: tuple[xml.MarkerQuit, ...]


def is_random(maze: xml.MazeDecorator) -> bool:
    has_choices = any(len(words.split()) > 1 for part in _parts(maze) if part for words in _lists(part))
    return maze.seed == "random" or (maze.material_seed == "random" and has_choices)


def maze_of(maze: xml.MazeDecorator, seed: int) -> Maze:
    """`seed` stands for the clock, which Malmo reads for the word `random`."""
    site, (columns, layout) = maze.site, _begun(maze, seed)
    path = layout.carve()
    waypoints = layout.waypoints(maze.waypoints.quantity) if maze.waypoints else []
    turns = layout.turns(path, columns[GAP].height > columns[OPTIMAL_PATH].height and columns[GAP].type != "air")

    parts = np.where(layout.floor, PATH, GAP)
    for part, cells in ((OPTIMAL_PATH, path), (SUBGOAL, turns[1:-1])):
        for x, z in map(layout.place, cells):
            parts[z, x] = part
    marks = [draw for cell in waypoints for draw in _waypoint(maze, layout, cell, columns, parts)]
    for part, cell in ((START, layout.start), (END, layout.end)):
        parts[layout.place(cell)[::-1]] = part

    def above(cell: int, part: int = OPTIMAL_PATH) -> tuple[float, float, float]:
        x, z = (site.scale * (at + 0.5) for at in layout.place(cell))
        return site.x_origin + x, site.y_origin + columns[part].height + 1.0, site.z_origin + z

    return Maze(
        [*_ground(site, columns[FLOOR]), *_pavement(site, columns, parts), *marks],
        above(layout.start, START),
        xml.MarkerQuit(*above(layout.end), 0.5 + site.scale / 2, maze.quit.description if maze.quit else ""),
        tuple(xml.MarkerQuit(*above(cell), 1.0, f"MazeSubpoint_{count}") for count, cell in enumerate(turns, 1)),
    )


def sketch_of(maze: xml.MazeDecorator) -> Iterator[xml.Drawing]:
    """Its ground, and one of each thing that it might draw, whatever the seed."""
    _check(maze)
    if maze.seed != "random":
        _begun(maze, 0)
    corner = maze.site.x_origin, maze.site.y_origin, maze.site.z_origin
    yield from _ground(maze.site, Column("stone", None, None))
    for part in filter(None, _parts(maze)):
        shape = xml.DrawItem if isinstance(part, xml.WaypointItem) else xml.DrawBlock
        for name in dict.fromkeys(part.type.split()):
            yield shape(*corner, type=name)


def _begun(maze: xml.MazeDecorator, seed: int) -> tuple[list[Column], Layout]:
    """All that is drawn by chance before the first gap, which is as far as a seed can fail."""
    _check(maze)
    seeds = maze.seed, maze.material_seed or maze.seed
    random, material_random = (seeded(seed if word == "random" else _seed(word)) for word in seeds)
    return _columns(maze, material_random, random), Layout(maze, random)


def _check(maze: xml.MazeDecorator) -> None:
    if min(maze.site.width, maze.site.length, maze.site.scale) < 1:
        raise MissionError("<SizeAndPosition> in <MazeDecorator> must have a width, length and scale of at least 1")
    for word in {maze.seed, maze.material_seed or "random"} - {"random"}:
        _seed(word)
    for part in _parts(maze):
        if isinstance(part, xml.MazeBlock) and not 0 <= part.height_variance < 1 << 30:
            raise MissionError(f"<MazeDecorator> fails in Malmo with a heightVariance of {part.height_variance}")
        if isinstance(part, xml.WaypointItem) and not part.type:
            raise MissionError("<WaypointItem> in <MazeDecorator> needs a type")


def _seed(word: str) -> int:
    if len(digits := word.lstrip("0") or "0") > 19 or not 0 <= int(digits) < 1 << 63:
        raise MissionError("<MazeDecorator> fails in Malmo with a seed that does not fit in 63 bits")
    return int(digits)


def _parts(maze: xml.MazeDecorator) -> list[xml.Material | None]:
    mark = maze.waypoints.mark if maze.waypoints else None
    return [maze.start, maze.end, maze.floor, maze.path, maze.optimal_path, maze.subgoal, maze.gap, mark]


def _lists(part: xml.Material) -> tuple[str, str, str]:
    return part.type, part.colour, part.variant


def _columns(maze: xml.MazeDecorator, material_random: JavaRandom, random: JavaRandom) -> list[Column]:
    """A part that is left out is like the one before it."""

    def pick(words: str) -> str | None:
        choices = words.split()
        return choices[next_int(material_random, len(choices))] if choices else None

    columns: list[Column] = []
    for index, part in enumerate(_parts(maze)):
        if part is None:
            columns.append(columns[-1])
            continue
        name, colour, variant = map(pick, _lists(part))
        height = columns[PATH].height if index == WAYPOINT else 0
        if isinstance(part, xml.MazeBlock) and index not in (FLOOR, WAYPOINT):
            spread = part.height_variance
            height = part.height + (next_int(random, 2 * spread + 1) - spread if spread else 0)
        columns.append(Column(name or "air", colour, variant, height))
    return columns


def _ground(site: xml.SizeAndPosition, floor: Column) -> Iterator[xml.Drawing]:
    corner = site.x_origin, site.y_origin, site.z_origin
    east, south = site.x_origin + site.width * site.scale - 1, site.z_origin + site.length * site.scale - 1
    yield xml.DrawCuboid(*corner, east, site.y_origin + max(site.height - 1, 0), south, type="air")
    yield xml.DrawCuboid(*corner, east, site.y_origin, south, **floor.material)


def _pavement(site: xml.SizeAndPosition, columns: list[Column], parts: NDArray[Any]) -> Iterator[xml.Drawing]:
    alike = np.array([columns.index(column) for column in columns])
    for part, x0, z0, x1, z1 in _rectangles(alike[parts].tolist()):
        column = columns[part]
        if column.height >= (max(site.height, 1) if column.type == "air" else 1):
            x0, x1 = (site.x_origin + site.scale * x for x in (x0, x1))
            z0, z1 = (site.z_origin + site.scale * z for z in (z0, z1))
            top = site.y_origin + column.height
            yield xml.DrawCuboid(x0, site.y_origin + 1, z0, x1 - 1, top, z1 - 1, **column.material)


def _rectangles(rows: list[list[int]]) -> Iterator[tuple[int, int, int, int, int]]:
    """Covers the grid with few rectangles of like cells. Each is its value, its first x and z, and those just past."""
    for z, row in enumerate(rows):
        x = 0
        for value, run in [(value, list(run)) for value, run in itertools.groupby(row)]:
            first, x, south = x, x + len(run), z + 1
            if value >= 0:
                while south < len(rows) and rows[south][first:x] == run:
                    rows[south][first:x], south = [-1] * len(run), south + 1
                yield value, first, z, x, south


def _waypoint(
    maze: xml.MazeDecorator, layout: Layout, cell: int, columns: list[Column], parts: NDArray[Any]
) -> Iterator[xml.Drawing]:
    """An item over the middle of the cell, or another block in place of that one column."""
    site, mark, (x, z) = maze.site, columns[WAYPOINT], layout.place(cell)
    y, height = site.y_origin, columns[parts[z, x]].height
    x, z = (origin + site.scale * at + site.scale // 2 for origin, at in ((site.x_origin, x), (site.z_origin, z)))
    if maze.waypoints and isinstance(maze.waypoints.mark, xml.WaypointItem):
        yield xml.DrawItem(x, y + height + 1, z, **mark.material)
    elif cell != layout.start:
        if height > max(mark.height, 0):
            yield xml.DrawCuboid(x, y + 1, z, x, y + height, z, type="air")
        if mark.height > 0:
            yield xml.DrawCuboid(x, y + 1, z, x, y + mark.height, z, **mark.material)
