from dataclasses import replace

import gymnasium as gym
import numpy as np
import pytest

from simcraft import viewer
from simcraft.batch import Batch
from simcraft.evaluation import evaluate, level_in, play
from simcraft.tasks import make_task
from simcraft_sim.blocks import BY_KIND
from simcraft_sim.errors import InputError, MissionError
from simcraft_sim.mission import elements as xml
from simcraft_sim.mission.level import ITEM, with_level
from simcraft_sim.mission.writer import mission_xml
from tests.game import block, cuboid

FORWARD, LEFT, RIGHT, MINE, JUMP = range(5)
WALLS, DIAMONDS, COAL, PITS, HIGH_WALLS, PLATES = range(6)
FINISH = block("diamond_block", 0, 1, 21)
GAPS = [cuboid("air", -1, 2, z, 1, 2, z) for z in range(0, 21, 4)]


class Run:
    """A track of length 20 with every gap in the middle, and these blocks."""

    def __init__(self, tmp_path, draws=(), **options):
        task = make_task("lava-corridor", timing="ideal", **options)
        decorator = xml.DrawingDecorator((FINISH, *GAPS, *draws))
        mission = replace(task.mission, decorators=(decorator,), placement=xml.Placement(0.5, 2, -0.5, 0, 45))
        (path := tmp_path / "track.xml").write_text(mission_xml(mission))
        task, level = level_in(path, task)
        self.batch = Batch(task, 1, levels=level)
        self.batch.reset(0)
        self.senses, self.memory = self.batch.backend.senses[0], self.batch.memories[0]

    def play(self, *actions):
        rewards = []
        for action in actions:
            self.batch.actions[0] = action
            self.batch.step()
            rewards.append(self.batch.rewards[0].item())
        return rewards

    def marked(self, plane):
        """As x from the player, and rows ahead."""
        cells = self.batch.observations[0][44 * plane : 44 * (plane + 1)].reshape(4, 11)
        return {(x - 5, z) for z, x in np.argwhere(cells).tolist()}

    @property
    def outcome(self):
        batch = self.batch
        return (
            "finished" if batch.success[0] else "failed" if batch.terminated[0] else "out" if batch.truncated[0] else ""
        )


def blocks_of(seed, **options):
    """The names at foot height by z and x, from -5 to 5, and the level's other drawings."""
    batch = Batch(make_task("lava-corridor", **options), 1, whole_levels=True)
    batch.reset(seed)
    cells = batch.backend.worlds["window"][0][: np.prod(batch.task.capacity.sides)] & 0xFF
    feet = cells.reshape(batch.task.capacity.sides[1], -1, 21)[2, 1:, 5:16]
    return np.vectorize(lambda kind: BY_KIND[kind].name)(feet), with_level(batch.task.mission, batch.levels[0]).draws


def test_gaps_and_ores_lie_as_the_authors_drew_them():
    gaps, ores = set(), []
    for seed in range(20):
        feet, _ = blocks_of(seed)
        assert np.flatnonzero(feet[0] == "air").tolist() == [4, 5, 6]
        assert (feet[[1, 2, 201]] == "air").all()
        for z in range(4, 200, 4):
            gap = np.flatnonzero(feet[z] == "air")
            gaps.add((gap[0] - 5, gap[-1] - 5))
            assert (np.delete(feet[z + 1 : z + 3], gap, 1) == "air").all()
            assert (feet[z + 3] == "air").all()
            ores.append([(feet[z + 1 : z + 3] == name).sum() for name in ("diamond_ore", "coal_ore")])
    assert gaps == {(-4, -1), (-3, -1), (-2, 0), (-1, 1), (0, 2), (1, 3)}
    assert np.max(ores, 0).tolist() == [2, 2]
    # Of 0 to 2 draws among 6 cells, 0.944 differ; a diamond covers a coal's cell with chance 0.157.
    assert np.mean(ores, 0) == pytest.approx([0.944, 0.796], abs=0.07)


