"""Runs the probes in a game and on the simulator, compares their figures, and fits a profile."""

import contextlib
import dataclasses
import functools
import logging
import math
import statistics
import threading
from collections.abc import Callable, Sequence
from typing import Any

from simcraft.calibration.blocks import FIRE_SPREAD
from simcraft.calibration.colours import colour_report, learnt_colours, shares_in
from simcraft.calibration.galleries import GALLERIES
from simcraft.calibration.probe import Measure, Probe
from simcraft.calibration.probes import FIGURES, PROBES, Figure
from simcraft.games import STAND_IN, Malmo, connect
from simcraft_bridge.backend import MAX_ENTITIES
from simcraft_bridge.client import Client, ClientLostError
from simcraft_bridge.frames import Moment
from simcraft_bridge.pool import play_all
from simcraft_bridge.recording import Recording
from simcraft_bridge.staging import Area, Staging
from simcraft_bridge.wire import WireError
from simcraft_sim.malmo.handlers import HandlerTable
from simcraft_sim.mission.level import levels_of
from simcraft_sim.mission.reader import parse_mission
from simcraft_sim.mission.writer import mission_xml
from simcraft_sim.profile import LIMITS, Profile, ends_of

AGENT = "SimCraftProbe"  # one name, so that the probes share a world
GAME_SEED = max(probe.runs for probe in PROBES)  # one that the simulator's runs do not have
DEVIATIONS = 3.5  # how many standard errors apart two figures must lie to differ
FITTING_ROUNDS = 3
MISSIONS = (*PROBES, *GALLERIES)


def calibrate(malmo: Malmo, on_probe: Callable[[int, str], None] = lambda *_: None) -> tuple[dict[str, Any], Profile]:
    with contextlib.ExitStack() as stack:
        logging.getLogger("simcraft").addFilter(_is_no_approximation)
        stack.callback(logging.getLogger("simcraft").removeFilter, _is_no_approximation)
        clients = [stack.enter_context(contextlib.closing(client)) for client in connect(malmo)]
        game: dict[str, Measure] = {}
        moments: dict[str, list[Moment]] = {}

        def run(client: Client, probe: Probe) -> tuple[str, dict[str, Measure], list[Moment]]:
            recording = record(client, probe, malmo.ms_per_tick, GAME_SEED)
            return probe.name, _measure(client, probe, recording), recording.moments

        for result in stack.enter_context(contextlib.closing(play_all(clients, MISSIONS, run, threading.Event()))):
            if not isinstance(result, ClientLostError):
                name, measures, moments[result[0]] = result
                game |= measures
                on_probe(len(moments), name)
        colours = learnt_colours(shares_in(moments[name], ours) for name, ours in simulated_galleries().items())
    simulator = simulated_figures()
    figures = {name: compared(figure, game.get(name), simulator[name]) for name, figure in FIGURES.items()}
    stand_in = any(client.stand_in for client in clients)
    report = {
        "stand_in": stand_in,
        "versions": {str(client.address): client.version for client in clients},
        "figures": figures,
        "differing": [name for name, figure in figures.items() if not figure["agrees"]],
        "colours": colour_report(colours),
    }
    return report, dataclasses.replace(_fitted(game, simulator), stand_in=stand_in, colours=colours)


def _is_no_approximation(record: logging.LogRecord) -> bool:
    """The galleries hold every block, and only its looks matter."""
    return not record.getMessage().startswith("Approximated")


class _ProbeStaging(Staging):
    def __init__(self, probe: Probe, ms_per_tick: int) -> None:
        super().__init__(probe.mission, ms_per_tick, AGENT)
        self._decorators = probe.decorators

    def xml_for(self, level: Any, littered: Sequence[Area | None]) -> str:
        text = super().xml_for(level, littered)
        if not self._decorators:
            return text
        mission = parse_mission(text.encode())
        return mission_xml(dataclasses.replace(mission, decorators=mission.decorators + self._decorators))


