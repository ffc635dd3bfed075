"""All the probes, and what their figures mean."""

from typing import NamedTuple

from simcraft.calibration import animals, blocks, camera, entities, player, rooms

PROBES = (
    *(player.LAG, player.WALKING, player.TURNING, player.JUMPING),
    *(blocks.FIRE_SPREAD, blocks.FIRE_DAMAGE, blocks.LAVA, blocks.DIGGING),
    *(entities.PICKUP, entities.GHAST, entities.DEFLECTION, entities.BLAST, entities.DISPENSERS),
    *(camera.CAMERA, blocks.CHOPPING, blocks.QUARRYING),
    *(animals.FENCE, animals.WALKING, animals.PANIC, animals.CATCHING, rooms.CLASSROOM),
)


class Figure(NamedTuple):
    meaning: str
    tolerance: float
    """A difference that is too small to matter, or for the probe to see."""


FIGURES = {
    "command_delay": Figure("ticks that a command waits", 0),
    "slow_commands": Figure("share of commands that wait longer", 0.02),
    "late_stats": Figure("1 if stats come a tick late", 0),
    "repeats": Figure("share of observations that repeat", 0.02),
    "walk_speed": Figure("blocks a tick", 0.002),
    "turn_speed": Figure("degrees a tick", 0.6),
    "turn_jitter": Figure("share of a tick", 0.05),
    "jump_height": Figure("blocks", 0.01),
    "fire_spread": Figure("carpets burnt in 1,000 ticks, for each beside a fire", 0.3),
    "fire_damage": Figure("life a tick", 0.05),
    "lava_ticks": Figure("ticks that lava takes for a block", 1),
    "lava_reach": Figure("blocks from its source", 0),
    "attack_yield": Figure("diamonds from a discrete attack on ore", 0),
    "dig_ticks": Figure("ticks for each ore, with the key held", 1),
    "pickup_distance": Figure("blocks", 0.07),
    "ghast_period": Figure("ticks between shots", 3),
    "fireball_thrust": Figure("speed that a tick adds", 0.005),
    "fireball_flight": Figure("ticks from 3.75 blocks to 13.62", 1),
    "deflection_speed": Figure("blocks a tick, along the look", 0.1),
    "deflection_angle": Figure("degrees off the look", 2),
    "deflection_lag": Figure("ticks from the click until it shows", 0.5),
    "blast_damage": Figure("life, a block away", 0.5),
    "dispenser_delay": Figure("ticks from the step until arrows show", 1),
    "arrow_speed": Figure("blocks a tick, when first seen", 0.02),
    "field_of_view": Figure("degrees, from top to bottom", 0.5),
    "eye_height": Figure("blocks, of the camera", 0.05),
    "wall_depth": Figure("blocks, at the frame's edge", 0.06),
    "sky_depth": Figure("blocks; it follows the render distance", 1),
    "axe_ticks": Figure("ticks for each log, with the key held", 1),
    "logs_collected": Figure("of 3, by walking over them", 0),
    "held_slot": Figure("after hotbar.2", 0),
    "pickaxe_ticks": Figure("ticks for each stone, with that slot's pickaxe", 1),
    "fence_height": Figure("blocks, of a player who stands on one", 0.01),
    "animal_speed": Figure("blocks a tick, of a calm pig", 0.015),
    "panic_speed": Figure("blocks a tick, of a pig that was hit", 0.025),
    "catch_reward": Figure("a tick, with a pig cornered", 0.15),
    "escape_reward": Figure("in all, once it has a way out", 0),
    "classroom_goal": Figure("the goal's x, for a fixed seed", 0),
    "classroom_start": Figure("the player's x, for that seed", 0),
}
