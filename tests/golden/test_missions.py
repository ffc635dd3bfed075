import itertools
import math
import re

import pytest
from lxml import etree

from simcraft.batch import Batch
from simcraft.calibration.probes import PROBES
from simcraft.evaluation import evaluate_missions
from simcraft.games import as_malmo, connect
from simcraft.tasks import CATALOGUE, make_task, task_class
from simcraft_bridge.staging import Staging
from simcraft_sim.backend import TIME_UP, TOUCHED
from simcraft_sim.blocks import BY_NAME
from simcraft_sim.capacity import Capacity
from simcraft_sim.entity_kinds import FIREBALL, GHAST
from simcraft_sim.mission import elements as xml
from simcraft_sim.mission.decorators import drawn_out, variants_of
from simcraft_sim.mission.level import levels_of, with_level
from simcraft_sim.mission.reader import read_mission
from simcraft_sim.mission.writer import mission_xml
from tests.bridge.test_stand_in import Agent
from tests.game import PLAIN, Game, mounted_ghast
from tests.games import serving
from tests.golden.test_schema import malmos_schema
from tests.shared import SHARED


def assert_valid(mission):
    malmos_schema().assertValid(etree.fromstring(mission_xml(mission).encode()))


@pytest.mark.parametrize(
    ("name", "preset"), [(name, preset) for name in CATALOGUE for preset in task_class(name).presets]
)
def test_exported_levels_validate(name, preset):
    for options in ({}, {"rewards": "published"} if hasattr(task_class(name).options_class, "rewards") else {}):
        batch = Batch(make_task(name, preset, **options).watched(), 2, whole_levels=True)
        batch.reset(0)
        for index in range(2):
            assert_valid(with_level(batch.task.mission, batch.levels[index]))


def test_block_ids_follow_the_order_of_malmos_list():
    types = etree.parse(SHARED / "malmo-schemas/Types.xsd")
    blocks = types.xpath("*[@name='BlockType']//@value")
    ids = {name: blocks.index(name) for name in BY_NAME} | {"structure_block": 255}  # the game leaves a gap before it
    assert ids == {name: block.kind for name, block in BY_NAME.items()}


def test_the_published_rewards_are_the_authors():
    theirs = read_mission(SHARED / "missions/published-tasks/vivere_7x7.xml")
    ours = make_task("fire-maze", rewards="published").mission

    def rewards(mission):
        by_type = {type(handler): handler for handler in mission.handlers}
        touches = {(b.type, b.reward, b.behaviour) for b in by_type[xml.RewardForTouchingBlockType].blocks}
        end = by_type[xml.RewardForMissionEnd]
        return touches, by_type[xml.RewardForSendingCommand], end.reward_for_death, end.rewards[0]

    assert rewards(ours) == rewards(theirs)


@pytest.mark.parametrize(("name", "preset"), [("callmepro_final", "final"), ("callmepro_status", "classic")])
def test_the_corridor_is_callmepros(name, preset):
    path = SHARED / f"missions/published-tasks/{name}.xml"
    theirs, task = read_mission(path), make_task("lava-corridor", preset, rewards="published")

    def terms(mission):
        by_type = {type(handler): handler for handler in mission.handlers}
        prices = by_type[xml.RewardForTouchingBlockType].blocks + by_type[xml.RewardForCollectingItem].items
        return {each for each in prices if each.type != "coal"}, by_type[xml.AgentQuitFromReachingCommandQuota].total

    def fixed_blocks(mission):
        rows = levels_of([mission])[0]["draws"].tolist()
        kinds = {BY_NAME[name].kind for name in ("lava", "gold_block", "diamond_block")}
        spans = [
            [*(range(row[axis], row[axis + 3] + 1) for axis in range(3)), [row[6]]] for row in rows if row[6] in kinds
        ]
        return {cell for each in spans for cell in itertools.product(*each)}

    assert terms(task.mission) == terms(theirs)
    assert fixed_blocks(task.mission) == fixed_blocks(theirs)
    score = evaluate_missions(make_task("lava-corridor", preset), "expert", [path], episodes=2)
    assert (score["success_rate"], score["mean_coal"]) == (1, 0)
    assert score["mean_diamonds"] >= 0.8 * sum(draw.type in ("diamond", "diamond_ore") for draw in theirs.draws)


def test_the_expert_escapes_the_authors_mazes_but_for_the_unsolvable_one():
    paths = sorted(SHARED.glob("missions/vivere-test/*/*.xml"))
    files = evaluate_missions(make_task("fire-maze"), "expert", paths, episodes=10)["files"]
    failed = [path for path, file in zip(paths, files, strict=True) if file["success_rate"] < 0.9]
    assert failed == [SHARED / "missions/vivere-test/10x10/maze11.xml"]


def test_the_room_is_marlos():
    path = SHARED / "missions/marlo/FindTheGoal.xml"
    theirs, task = read_mission(path), make_task("find-the-goal")
    unused = xml.VideoProducer | xml.MissionQuitCommands | xml.RewardForTouchingBlockType | xml.ObservationFromGrid
    ours, published = (
        {each for each in one.handlers if not isinstance(each, unused)} for one in (task.mission, theirs)
    )
    assert (ours, task.mission.server_quits, task.mission.world) == (published, theirs.server_quits, theirs.world)
    assert task.mission.draws == drawn_out(theirs).draws[:-1]
    assert evaluate_missions(task, "expert", [path], episodes=20)["success_rate"] == 1


