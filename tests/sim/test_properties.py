"""Laws that hold in any world."""

from hypothesis import given
from hypothesis import strategies as st

from simcraft_sim.blocks import BY_KIND
from simcraft_sim.capacity import Capacity
from simcraft_sim.mission import elements as xml
from tests.game import CONTINUOUS, DISCRETE, Game, block, cuboid, grid, mission

HEIGHTS = {"stone": 1, "glass": 1, "ice": 1, "carpet": 1 / 16, "stone_slab": 0.5, "soul_sand": 14 / 16}
EVERYTHING = [*HEIGHTS, "air", "fire", "fire", "wool", "netherrack", "water", "lava", "magma", "ladder", "gold_block"]
AROUND = grid((-3, 3, -3), (3, 7, 3))
REWARDS = xml.RewardForTouchingBlockType(
    (
        xml.BlockReward(1, "constant", type="wool fire"),
        xml.BlockReward(64, "oncePerTimeSpan", type="ice"),
        xml.BlockReward(4096, type="gold_block"),
    )
)


def scenes(names, heights=(3, 6)):
    side = st.integers(-2, 2)
    return st.lists(
        st.builds(block, st.sampled_from(names), side, st.integers(*heights), side), min_size=10, max_size=60
    )


def scripts(verbs, values):
    return st.lists(st.builds("{} {}".format, st.sampled_from(verbs), values), min_size=5, max_size=25)


COMPASS = ["movenorth", "movesouth", "movewest", "moveeast"]
walks = scripts(["move", "move", "strafe", "turn", "jump", "crouch"], st.sampled_from([1, 1, -1, 0, 0.4]))
hops = scripts([*COMPASS, "move", "jumpmove", "jumpstrafe", "jump", "turn"], st.sampled_from([1, -1]))
plays = st.one_of(st.tuples(st.just(CONTINUOUS), walks), st.tuples(st.just(DISCRETE), hops))
seeds = st.integers(0, 2**62)


def overlapped(game):
    """Worked out here from the player's box and the grid, with none of the engine's collision code."""
    x0, y0, z0, x1, y1, z1 = (game.player[name].item() for name in ("x0", "y0", "z0", "x1", "y1", "z1"))
    found, slack = set(), 1e-9
    for index, kind in enumerate(game.senses["grid"]):
        x, y, z = index % 7 - 3, index // 49 + 3, index // 7 % 7 - 3
        height = HEIGHTS.get(BY_KIND[kind].name)
        if height and min(x1 - x, x + 1 - x0, y1 - y, y + height - y0, z1 - z, z + 1 - z0) > slack:
            found.add((x, y, z))
    return found


@given(scenes([*HEIGHTS, "air"]), plays)
def test_a_move_never_enters_a_block_that_it_did_not_already_overlap(draws, play):
    handler, script = play
    game = Game(mission(draws, handler, AROUND))
    inside = overlapped(game)
    for command in script:
        for tick in range(4):
            game.step("" if tick else command)
            now = overlapped(game)
            assert now <= inside
            inside = now


def outcome(game):
    senses = game.senses
    return [senses[name].tolist() for name in senses.dtype.names if name not in ("ticks", "reward")]


@given(scenes(EVERYTHING), plays, st.integers(4, 90), st.sampled_from(["ideal", "malmo"]), seeds)
def test_stepping_k_ticks_at_once_equals_stepping_them_singly(draws, play, ticks, timing, seed):
    handler, script = play
    described = mission(draws, handler, AROUND, REWARDS)
    skipping, single = (Game(described, ticks=length, timing=timing, seed=seed) for length in (ticks, 1))
    for command in script:
        at_once, reward, done = skipping.step(command), 0, 0
        while done < at_once["ticks"]:
            # Woken before every tick, this player takes none of the engine's short cuts.
            single.player["resting"], single.player["stirred"] = False, True
            senses = single.step("" if done else command)
            reward, done = reward + senses["reward"], done + senses["ticks"]
            assert senses["ticks"]
        assert (reward, single.senses["ending"]) == (at_once["reward"], at_once["ending"])
        if at_once["ending"]:
            break
        assert outcome(single) == outcome(skipping)
        assert single.player[["health", "fire", "saturation"]] == skipping.player[["health", "fire", "saturation"]]


def test_fire_that_reaches_a_resting_player_hurts_on_the_same_tick():
    draws = [cuboid("carpet", -1, 4, -1, 1, 4, 1), block("netherrack", 1, 3, 0), block("fire", 1, 4, 0)]
    described = mission(draws, REWARDS, at=(0.5, 4.0625, 0.5))
    skipping, single = (Game(described, 300, ticks=length) for length in (200, 1))
    skipping.step()
    rewards = 0
    for _ in range(200):
        players = single.simulator.worlds["player"]
        players["resting"], players["stirred"] = False, True
        single.step()
        rewards += single.all("reward")
    assert rewards.any()
    assert (skipping.all("reward") == rewards).all()
    assert (skipping.all("ending") == single.all("ending")).all()


@given(scenes([*EVERYTHING, "carpet", "air"], (3, 5)), st.booleans(), scripts(COMPASS, st.just(1)), seeds)
def test_the_short_cut_for_a_resting_players_move_changes_nothing(draws, carpeted, script, seed):
    floor = [cuboid("carpet", -3, 4, -3, 3, 4, 3)] * carpeted
    resting, woken = (
        Game(mission([*floor, *draws[:20]], DISCRETE, AROUND, REWARDS), ticks=12, seed=seed) for _ in range(2)
    )
    for command in script:
        woken.player["resting"] = False
        assert resting.step(command)["reward"] == woken.step(command)["reward"]
        assert outcome(resting) == outcome(woken)


@given(scenes(EVERYTHING), plays, st.integers(0, 25), st.booleans(), seeds)
def test_a_reset_at_any_step_leaves_nothing_behind(draws, play, stop, as_level, seed):
    handler, script = play
    described = mission(draws, handler, AROUND, REWARDS, xml.AgentQuitFromReachingCommandQuota(20))
    half_window = Capacity(corner=(0, 3, -3), sides=(4, 5, 7), chunks=16)
    used, fresh = (
        Game(described, ticks=(1, 40), timing="malmo", as_level=as_level, capacity=half_window, seed=s)
        for s in (1, seed)
    )
    for command in script[:stop]:
        used.step(command)
    used.reset(seed)
    assert used.senses == fresh.senses
    for command in reversed(script):
        assert used.step(command) == fresh.step(command)


@given(scenes(EVERYTHING), plays, seeds)
def test_where_blocks_are_stored_changes_nothing(draws, play, seed):
    handler, script = play
    described = mission(draws, handler, AROUND, REWARDS)
    dense = Game(described, ticks=25, seed=seed)
    chunked = Game(described, ticks=25, seed=seed, capacity=Capacity())
    for command in script:
        assert dense.step(command) == chunked.step(command)
