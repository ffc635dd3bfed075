"""`check` on the public missions, and mazes against the game's."""

import csv
import math
import re

import pytest
from lxml import etree

from simcraft_bridge.replay.scope import scope_of
from simcraft_sim.checking import problems_of
from simcraft_sim.errors import MissionError
from simcraft_sim.mission import elements as xml
from simcraft_sim.mission.decorators import drawn_out
from simcraft_sim.mission.reader import parse_mission, read_mission, validate_mission
from simcraft_sim.mission.writer import mission_xml
from tests.golden.test_schema import malmos_schema
from tests.shared import SHARED, for_each

INVALID = {
    "ikun.xml": ("<Seed>", "must be digits"),
    "malmo_miner.xml": ("<ServerQuitFromTimeUp", "needs the attribute timeLimitMs"),
    "zombiekiller.xml": ("<DrawingDecorator", "needs one of <DrawBlock>"),
    "sample_inventory_handlers.xml": ("<RewardForCollectingItem", "has no attribute Sparse"),
}
CAUSES = {"DefaultWorldGenerator": "generated terrain", "FileWorldGenerator": "saved world"}


def listed():
    with (SHARED / "missions/SOURCES.tsv").open() as file:
        return {SHARED / "missions" / row["file"]: row for row in csv.DictReader(file, delimiter="\t")}


def expected_refusals(path):
    causes = {tag: cause for tag, cause in CAUSES.items() if etree.parse(path).find(f".//{{*}}{tag}") is not None}
    return causes | ({"AgentSection": "second agent"} if listed()[path]["agents"] != "1" else {})


def test_62_public_missions_are_for_one_agent_in_a_flat_world():
    assert sum(row["schema_valid"] == "yes" and not expected_refusals(path) for path, row in listed().items()) == 62


@for_each("missions/*/*.xml")
def test_a_public_mission_passes_or_is_refused_for_the_right_reason(path):
    problems = [each for each in problems_of(path) if each.kind != "approximated"]
    causes, lines = expected_refusals(path), path.read_text().splitlines()
    invalid = [each for each in problems if each.kind == "invalid"]
    assert bool(problems) == bool(causes or invalid)
    assert bool(invalid) == (listed()[path]["schema_valid"] == "no")
    for tag, cause in causes.items():
        assert any(each.element == tag and cause in each.message and tag in lines[each.line - 1] for each in problems)
    if invalid:
        start, cause = INVALID[path.name]
        assert start in lines[invalid[0].line - 1]
        with pytest.raises(MissionError, match=f"line {invalid[0].line}: invalid XML: .*{re.escape(cause)}"):
            read_mission(path)
    else:
        validate_mission(path.read_bytes())
    if not problems:
        mission = read_mission(path)
        assert len(mission.draws) == len(etree.parse(path).findall(".//{*}DrawingDecorator/{*}*"))
        for form in (mission, drawn_out(mission)):
            malmos_schema().assertValid(etree.fromstring(mission_xml(form).encode()))
            assert parse_mission(mission_xml(form)) == form


@for_each("golden/malmo-recordings/maze-seeded/*")
def test_a_seeded_maze_has_the_games_start_floor_end_and_waypoints(path):
    mission = scope_of((path / "missionInit.xml").read_bytes()).mission
    poses = re.findall(r"xyzyp: (\S+) (\S+) (\S+)", (path / "frame_info.txt").read_text())
    places = [tuple(map(float, pose)) for pose in poses]
    assert (mission.placement.x, mission.placement.y, mission.placement.z) == places[0]

    def cells(*names):
        cuboids = [draw for draw in mission.draws if isinstance(draw, xml.DrawCuboid) and draw.type in names]
        return {(x, z) for at in cuboids for x in range(at.x1, at.x2 + 1) for z in range(at.z1, at.z2 + 1)}

    visited = {(math.floor(x), math.floor(z)) for x, _, z in places}
    assert len(visited) >= 10
    assert visited <= cells("glowstone", "emerald_block")

    *rewards, last = (float(line.split(":")[1]) for line in (path / "rewards.txt").read_text().splitlines())
    (end,) = cells("redstone_block")
    assert last < 1000 or math.dist(end, map(math.floor, places[-1][::2])) == 1  # that much is paid for touching it
    cost = next(each.reward for each in mission.handlers if isinstance(each, xml.RewardForSendingCommand))
    pickups = sum(reward > 0 or reward % cost != 0 for reward in rewards)
    items = [(draw.x, draw.z) for draw in mission.draws if isinstance(draw, xml.DrawItem)]
    in_reach = sum(any(math.dist(item, cell) < 1.5 for cell in visited) for item in items)
    assert sum(item in visited for item in items) <= pickups <= in_reach
