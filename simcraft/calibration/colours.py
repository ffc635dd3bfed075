"""Learns a game's colours, by laying its frames over the simulator's frames of the same missions."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from simcraft_bridge.frames import CLOUD_DEPTH, COLOUR_MAP, Moment, depths_in
from simcraft_sim.colour_map import KIND_OF, NO_TEXTURE, SKY, TEXTURES, Palette, packed
from simcraft_sim.mission.elements import ColourMapProducer

DEPTH_TOLERANCE, LEAST_ALIGNED = 0.03, 0.9
FEWEST_PIXELS, LEAST_SHARE = 3, 0.03
LEARNT = [name for name in TEXTURES if name not in (NO_TEXTURE, SKY, "Player")]
"""The sky's colour is the mission's own, and the player is behind the camera."""

Shares = dict[tuple[str, int], float]
"""For a texture and a colour, the share of the texture's pixels that had that colour."""


def shares_in(game: Sequence[Moment], simulator: Sequence[Moment]) -> Shares:
    """Of one gallery. Frames that do not line up with the simulator's teach nothing."""
    palette, counts, totals = Palette(ColourMapProducer(0, 0), {}), Counter[tuple[str, int]](), Counter[str]()
    for theirs, ours in zip(game, simulator, strict=True):
        depths = [depths_in(moment).clip(max=CLOUD_DEPTH) for moment in (theirs, ours)]
        if np.isclose(depths[0], depths[1], DEPTH_TOLERANCE).mean() >= LEAST_ALIGNED:
            pairs = palette.textures_in(ours[COLOUR_MAP]).astype(np.int64) << 24 | packed(theirs[COLOUR_MAP])
            there = abs(depths[0] - depths[1]) < 1 + DEPTH_TOLERANCE * depths[1]  # and not what is behind it
            for pair, count in np.transpose(np.unique(pairs[there], return_counts=True)).tolist():
                counts[TEXTURES[pair >> 24], pair & 0xFFFFFF] += count
                totals[TEXTURES[pair >> 24]] += count
    return {key: count / totals[key[0]] for key, count in counts.items() if count >= FEWEST_PIXELS}


def learnt_colours(galleries: Iterable[Shares]) -> dict[str, tuple[str, ...]]:
    """A colour goes to the kind that it covers best, so what spills over an edge is not mistaken.

    That also holds for shadows, which share a texture, and so all get the colour of the first entity that is drawn.
    Where it covers two kinds, as a dropped block's does, the lower has it.
    """
    covered: dict[int, dict[str, float]] = defaultdict(dict)
    for shares in galleries:
        for (name, colour), share in shares.items():
            covered[colour][name] = max(share, covered[colour].get(name, 0))
    found: dict[str, dict[str, float]] = defaultdict(dict)
    for colour, names in covered.items():
        _, _, best = max((min(share, 0.5), -KIND_OF[name], name) for name, share in names.items())
        for name, share in names.items():
            if KIND_OF[name] == KIND_OF[best] and share >= max(LEAST_SHARE, names[best] / 2):
                found[name][f"{colour:06x}"] = share
    return {name: tuple(colour for colour, _ in Counter(found[name]).most_common()) for name in LEARNT if found[name]}


def colour_report(colours: dict[str, tuple[str, ...]]) -> dict[str, Any]:
    unseen = [name for name in LEARNT if name not in colours]
    return {"textures": len(colours), "colours": len(set().union(*colours.values())), "unseen": unseen}
