"""Whether the best timing that the search finds reproduces a recording, and if not, where the two part."""

import dataclasses
from dataclasses import dataclass, field

from simcraft_bridge.observations import STAND_IN, parse_observation
from simcraft_bridge.recording import Recording
from simcraft_bridge.replay.comparison import Comparison, Difference
from simcraft_bridge.replay.scope import Scope, scope_of
from simcraft_bridge.replay.search import Search
from simcraft_bridge.replay.timeline import Timeline, has_position
from simcraft_bridge.replay.world import World
from simcraft_bridge.wire import WireError
from simcraft_sim.backend import Verb
from simcraft_sim.errors import InputError
from simcraft_sim.mission import elements as xml
from simcraft_sim.mission.approximations import approximations


@dataclass
class Verdict:
    agrees: bool | None
    reason: str
    stand_in: bool
    commands: int
    observations: int
    unplayed: int = 0
    """Commands that came too late to run, or were left out."""
    errors: dict[str, float | None] = field(default_factory=lambda: dict.fromkeys(("position", "life", "reward")))
    parts: Difference | None = None
    chance: Difference | None = None
    """The first difference that chance explains."""
    left_out: list[str] = field(default_factory=list)
    not_compared: dict[str, str] = field(default_factory=dict)
    assumed: list[str] = field(default_factory=list)


def replay(recording: Recording) -> Verdict:
    try:
        return _replay(recording)
    except WireError as error:
        raise InputError(f"the recording is damaged: {error}") from None


def _replay(recording: Recording) -> Verdict:
    observations = [parse_observation(line.text) for line in recording.observations]
    stand_in = any(STAND_IN in observation for observation in observations)
    verdict = Verdict(None, "", stand_in, len(recording.commands), len(observations))
    if not recording.commands:
        return dataclasses.replace(verdict, reason="the recording has no commands")
    if not any(map(has_position, observations)):
        return dataclasses.replace(verdict, reason="the recording has no positions to compare with")

    scope = scope_of(recording.mission_init)
    timeline = Timeline(recording, observations, scope)
    world, has_rewards = World(scope, timeline), bool(recording.rewards)
    verdict.assumed += approximations(scope.mission)
    world.aim_late(True)
    comparison = _best(world, timeline, scope, has_rewards, lenient=False)
    if comparison.parts and stand_in and timeline.attacks and timeline.has_shots:
        world.aim_late(False)  # as a stand-in without lag does
        prompt = _best(world, timeline, scope, has_rewards, lenient=False)
        comparison = prompt if _goes_further(prompt, comparison) else comparison
    chances = {} if stand_in and scope.seed is not None else _chances(scope, timeline)
    if comparison.parts and chances:
        world.calm = timeline.has_shots
        lenient = _best(world, timeline, scope, has_rewards, lenient=True)
        # The simulator's own shots say nothing about the game's, however far they happened to match.
        if world.calm or _goes_further(lenient, comparison):
            verdict.assumed += chances.values()
            verdict.chance, comparison = comparison.parts, lenient

    if not comparison.placed:
        verdict.assumed.append("the player started where the first observation shows it")
    if len({sighting.yaw for sighting in timeline.sightings}) > 1 and scope.has(xml.ContinuousMovementCommands):
        verdict.assumed.append("the yaw was the recorded one, while that kept close to the commanded one")
    verdict.unplayed = verdict.commands - comparison.played
    verdict.left_out, verdict.not_compared = scope.left_out, comparison.not_compared
    verdict.errors, verdict.parts, verdict.agrees = comparison.errors, comparison.parts, comparison.parts is None
    if (parts := verdict.parts) is None:
        excuse = f", but for what {' or '.join(chances)} explains" if verdict.chance else ""
        verdict.reason = f"the commands reproduce the recording{excuse}"
    elif world.calm and parts.field != "command" and timeline.later(parts.observation) >= timeline.first_threat:
        verdict.agrees, verdict.chance, verdict.parts = None, parts, None
        verdict.reason = (
            f"they agree until observation {parts.observation}, after {parts.seconds:.2f} s, when a fireball or an "
            "arrow may have hit the player; shots are chance, so the rest cannot be compared"
        )
    else:
        verdict.reason = f"they part in {parts.field} at observation {parts.observation}, after {parts.seconds:.2f} s"
    return verdict


def _chances(scope: Scope, timeline: Timeline) -> dict[str, str]:
    """What goes otherwise in a game than in the simulator, and how that is allowed for."""
    chances = {}
    if scope.has_fire:
        chances["fire"] = "fire is chance, so life and carpet followed the recording where it explains them"
    if timeline.has_shots:
        chances["a shot"] = "fireballs and arrows are chance, so the simulator's were left out"
    if _digs_for_pay(scope, timeline):
        chances["a drop"] = "where a dug block's drop lands is chance"
    return chances


def _digs_for_pay(scope: Scope, timeline: Timeline) -> bool:
    return timeline.attacks and not scope.is_discrete(Verb.ATTACK) and scope.has(xml.RewardForCollectingItem)


def _goes_further(one: Comparison, other: Comparison) -> bool:
    return one.parts is None or (other.parts is not None and one.parts.observation > other.parts.observation)


def _unpredictable_reward(scope: Scope, timeline: Timeline) -> dict[str, str]:
    if scope.has_fire and scope.fire_pays:
        return {"reward": "it depends on where the fire went"}
    if timeline.has_shots and scope.has(xml.RewardForDamagingEntity, xml.RewardForCollectingItem):
        return {"reward": "it depends on where ghasts and shots went"}
    return {"reward": "it depends on where drops landed"} if _digs_for_pay(scope, timeline) else {}


def _best(world: World, timeline: Timeline, scope: Scope, has_rewards: bool, lenient: bool) -> Comparison:
    search = Search(world, timeline, burning=lenient and scope.has_fire, carpet=scope.has_carpet)
    excused = _unpredictable_reward(scope, timeline) if lenient else {}
    comparisons = []
    for guess in search.run(scope.mission.placement):
        unpaid = {"reward": "the recording has no rewards"} if guess.moment.reward and not has_rewards else {}
        comparisons.append(Comparison(guess, timeline, search.misturned, unpaid | excused | scope.not_compared))
        if comparisons[-1].parts is None:
            return comparisons[-1]
    return comparisons[0]
