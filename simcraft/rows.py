"""Inside, an observation is one row of numbers. Users get pictures in their shape, and several parts in a dict."""

import math
from collections.abc import Mapping
from typing import Any

from gymnasium.spaces import Box, Dict


def parts_of(space: Box | Dict) -> dict[str, Box]:
    """In the order that they lie in a row. All have one type, and a space of one part calls it `pixels` or `state`."""
    if isinstance(space, Box):
        return {"pixels" if len(space.shape) > 1 else "state": space}
    return {name: part for name, part in space.items() if isinstance(part, Box)}


def unpacked(space: Box | Dict, rows: Any) -> Any:
    """Views of a row, or of an array or a tensor of rows, as members of the space."""
    if isinstance(space, Box):
        return rows if len(space.shape) == 1 else rows.reshape(*rows.shape[:-1], *space.shape)
    views, start = {}, 0
    for name, part in parts_of(space).items():
        views[name] = unpacked(part, rows[..., start : (start := start + math.prod(part.shape))])
    return views


def in_parts(space: Box | Dict, observations: Any) -> Mapping[str, Any]:
    """Members of the space, by the names that `parts_of` gives."""
    return dict.fromkeys(parts_of(space), observations) if isinstance(space, Box) else observations