def record(client: Client, probe: Probe, ms_per_tick: int, seed: int) -> Recording:
    staging, client.records = _ProbeStaging(probe, ms_per_tick), True
    level = levels_of([dataclasses.replace(probe.mission, decorators=())])[0]
    senses = HandlerTable(probe.mission).blank_senses(1, MAX_ENTITIES)[0]
    episode = client.start(staging, level, seed)
    assert episode.recording
    for command, ticks, waits in probe.script:
        client.step([command] if command else [], ticks, command if waits else "")
        client.report(senses, (), starting=False)
        if episode.reel and not command:
            episode.recording.moments.append(episode.reel.moment())
    client.finish()
    return episode.recording


def _measure(client: Client, probe: Probe, recording: Recording) -> dict[str, Measure]:
    try:
        return probe.figures(recording)
    except (WireError, LookupError, TypeError, ValueError, OverflowError, AttributeError) as error:
        raise client.lose(WireError(f"the {probe.name} probe's observations cannot be read: {error!r}")) from None


@functools.cache
def simulated_figures() -> dict[str, Measure]:
    return {name: measure for probe in PROBES for name, measure in _simulated(probe, Profile()).items()}


@functools.cache
def simulated_galleries() -> dict[str, list[Moment]]:
    (client,) = connect(Malmo(STAND_IN))
    return {gallery.name: record(client, gallery, 50, 0).moments for gallery in GALLERIES}


def _simulated(probe: Probe, profile: Profile) -> dict[str, Measure]:
    """Through the same code as the game, by way of a lock-step stand-in."""
    (client,) = connect(Malmo(STAND_IN, stand_in_profile=profile))
    runs = [_measure(client, probe, record(client, probe, 50, seed)) for seed in range(probe.runs)]
    measures = {name: [run[name] for run in runs if name in run] for run in runs for name in run}
    return {
        name: Measure(
            statistics.fmean(each.value for each in found), math.hypot(*(each.error for each in found)) / len(found)
        )
        for name, found in measures.items()
    }


def compared(figure: Figure, game: Measure | None, simulator: Measure) -> dict[str, Any]:
    leeway = figure.tolerance + DEVIATIONS * math.hypot(game.error if game else 0, simulator.error)
    return {
        "meaning": figure.meaning,
        "game": game and game.value,
        "error": game and game.error,
        "simulator": simulator.value,
        "agrees": bool(game and abs(game.value - simulator.value) <= leeway),
    }


def _fitted(game: dict[str, Measure], simulator: dict[str, Measure]) -> Profile:
    """What chance blurs becomes a range of two standard errors each way. What was not seen keeps its default."""
    fields: dict[str, Any] = {}
    for name in game.keys() & LIMITS.keys():
        value, error = _fitted_spread(game[name], simulator[name]) if name == "fire_spread" else game[name]
        low, high = (round(_within_limits(name, value + side * 2 * error), 3) for side in (-1, 1))
        fields[name] = int(low) if name == "command_delay" else low if low == high else (low, high)
    if "late_stats" in game:
        fields["late_stats"] = bool(game["late_stats"].value)
    if "turn_speed" in game:
        drift = abs(game["turn_speed"].value / simulator["turn_speed"].value - 1)
        fields["turn_drift"] = round(_within_limits("turn_drift", max(drift, ends_of(Profile().turn_drift)[1])), 3)
    return Profile(**fields)


def _fitted_spread(game: Measure, simulated: Measure) -> Measure:
    """The figure is not quite in proportion to the rate, so each guess is simulated and corrected."""
    rate = _within_limits("fire_spread", game.value / simulated.value)
    for _ in range(FITTING_ROUNDS - 1):
        simulated = _simulated(FIRE_SPREAD, Profile(fire_spread=rate))["fire_spread"]
        rate = _within_limits("fire_spread", rate * game.value / simulated.value)
    return Measure(rate, rate * game.error / max(game.value, game.error))


def _within_limits(name: str, value: float) -> float:
    low, high = LIMITS[name]
    return float(min(max(value, low), high))
