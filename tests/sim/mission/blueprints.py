"""A drawing as a map of blocks, with no block updates."""

import itertools
import zlib

from simcraft_sim.mission import elements as xml


def blocks_of(mission):
    """Each cell that is not air, with its type, colour, face and variant."""
    blocks = {}
    for draw in mission.draws:
        if isinstance(draw, xml.DrawBlock):
            blocks[draw.x, draw.y, draw.z] = draw
        elif isinstance(draw, xml.DrawCuboid):
            spans = range(draw.x1, draw.x2 + 1), range(draw.y1, draw.y2 + 1), range(draw.z1, draw.z2 + 1)
            blocks |= dict.fromkeys(itertools.product(*spans), draw)
    return {cell: (at.type, at.colour, at.face, at.variant) for cell, at in blocks.items() if at.type != "air"}


def checksum(blocks):
    return zlib.crc32(repr(sorted(blocks.items())).encode())
