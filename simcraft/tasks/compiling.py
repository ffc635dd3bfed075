"""Numba's complaint about a user's rule, without the pages that it writes about the kernels around it."""

import contextlib
import re
from collections.abc import Iterator
from typing import Any

from numba.core.errors import NumbaError
from numba.extending import is_jitted

from simcraft.tasks.task import Task
from simcraft_sim.errors import InputError


@contextlib.contextmanager
def compiling(task: Task[Any]) -> Iterator[None]:
    try:
        yield
    except (NumbaError, KeyError) as error:
        if not any(map(is_jitted, (task.generate, task.observe, task.score))):
            raise
        raise InputError(f"a rule of {task.name} does not compile: {_cause(error)}") from None


def _cause(error: Exception) -> str:
    if isinstance(error, KeyError):
        return f"it names a field {error}, which its record does not have"
    innermost = re.split(r"Failed in \w+ mode pipeline.*", str(error))[-1]
    what, place = re.split("There are|During:|File ", innermost)[0], re.search(r'File ".*", line \d+', innermost)
    return f"{' '.join(what.split()):.300}" + (f" ({place[0]})" if place else "")