def test_a_quarter_of_the_classic_gaps_hold_a_diamond():
    counts = [
        sum(isinstance(draw, xml.DrawItem) for draw in blocks_of(seed, preset="classic")[1]) for seed in range(60)
    ]
    assert np.mean(counts) == pytest.approx(25 / 4, abs=0.8)


@pytest.mark.parametrize("length", [20, 23, 2000])
def test_the_expert_finishes_any_length(length):
    score = evaluate(make_task("lava-corridor", length=length), "expert", 4)
    assert (score["success_rate"], score["mean_coal"]) == (1, 0)
    assert score["mean_steps"] >= length + 2


def test_far_diamonds_outlast_a_long_run_whether_the_level_is_drawn_whole_or_in_parts():
    task, collected = make_task("lava-corridor", diamonds="loose", length=2000), []
    for whole in (False, True):
        batch = Batch(task, 1, whole_levels=whole)
        assert sum(1 for _ in play(batch, "expert", 0)) * 4 > 6000  # an item's life
        collected.append(batch.memories["diamonds"][0])
    assert collected == [(batch.levels[0]["draws"]["shape"] == ITEM).sum()] * 2


def test_a_gpus_default_batch_of_long_tracks_is_cut_to_fit():
    short, long = (make_task("lava-corridor", length=length).capacity for length in (200, 2000))
    assert short.at_most(65536) == 65536
    long.check_room(long.at_most(65536))
    with pytest.raises(InputError, match="use fewer"):
        long.check_room(65536)


def test_a_long_film_skips_steps_and_still_ends_at_the_finish(monkeypatch):
    task = make_task("lava-corridor", length=60)
    whole = viewer.film(task, "expert")
    monkeypatch.setattr(viewer, "MOST_FRAMES", 30)
    short = viewer.film(task, "expert")
    assert 15 <= len(short) <= 30 < len(whole)
    assert np.array_equal(short[-1], whole[-1])


def test_a_reset_draws_no_more_of_a_long_track_than_of_a_short_one():
    batches = [Batch(make_task("lava-corridor", length=length), 1) for length in (40, 2000)]
    for batch in batches:
        batch.reset(0)
    assert batches[0].levels.memory.tobytes() == batches[1].levels.memory.tobytes()
    assert [batch.backend.worlds["update_count"][0] for batch in batches] == [0, 0]


def test_the_policy_tells_diamond_from_coal_and_sees_walls_and_lava(tmp_path):
    run = Run(tmp_path, [block("diamond_ore", 1, 2, 1), block("coal_ore", -1, 2, 2)])
    assert (run.marked(DIAMONDS), run.marked(COAL), run.marked(PITS)) == ({(1, 2)}, {(-1, 3)}, set())
    assert run.marked(WALLS) == {(1, 2), (-1, 3), *((x, 1) for x in (-5, -4, -3, -2, 2, 3, 4, 5))}
    run.play(LEFT)
    assert run.marked(PITS) == {(5, 1), (5, 2), (5, 3)}


def test_the_default_rewards(tmp_path):
    run = Run(tmp_path, [block("diamond_ore", 0, 2, 1), block("coal_ore", 0, 2, 2)])
    assert run.play(FORWARD, MINE, MINE) == pytest.approx([0.1, 1, -1])
    assert (run.memory["diamonds"], run.memory["coal"]) == (1, 1)
    assert run.play(*[FORWARD] * 21) == pytest.approx([0.1] * 20 + [5])
    assert run.outcome == "finished"


def test_the_published_rewards(tmp_path):
    run = Run(tmp_path, [block("diamond_ore", 0, 2, 1), block("coal_ore", 0, 2, 2)], rewards="published")
    assert run.play(FORWARD, LEFT, RIGHT, MINE, MINE) == [10, 10, 0, 10, -10]
    assert run.play(*[FORWARD] * 21) == [-1, -1, -1, 10] * 5 + [100]


def test_the_published_quota_is_two_commands_a_block(tmp_path):
    run = Run(tmp_path, rewards="published")
    run.play(*[LEFT, RIGHT] * 19, LEFT)
    assert run.outcome == ""
    run.play(RIGHT)
    assert run.outcome == "out"


