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
from simcraft_sim.errors import InputError
from simcraft_sim.mission.approximations import approximations
from simcraft_sim.mission.elements import ContinuousMovementCommands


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
    """The first difference that fire explains."""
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
    world = World(scope)
    comparison = _best(world, timeline, scope, bool(recording.rewards), burning=False)
    verdict.assumed += approximations(scope.mission)
    if comparison.parts and scope.has_fire and not (stand_in and scope.seed is not None):
        burning = _best(world, timeline, scope, bool(recording.rewards), burning=True)
        if burning.parts is None or burning.parts.observation > comparison.parts.observation:
            verdict.assumed.append("fire is chance, so life and carpet followed the recording where it explains them")
            verdict.chance, comparison = comparison.parts, burning

    if not comparison.placed:
        verdict.assumed.append("the player started where the first observation shows it")
    if len({sighting.yaw for sighting in timeline.sightings}) > 1 and scope.has(ContinuousMovementCommands):
        verdict.assumed.append("the yaw was the recorded one, while that kept close to the commanded one")
    verdict.unplayed = verdict.commands - comparison.played
    verdict.left_out, verdict.not_compared = scope.left_out, comparison.not_compared
    verdict.errors, verdict.parts, verdict.agrees = comparison.errors, comparison.parts, comparison.parts is None
    verdict.reason = (
        f"they part in {parts.field} at observation {parts.observation}, after {parts.seconds:.2f} s"
        if (parts := verdict.parts)
        else "the commands reproduce the recording" + (", but for what fire explains" if verdict.chance else "")
    )
    return verdict


def _best(world: World, timeline: Timeline, scope: Scope, has_rewards: bool, burning: bool) -> Comparison:
    search = Search(world, timeline, burning=burning, carpet=scope.has_carpet)
    excused = {"reward": "it depends on where the fire went"} if burning and scope.fire_pays else {}
    comparisons = []
    for guess in search.run(scope.mission.placement):
        unpaid = {"reward": "the recording has no rewards"} if guess.moment.reward and not has_rewards else {}
        comparisons.append(Comparison(guess, timeline, search.misturned, unpaid | excused | scope.not_compared))
        if comparisons[-1].parts is None:
            return comparisons[-1]
    return comparisons[0]
