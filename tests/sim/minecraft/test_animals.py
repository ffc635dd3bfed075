"""Expected values are worked by hand from the reference's rules for mobs."""

import numpy as np
import pytest

from simcraft_sim.entity_kinds import ANIMALS, ENTITY_KINDS, PIG
from simcraft_sim.mission import elements as xml
from tests.game import CHAT, CONTINUOUS, ROOMY, Game, block, carrying, cuboid, mission, summon

FAR_OFF = (40.5, 4, 0.5)
NAMES = [ENTITY_KINDS[kind].name for kind in ANIMALS]


def animal(name, x=0.5, y=4, z=0.5):
    return xml.DrawEntity(x, y, z, name)


def ring(name, reach, low=4, high=4):
    """Around the origin, with air inside."""
    inside = cuboid("air", 1 - reach, low, 1 - reach, reach - 1, high, reach - 1)
    return [cuboid(name, -reach, low, -reach, reach, high, reach), inside]


def first(game):
    """Each world's first entity, live."""
    return game.simulator.worlds["entities"][:, 0]


def watch(game, steps, *, scared=False, commands=""):
    """The first entity, by step and world. With `scared`, as if it had always just been hit."""
    seen = []
    for _ in range(steps):
        if scared:
            first(game)["hit_at"], first(game)["asleep"] = game.simulator.worlds["tick"], False
            game.simulator.worlds["entities_due"][:] = 0
        game.step(commands)
        seen.append(first(game).copy())
    return np.array(seen)


def farm(*draws, worlds=1, ticks=1, handlers=(), at=FAR_OFF, **fields):
    return Game(mission(draws, *handlers, at=at, **fields), worlds, ticks=ticks, capacity=ROOMY)


@pytest.mark.parametrize(
    ("name", "scared", "speed"),
    [
        *(("Pig", False, 0.25), ("Cow", False, 0.2), ("Chicken", False, 0.25)),
        *(("Pig", True, 0.25 * 1.25), ("Cow", True, 0.2 * 2), ("Chicken", True, 0.25 * 1.4)),
    ],
)
def test_top_speed(name, scared, speed):
    seen = watch(farm(animal(name), worlds=32), 300, scared=scared)
    assert np.hypot(*(np.diff(seen[axis], axis=0) for axis in "xz")).max() == pytest.approx(2.16 * speed**2, rel=0.005)


def test_a_calm_animal_sets_out_at_one_check_in_120_and_sleeps_until_then():
    game = farm(animal("Pig", y=16), worlds=1000, ticks=300, ground="3;16*1;1;", at=(40.5, 16, 0.5))
    game.step()
    stayed = (first(game)["x"] == 0.5) & (first(game)["z"] == 0.5)
    assert stayed.mean() == pytest.approx((119 / 120) ** 100, abs=0.045)
    assert first(game)["asleep"][stayed].all()


def test_sleep_changes_nothing():
    draws = [*ring("fence", 3), animal("Pig"), animal("Cow", 1.5), animal("Chicken", 0.5, 4, 1.5)]
    sleepy, sleepless = (farm(*draws, worlds=8, ticks=ticks) for ticks in (1500, 1))
    sleepy.step()
    for _ in range(1500):
        sleepless.simulator.worlds["entities"]["asleep"], sleepless.simulator.worlds["entities_due"][:] = False, 0
        sleepless.step()
    ours, theirs = (game.simulator.worlds["entities"][:, :3][["x", "y", "z", "yaw"]] for game in (sleepy, sleepless))
    assert ours.tolist() == theirs.tolist()
    assert len(set(ours["x"][:, 0])) > 4


@pytest.mark.parametrize("name", NAMES)
def test_no_animal_crosses_a_fence_though_struck_and_pushed(name):
    draws = [*ring("fence", 2), animal(name, 0.5, 4, 1.2), animal("Cow", 1.3, 4, -0.3)]
    game = farm(*draws, worlds=48, ticks=2, handlers=[CONTINUOUS], at=(0.5, 4, -0.5, 0, 35), mode="Adventure")
    game.simulator.worlds["entities"]["health"][:, :2] = 1000
    random = np.random.default_rng(0)
    for _ in range(60):
        move, turn, attack, jump = random.integers(-1, 2), random.uniform(-1, 1), *random.integers(2, size=2)
        seen = watch(game, 8, commands=f"move {move}\nturn {turn}\nattack {attack}\njump {jump}")
        reach = 2 - 2 / 16 - ENTITY_KINDS[seen["kind"][0, 0]].width / 2
        assert max(np.abs(seen[axis] - 0.5).max() for axis in "xz") <= reach
    assert (first(game)["health"] < 1000).mean() > 0.5


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize(
    ("barrier", "escapes"),
    [
        (ring("stone", 2), True),
        (ring("stone", 2, high=5), False),
        ([*ring("stone", 2, high=5), cuboid("air", 2, 4, 0, 2, 5, 0)], True),
        ([cuboid("water", -3, 3, -3, 3, 3, 3), cuboid("stone", -1, 3, -1, 1, 3, 1)], True),
        ([cuboid("lava", -3, 3, -3, 3, 3, 3), cuboid("stone", -1, 3, -1, 1, 3, 1)], False),
        ([cuboid("netherrack", -3, 3, -3, 3, 3, 3), *ring("fire", 3)], False),
    ],
)
def test_what_a_wandering_animal_passes(name, barrier, escapes):
    seen = watch(farm(*barrier, animal(name), worlds=16, ticks=100), 80)
    escaped = (np.maximum(*(np.abs(seen[axis] - 0.5) for axis in "xz")) > 3.5).any(0)
    assert escaped.mean() > 0.9 if escapes else not escaped.any()