@pytest.mark.parametrize(
    ("actions", "last_reward"),
    [([FORWARD, FORWARD, *[LEFT] * 7], -2), ([MINE, FORWARD, FORWARD, LEFT], -2)],
    ids=["lava", "a hole"],
)
def test_dying_or_falling_in_fails(tmp_path, actions, last_reward):
    run, rewards = Run(tmp_path), []
    while not run.outcome:
        rewards += run.play(actions.pop(0) if actions else FORWARD)
    assert run.outcome == "failed"
    assert rewards[-1] == pytest.approx(last_reward, abs=0.11)


def test_passing_a_finish_that_was_dug_away_fails(tmp_path):
    run = Run(tmp_path, hazards=True)
    run.play(*[FORWARD] * 20, MINE, FORWARD, FORWARD)
    assert (run.outcome, run.senses["y"]) == ("", 1)
    run.play(JUMP)
    assert run.outcome == "failed"


def test_a_hurdle_takes_a_jump_and_the_track_is_still_seen_from_its_top(tmp_path):
    run = Run(tmp_path, [cuboid("brick_block", -1, 2, 0, 1, 2, 0), block("lava", 1, 1, 2)], hazards=True)
    run.play(FORWARD)
    assert run.senses["z"] == -0.5
    run.play(JUMP)
    assert (run.senses["y"], run.senses["z"], run.marked(PITS), run.marked(HIGH_WALLS)) == (3, 0.5, {(1, 2)}, set())


def test_a_plate_brings_an_arrow_that_strands_the_player(tmp_path):
    trap = [
        xml.DrawContainer(2, 2, 0, "dispenser", "WEST", (xml.Object("arrow"),)),
        block("stone_pressure_plate", 1, 2, 0),
    ]
    run = Run(tmp_path, trap, hazards=True)
    assert run.marked(PLATES) == {(1, 1)}
    run.play(LEFT, FORWARD, LEFT, LEFT)
    assert run.outcome == "failed"
    assert run.senses["damage_taken"] == 30  # twice a speed of 1.1, rounded up


def test_the_gauntlet_has_each_hazard():
    feet, draws = blocks_of(0, preset="gauntlet")
    assert any((row == "brick_block").all() for row in feet)
    assert {"dispenser", "stone_pressure_plate"} <= set(feet.ravel())
    assert any(draw.type == "lava" and draw.y1 == 1 for draw in draws)


@pytest.mark.parametrize("options", [{"rewards": "published"}, {"hazards": True}, {"movement": "smooth"}], ids=str)
def test_a_wrecker_overflows_no_buffer(options):
    envs = gym.make_vec("simcraft/LavaCorridor-v0", 256, length=40, **options)
    envs.reset(seed=0)
    random, count = np.random.default_rng(0), envs.single_action_space.n
    habits, ended = random.dirichlet([0.5] * count, 256).cumsum(1), 0
    for _ in range(200):
        actions = (random.random((256, 1)) > habits[:, :-1]).sum(1)
        ended += sum(envs.step(actions)[2].sum() for _ in range(1 + 3 * ("movement" in options)))
    assert ended > 100


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"world": xml.FlatWorldGenerator()}, "must stand on"),
        ({"decorators": ()}, "one row of diamond_block"),
        ({"placement": xml.Placement(0.5, 2, -0.5, 180, 45)}, "yaw 0 and pitch 45"),
        ({"decorators": (xml.DrawingDecorator((FINISH, xml.DrawItem(0, 2, 4, type="diamond"))),)}, "diamonds=loose"),
    ],
)
def test_a_file_that_is_no_corridor_is_refused(change, cause):
    task = make_task("lava-corridor", length=20)
    with pytest.raises(MissionError, match=cause):
        task.fitted_to(replace(task.mission, **{"placement": xml.Placement(0.5, 2, -0.5, 0, 45)} | change))


@pytest.mark.parametrize(
    "options", [{"length": 19}, {"length": 2001}, {"hazards": True, "movement": "smooth"}], ids=str
)
def test_bad_options_are_refused(options):
    with pytest.raises(InputError, match=next(iter(options))):
        make_task("lava-corridor", **options)
