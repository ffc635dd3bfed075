"""ContinuousMovementCommands: settings that persist, and steer the player on every tick."""

from simcraft_sim.backend import Verb
from simcraft_sim.compiled.kernels import inline_rule, rule
from simcraft_sim.errors import Fault
from simcraft_sim.malmo.state import Agent, Handlers
from simcraft_sim.malmo.timing import wall_clock_ticks
from simcraft_sim.minecraft.bodies import Player
from simcraft_sim.minecraft.movement import HEIGHT
from simcraft_sim.minecraft.state import World, if_full, refuse, unless_plain

RAMP_TICKS = 6


@inline_rule
def continuous_command(world: World, player: Player, agent: Agent, verb: int, value: float) -> bool:
    """Says whether the command was accepted."""
    if verb == Verb.ATTACK or verb == Verb.USE:
        if value in (0, 1) and verb == Verb.USE:
            _press_use(world, value == 1)
        elif value in (0, 1):
            _press_attack(world, value == 1)
        return value in (0, 1)
    clamped = min(max(value, -1.0), 1.0)
    if verb == Verb.MOVE and clamped != agent.target:
        agent.target, agent.ramp = clamped, 0
    elif verb == Verb.STRAFE:
        agent.strafe = clamped
    elif verb == Verb.TURN:
        agent.turn = clamped
    elif verb == Verb.PITCH:
        agent.pitch = clamped
    elif verb == Verb.JUMP:
        player.jumping = value == 1
    elif verb == Verb.CROUCH:
        player.sneaking = value == 1
    agent.steering = True
    return True


@unless_plain(refuse)
def _press_attack(world: World, down: bool) -> None:
    world.hand.pressed = down
    world.hand.clicked |= down


def _refuse_a_press(world: World, down: bool) -> None:
    if down:
        world.fault = Fault.PLAIN_WORLD.value


@if_full(_refuse_a_press)
def _press_use(world: World, down: bool) -> None:
    world.hand.use_pressed = down
    world.hand.use_clicked |= down


@inline_rule
def press_keys(player: Player, agent: Agent) -> None:
    if agent.ramp < RAMP_TICKS:
        agent.ramp += 1
        player.forward += (agent.target - player.forward) * agent.ramp / RAMP_TICKS
    if agent.ramp == RAMP_TICKS:
        player.forward = agent.target
    player.left = -agent.strafe
    if player.sneaking:
        agent.strafe *= 0.3  # Malmo scales the stored value, so a crouching strafe dies away
    agent.steering = bool(agent.ramp < RAMP_TICKS or player.left or agent.turn or agent.pitch)
    player.resting &= not (player.forward or player.left or player.jumping or player.sneaking or _is_crouched(player))


@inline_rule
def _is_crouched(player: Player) -> bool:
    return player.was_pressing or player.y1 - player.y0 < HEIGHT - 0.01


@rule
def turn_head(player: Player, handlers: Handlers, agent: Agent, tick: int) -> None:
    degrees = handlers.degrees_a_tick * wall_clock_ticks(agent, tick)
    player.yaw += agent.turn * degrees
    player.pitch = min(max(player.pitch + agent.pitch * degrees, -90.0), 90.0)


@inline_rule
def release_controls(agent: Agent) -> None:
    agent.target = agent.strafe = agent.turn = agent.pitch = 0.0
    agent.ramp, agent.steering = RAMP_TICKS, False