@pytest.mark.parametrize(("height", "descends"), [(3, True), (4, False)])
def test_an_animal_drops_three_blocks_and_no_more(height, descends):
    game = farm(cuboid("stone", -1, 4, -1, 1, 3 + height, 1), animal("Pig", y=4 + height), worlds=16, ticks=5000)
    game.step()
    assert ((first(game)["y"] == 4) == descends).all()
    assert (first(game)["health"] == 10).all()


def test_a_cow_does_not_fit_where_a_pig_does():
    hutch = [*ring("stone", 2, high=6), block("air", 2, 4, 0)]
    for name, escapes in (("Pig", True), ("Cow", False)):
        seen = watch(farm(*hutch, animal(name), worlds=8, ticks=100), 80)
        assert (seen["x"] > 2.5).any() == escapes


@pytest.mark.parametrize(("name", "health"), [("Pig", 10 - 4), ("Chicken", 4)])
def test_a_fall_of_seven_blocks_hurts_all_but_a_chicken(name, health):
    assert watch(farm(animal(name, y=11), ticks=80), 1)[["y", "health"]].tolist() == [[(4, health)]]


def test_lava_hurts_every_ten_ticks_and_fire_cooks_the_meat():
    pit = [*ring("glass", 1, high=7), animal("Pig")]
    in_lava = watch(farm(pit[0], pit[1], block("lava", 0, 4, 0), pit[2]), 21)["health"][:, 0]
    assert in_lava[[0, 9, 10, 19, 20]].tolist() == [6, 6, 2, 2, 0]
    game = farm(pit[0], pit[1], block("fire", 0, 4, 0), animal("Chicken"))
    game.step()
    game.draw([block("glass", 0, 3, 0)])  # which puts the fire out
    watch(game, 100)
    assert set(game.lying) - {"feather"} == {"cooked_chicken"}


@pytest.mark.parametrize(
    ("name", "drops"),
    [
        ("pig", {"porkchop": {1, 2, 3}}),
        ("cow", {"leather": {0, 1, 2}, "beef": {1, 2, 3}}),
        ("chicken", {"feather": {0, 1, 2}, "chicken": {1}}),
    ],
)
def test_what_a_dead_animal_drops(name, drops):
    game, tallies = farm(handlers=[CHAT], set_up=[summon(name, (0.5, 4, 0.5))], ticks=25), []
    for seed in range(25):
        game.reset(seed)
        game.step(f"chat /kill @e[type={name}]")
        tallies.append(game.lying)
    assert {item: {tally[item] for tally in tallies} for item in set().union(*tallies)} == drops
    assert len(game.entities()) == len(game.lying)


def test_a_struck_animal_runs_for_five_seconds_and_the_blow_is_paid():
    handlers = [CONTINUOUS, xml.RewardForDamagingEntity((xml.Mob("Pig", 2),))]
    sword = carrying((0, "wooden_sword"))
    game = farm(animal("Pig", z=2.5), worlds=32, handlers=handlers, at=(0.5, 4, 0.5, 0, 30), inventory=sword)
    assert (game.step("attack 1")["reward"], game.senses["damage_dealt"]) == (2, 40)
    seen = watch(game, 200)
    running = seen["has_waypoint"] & seen["panics"]
    assert running[20:100].mean() > 0.75
    assert not running[170:].any()


def test_the_player_and_an_animal_push_each_other_apart():
    game = farm(animal("Pig", x=0.75), at=(0.5, 4, 0.5))
    game.step()
    assert (game.player["vx"], game.entities(PIG)["vx"][0]) == pytest.approx((-0.025, 0.025))  # 0.05 sqrt(0.25)
    watch(game, 20)
    assert game.entities(PIG)["x"][0] - game.position[0] >= 0.3 + 0.45
