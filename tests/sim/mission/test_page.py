"""The tables of docs/missions.md are made from the code. When one differs, paste in the text that the failure shows."""

import re
from typing import get_args

import pytest

from simcraft_sim.capacity import MAX_CHUNKS
from simcraft_sim.mission import decorators, document, shapes
from simcraft_sim.mission import elements as xml
from simcraft_sim.mission.orders import BORDER
from simcraft_sim.mission.schema import UNSIMULATED
from tests.shared import ROOT

PARTS = {
    "World": r"Generator",
    "Decorators": r"Decorator",
    "Shapes": r"Draw(?!ing)",
    "Commands": r"Commands$",
    "Observations": r"ObservationFrom",
    "Frames": r"Producer",
    "Rewards": r"RewardFor",
    "Endings": r"Quit(From|When)",
}
LIMITS = {
    "Bytes in a file": document.MAX_BYTES,
    "Tags": document.MAX_TAGS,
    "Levels of nesting": document.MAX_DEPTH,
    "Attributes in an element": document.MAX_ATTRIBUTES,
    "Blocks drawn, counting repeats": shapes.MAX_VOLUME,
    "Blocks of air drawn, likewise": shapes.MAX_CLEARED,
    "Boxes that shapes are split into": shapes.MAX_BOXES,
    "Chunks of 8x8x8 drawn in": MAX_CHUNKS,
    "Drawn entities": shapes.MAX_ENTITIES,
    "Drawn items": shapes.MAX_ITEMS,
    "Mazes and classrooms": decorators.MAX_MADE_UP,
    "Cells in all mazes": decorators.MAX_MAZE_CELLS,
    "Distance from the origin": BORDER,
}


def elements():
    kinds = [xml.FlatWorldGenerator, xml.ServerQuitFromTimeUp, xml.ServerQuitWhenAnyAgentFinishes]
    kinds += [kind for union in (xml.Decorator, xml.Drawing, xml.AgentHandler) for kind in get_args(union)]
    columns = [kind.__name__ for kind in kinds], [tag for tags in UNSIMULATED.values() for tag in tags]
    parts = {tag: next(part for part in PARTS if re.search(PARTS[part], tag)) for tags in columns for tag in tags}
    return [
        (part, *(", ".join(f"`{tag}`" for tag in sorted(tags) if parts[tag] == part) for tags in columns))
        for part in PARTS
    ]


def limits():
    return [(name, f"{most:,}") for name, most in LIMITS.items()]


def text_of(table):
    return "\n".join(f"| {' | '.join(row)} |" for row in table())


@pytest.mark.parametrize("table", [elements, limits])
def test_the_page_has_the_table(table):
    if f"|\n{text_of(table)}\n\n" not in (ROOT / "docs/missions.md").read_text("utf-8"):
        pytest.fail(f"docs/missions.md should have:\n{text_of(table)}")
