"""Which cells of a MazeDecorator's grid are gaps, and the way through them. Malmo's random calls, in its order."""

import itertools
import math

import numba
import numpy as np
from numpy.typing import NDArray

from simcraft_sim.mission.elements import MazeDecorator
from simcraft_sim.mission.java_random import JavaRandom, dealt, next_float, next_int
from simcraft_sim.mission.problems import UnluckyError

_STEPS = ((-1, 0), (1, 0), (0, -1), (0, 1), (-1, 1), (-1, -1), (1, 1), (1, -1))
_SAMPLES_A_CELL, _CLEARANCE = 5, 0.2


class Layout:
    """A cell is an index into the grid, which is given a rim of gaps so that no step leaves it."""

    def __init__(self, maze: MazeDecorator, random: JavaRandom) -> None:
        self._maze, self._random = maze, random
        self._width, self._length = maze.site.width, maze.site.length
        self._steps = np.array([dx + dz * (self._width + 2) for dx, dz in _STEPS[: 8 if maze.diagonals else 4]])
        self._open = np.pad(np.ones((self._length, self._width), np.bool_), 1).ravel()
        self._longest = self._longest_path()
        self.start = self._start()
        self.end = self._end()
        if self.start == self.end and self._longest < 3:  # Malmo's path then steps aside and back
            raise UnluckyError("<MazeDecorator> fails in Malmo with this seed; lower its <GapProbability>")

    @property
    def floor(self) -> NDArray[np.bool_]:
        """Whether each cell is no gap, by z and then x."""
        return self._open.reshape(self._length + 2, -1)[1:-1, 1:-1]

    def place(self, cell: int) -> tuple[int, int]:
        z, x = divmod(cell, self._width + 2)
        return x - 1, z - 1

    def _cell(self, x: int, z: int) -> int:
        return x + 1 + (z + 1) * (self._width + 2)

    def _longest_path(self) -> int:
        """In cells. All the others become gaps."""
        mean, variance = np.clip([self._maze.gap_probability, self._maze.gap_variance], -1e30, 1e30).astype("f")
        share = np.float32(float(mean) + (next_float(self._random) - 0.5) * 2 * float(variance)).clip(0, 1)
        cells = self._width * self._length
        longest = cells - int(np.float32(cells) * share)
        return longest if longest >= 2 else self._length

    def _start(self) -> int:
        nearest = max(self._length - self._longest, 0) if self._maze.end.fixed_to_edge else 0
        x, z = next_int(self._random, self._width), nearest + next_int(self._random, self._length - nearest)
        if self._maze.start.fixed_to_edge:
            z, self._longest = 0, self._length if nearest else self._longest
        return self._cell(x, z)

    def _end(self) -> int:
        """If the path must be short, Malmo may put it on the start."""
        (start_x, start_z), reach = self.place(self.start), self._longest - 1
        spans = [
            range(max(at - reach, 0), min(at + reach + 1, side))
            for at, side in ((start_x, self._width), (start_z, self._length))
        ]
        while True:
            x, z = (span[next_int(self._random, len(span))] for span in spans)
            z = self._length - 1 if self._maze.end.fixed_to_edge else z
            across, along = abs(x - start_x), abs(z - start_z)
            distance = max(across, along) if self._maze.diagonals else across + along
            if distance > 0 if self._longest > self._width + self._length else distance <= reach:
                return self._cell(x, z)

    def carve(self) -> list[int]:
        """Each cell in turn becomes a gap, unless that leaves no path that is short enough. Gives the shortest."""
        path = self._shortest_path()
        on_path, gaps = set(path), self._width * self._length - self._longest
        cells = dealt(self._random, np.flatnonzero(self._open).tolist())
        while gaps:
            if (cell := next(cells)) in (self.start, self.end):
                continue
            self._open[cell] = False
            if cell in on_path:
                if not 0 < len(detour := self._shortest_path()) <= self._longest:
                    self._open[cell] = True
                    continue
                path, on_path = detour, set(detour)
            gaps -= 1
        return path

    def _shortest_path(self) -> list[int]:
        path: list[int] = _search(self._open, self._steps, self.start, self.end).tolist()
        return path[::-1]

    def waypoints(self, quantity: int) -> list[int]:
        """Among the cells that the start reaches without passing the end. It may be one itself."""
        unseen, found, steps = self._open.tolist(), [self.start], self._steps.tolist()
        unseen[self.end] = False
        for cell in found:
            for step in steps:
                if unseen[cell + step]:
                    unseen[cell + step] = False
                    found.append(cell + step)
        return list(itertools.islice(dealt(self._random, found[1:]), max(quantity, 0)))

    def turns(self, path: list[int], walled: bool) -> list[int]:
        """The path's ends, and those of its cells that a straight walk cannot skip."""
        turns = [self.start]
        for cell, following in itertools.pairwise(path[1:]):
            if not self._is_clear(turns[-1], following, _CLEARANCE * walled):
                turns.append(cell)
        return [*turns, self.end]

    def _is_clear(self, first: int, last: int, clearance: float) -> bool:
        (x0, z0), (x1, z1) = self.place(first), self.place(last)
        samples = math.ceil(_SAMPLES_A_CELL * math.sqrt((x1 - x0) ** 2 + (z1 - z0) ** 2))
        shares, sides = np.arange(samples) / max(samples, 1), np.array([[-clearance], [clearance]])
        xs, zs = ((low + 0.5 + (high - low) * shares + sides).astype(int) for low, high in ((x0, x1), (z0, z1)))
        return bool(self.floor[zs[:, None], xs].all())


@numba.njit(cache=True)  # type: ignore[untyped-decorator]
def _search(is_open: NDArray[np.bool_], steps: NDArray[np.int64], start: int, end: int) -> NDArray[np.int32]:
    """The first shortest path that is found, backwards, or no cells. A maze needs hundreds, so it is compiled."""
    unseen, came_from = is_open.copy(), np.empty(len(is_open), np.int32)
    cells = np.empty(len(is_open) + 1, np.int32)
    cells[0], taken, count = start, 0, 1
    while taken < count and unseen[end]:
        cell, taken = cells[taken], taken + 1
        for step in steps:
            if unseen[cell + step]:
                unseen[cell + step], came_from[cell + step], cells[count], count = False, cell, cell + step, count + 1
    if unseen[end]:
        return cells[:0]
    cells[0], cells[1], count = end, came_from[end], 2
    while cells[count - 1] != start:
        cells[count], count = came_from[cells[count - 1]], count + 1
    return cells[:count]
