"""What `xml=` may be, as the texts of missions. A run keeps those, and so needs none of the files."""

import contextlib
import functools
import inspect
import random
from collections.abc import Callable, Iterator
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from simcraft.files import missions_in
from simcraft_sim.errors import InputError, MissionError
from simcraft_sim.mission.elements import Mission
from simcraft_sim.mission.reader import parse_mission, read_mission
from simcraft_sim.mission.writer import mission_xml

MOST_LEVELS = 1 << 14

parsed = functools.lru_cache(MOST_LEVELS)(parse_mission)


def texts_of(source: Any) -> list[str]:
    """From XML, a `Mission` or `MissionSpec`, a file, a folder, or a list of those."""
    source = source.getAsXML(False) if hasattr(source, "getAsXML") else source
    if isinstance(source, str) and "<" in source:
        parsed(source)
        return [source]
    if isinstance(source, bytes | Mission):
        return [mission_xml(parse_mission(source) if isinstance(source, bytes) else source)]
    if isinstance(source, str | PathLike):
        return [mission_xml(read_mission(path)) for path in missions_in(Path(source))]
    if isinstance(source, list | tuple) and 1 <= len(source) <= MOST_LEVELS:
        return [text for each in source for text in texts_of(each)]
    raise InputError(
        f"xml must be a mission's path or text, a list of 1 to {MOST_LEVELS:,} of them, "
        f"or a function from a seed to one, not {source!r:.60}"
    )


def texts_from(function: Callable[[int], Any], count: int) -> list[str]:
    try:
        inspect.signature(function).bind(0)
    except TypeError:
        raise InputError("the function xml must take one argument, the seed") from None
    texts = []
    for seed in range(count):
        try:
            with _seeded(seed):
                texts += texts_of(function(seed))
        except MissionError as error:
            raise MissionError(f"the mission for seed {seed}: {error}") from None
    return texts


@contextlib.contextmanager
def _seeded(seed: int) -> Iterator[None]:
    """Most such functions draw from the global generators, and a seed must still fix its level."""
    own, numpys = random.getstate(), np.random.get_state()  # noqa: NPY002
    random.seed(seed)
    np.random.seed(seed)  # noqa: NPY002
    try:
        yield
    finally:
        random.setstate(own)
        np.random.set_state(numpys)  # noqa: NPY002