def test_marlos_own_file_is_won_by_walking_straight_only_where_the_goal_is_ahead():
    theirs = read_mission(SHARED / "missions/marlo/FindTheGoal.xml")
    for variant in variants_of(theirs)[:6]:
        game = Game(variant, ticks=60, capacity=PLAIN)
        ahead = variant.placement.x == variant.draws[-1].x + 0.5
        assert game.step("move 1")["reward"] == pytest.approx(0.5 * ahead - 0.01)
        assert game.descriptions == ["found_goal"] * ahead


def test_the_stand_in_plays_marlos_own_file():
    agent = Agent()
    first = agent.start(read_mission(SHARED / "missions/marlo/FindTheGoal.xml"))
    assert (first["YPos"], first["ZPos"]) == (56, 0.5)
    assert agent.play(20, "move -1")[-1]["YPos"] == 55


def published(name, **options):
    mission = read_mission(SHARED / f"missions/published-tasks/{name}.xml")
    window = Capacity(corner=(-12, 1, -2), sides=(25, 3, 60))
    return mission, Game(mission, capacity=Capacity.for_levels(levels_of([mission]), window), **options)


@pytest.mark.parametrize("name", ["callmepro_status", "callmepro_final"])
def test_callmepros_lava_comes_a_block_nearer_every_30_ticks_and_stops_at_the_track(name):
    _, game = published(name)
    arrivals = {}
    for tick in range(1, 241):
        game.step()
        arrivals.setdefault(min(abs(x) for x, _, _ in game.cells("lava")), tick)
    assert arrivals == {10: 1, 9: 30, 8: 60, 7: 90, 6: 120}


@pytest.mark.parametrize(("name", "length"), [("callmepro_status", 100), ("callmepro_final", 200)])
def test_callmepro_can_be_finished_through_the_gaps(name, length):
    mission, game = published(name, ticks=4, timing="malmo", head_start=200)
    blocks = {(d.x, d.z): d.type for d in mission.draws if isinstance(d, xml.DrawBlock) and d.y == 2}
    x, ores = 0, []
    for z in range(length + 2):
        wanted = min((at for at in range(-5, 6) if blocks.get((at, z)) != "brick_block"), key=lambda at: abs(at - x))
        while x != wanted:
            way = 1 if wanted > x else -1
            game.step(f"strafe {-way}")
            x += way
        if blocks.get((x, z), "").endswith("_ore"):
            ores.append(blocks[x, z].removesuffix("_ore"))
            game.step("attack 1")
        assert not game.senses["ending"]
        game.step("move 1")
    assert game.senses["ending"] == TOUCHED
    if name == "callmepro_final":
        assert game.carried == {"diamond_pickaxe": 1, "diamond": ores.count("diamond"), "coal": ores.count("coal")}
    else:
        assert game.carried["diamond"] >= 1  # one lies in the first gap


@pytest.mark.parametrize("name", ["ghasttennis_status", "ghasttennis_final"])
def test_ghast_tennis_is_won_by_returning_fireballs(name):
    _, game = published(name)
    game.step(
        'chat /entitydata @e[type=Ghast] {DeathLootTable:"minecraft:empty"}\nchat /kill @e[type=!Player]\n'
        f"chat /effect @p resistance 1000 255\nchat {mounted_ghast((0.5, 3, -19.5), yaw=0)}"
    )
    while not game.senses["ending"]:
        seen = game.senses["entities"][: game.senses["entity_count"]]
        coming = [ball for ball in seen[seen["kind"] == FIREBALL] if ball["vz"] > 0]
        near = any(math.hypot(ball["x"] - seen[0]["x"], ball["z"] - seen[0]["z"]) < 4 for ball in coming)
        game.step(f"attack {int(near)}")
    assert game.senses["ending"] == TIME_UP
    assert (game.player["mobs_killed"], game.player["health"], len(game.entities(GHAST))) == (1, 20, 0)


MASTER_ONLY = re.compile("Nearby(Craft|Smelt)|PlaceCommands|(Crafting|Smelting|Possessing)Item")


def test_all_that_the_bridge_and_the_stand_in_say_is_valid_for_released_mods():
    heard = []

    def tamper(data):
        heard.append(data[4:])
        return data

    missions = [(probe.mission, levels_of([probe.mission])[0]) for probe in PROBES]
    for name in CATALOGUE:
        for preset in task_class(name).presets:
            batch = Batch(make_task(name, preset, **{"length": 20} if name == "lava-corridor" else {}), 1)
            batch.reset(0)
            missions.append((batch.task.mission, batch.levels[0]))
    sent = []
    with serving(tamper=tamper) as game:
        (client,) = connect(as_malmo(str(game.address)))
        client.records = True
        for mission, level in missions:
            sent.append(client.start(Staging(mission, 5), level, 0).recording.mission_init)
        client.close()
    said = {tag: [data for data in heard if f"<{tag}".encode() in data] for tag in ("MissionInit", "MissionEnded")}
    assert len(sent) == len(said["MissionInit"]) == len(said["MissionEnded"])
    for tag, messages in (("MissionInit", sent), *said.items()):
        for data in messages:
            etree.XMLSchema(file=str(SHARED / f"malmo-schemas/{tag}.xsd")).assertValid(etree.fromstring(data))
            assert b"\n" not in data
            assert not MASTER_ONLY.search(data.decode("ascii"))
