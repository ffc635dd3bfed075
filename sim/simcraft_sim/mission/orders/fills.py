"""`/setblock` and `/fill`."""

import re
from collections.abc import Sequence

from simcraft_sim.blocks import BY_NAME, Block, state_with
from simcraft_sim.mission.orders.record import DESTROY, FILL, HOLLOW, KEEP, OUTLINE, REPLACE
from simcraft_sim.mission.orders.tags import read_tags, refuse_others
from simcraft_sim.mission.orders.words import Fields, RejectedError, approximated, offsets, one_of, padded, plain, whole

_CORNERS = ("x", "y", "z", "to_x", "to_y", "to_z")
_WAYS = {"destroy": DESTROY, "keep": KEEP}


def set_block(x: str, y: str, z: str, name: str, *rest: str) -> Fields:
    data, way = padded(rest, "default", "replace")
    return _filled((x, y, z) * 2, name, data, rest[2:]) | {"choice": _WAYS.get(way, REPLACE)}


def fill(x: str, y: str, z: str, to_x: str, to_y: str, to_z: str, name: str, *rest: str) -> Fields:
    data, way, old_name, old_data = padded(rest, "default", "", "", "*")
    confined = way == "replace" and old_name and not old_name.startswith("{")
    fields = _filled((x, y, z, to_x, to_y, to_z), name, data, () if confined else rest[2:])
    if confined:
        old = _block(old_name)
        metas = range(16) if old_data in ("*", "-1") else _metas(old, old_data)
        fields |= {"old_kind": old.kind, "old_metas": sum(1 << meta for meta in metas)}
    return fields | {"choice": (_WAYS | {"hollow": HOLLOW, "outline": OUTLINE}).get(way, REPLACE)}


def _filled(corners: Sequence[str], name: str, data: str, tags: Sequence[str]) -> Fields:
    place, block = offsets(corners, _CORNERS), _block(name)
    state = state_with(block.name, _metas(block, data)[0])
    refuse_others(read_tags(tags) if tags and tags[0].startswith("{") else {})
    if block.approximated:
        approximated(f"{block.name}: {block.approximated}")
    return {"what": FILL, "state": state, **place}


def _block(name: str) -> Block:
    return one_of(BY_NAME, plain(name), "block")


def _metas(block: Block, data: str) -> list[int]:
    """Those that a number or properties such as `color=red` allow, the nearest to the default first."""
    if re.fullmatch(r"[-+]?\d+", data):
        return [whole(data, 0, 15)]
    default = next(iter(block.states.values()))
    wanted = set() if data == "default" else {pair.partition("=")[::2] for pair in data.split(",")}
    metas = [
        meta
        for meta, properties in block.states.items()
        if wanted <= {(key, str(word).lower()) for key, word in properties.items()}
    ]
    if not metas:
        raise RejectedError(f"{block.name} has no state {data!r}")
    return sorted(metas, key=lambda meta: len(block.states[meta].items() ^ default.items()))
