"""Probes of what changes blocks: fire, lava and the player's attack."""

import itertools
import math
import statistics
from collections.abc import Sequence

import numpy as np

from simcraft.calibration.probe import (
    CONTINUOUS,
    DISCRETE,
    FEET,
    Json,
    Measure,
    Probe,
    Step,
    between,
    carried,
    probe_mission,
    stats_of,
)
from simcraft_bridge.recording import Recording
from simcraft_sim.mission import elements as xml

FIRES_A_SIDE, FIRE_SPACING = 12, 4
SOURCE_Z = -5
ORES = 3


def _fire_spread(recording: Recording) -> dict[str, Measure]:
    """Carpet that is lost, over the time for which carpet lay beside fire. Nobody knows when the fires were lit."""
    stats = [each for each in stats_of(recording) if "fires" in each]
    carpets, ticks = np.array([(each["fires"].count("carpet"), each["TotalTime"]) for each in stats]).T
    lost, exposure = int(carpets[0] - carpets[-1]), float(carpets[:-1] @ np.diff(ticks))
    return {"fire_spread": Measure(1000 * lost / exposure, 1000 * math.sqrt(lost + 1) / exposure)} if exposure else {}


def _fire_damage(recording: Recording) -> dict[str, Measure]:
    """`DamageTaken` is in tenths, and healing does not lessen it. A player who has caught fire is also hurt by that."""
    hits = [
        (later["DamageTaken"] - earlier["DamageTaken"]) / 10 / (later["TotalTime"] - earlier["TotalTime"])
        for earlier, later in itertools.pairwise(stats_of(recording))
        if earlier["Life"] > 0 and (earlier["ZPos"] > 1 or later["DamageTaken"] > earlier["DamageTaken"])
    ]
    return {"fire_damage": Measure(statistics.median_high(hits))} if hits else {}


def _lava(recording: Recording) -> dict[str, Measure]:
    stats = [each for each in stats_of(recording) if "row" in each]
    reaches = [sum(name.endswith("lava") for name in each["row"]) for each in stats]
    figures = {"lava_reach": Measure(reaches[-1]), "attack_yield": Measure(carried(stats[-1], "diamond"))}
    return figures | _period("lava_ticks", stats, reaches)


def _digging(recording: Recording, name: str = "dig_ticks") -> dict[str, Measure]:
    stats = [each for each in stats_of(recording) if "row" in each]
    return _period(name, stats, [each["row"].count("air") for each in stats])


def _chopping(recording: Recording) -> dict[str, Measure]:
    logs = Measure(carried(stats_of(recording)[-1], "log"))
    return _digging(recording, "axe_ticks") | {"logs_collected": logs}


def _quarrying(recording: Recording) -> dict[str, Measure]:
    slot = max(each.get("currentItemIndex", 0) for each in stats_of(recording))
    return _digging(recording, "pickaxe_ticks") | {"held_slot": Measure(slot)}


def _period(name: str, stats: Sequence[Json], counts: Sequence[int]) -> dict[str, Measure]:
    """The server's ticks for each rise of a count. A rise may have come on a tick that no observation shows."""
    rises = [
        (between(earlier["TotalTime"] + 1, later["TotalTime"]), count)
        for (earlier, before), (later, count) in itertools.pairwise(zip(stats, counts, strict=True))
        if count > before
    ]
    if not rises or (steps := rises[-1][1] - rises[0][1]) <= 0:
        return {}
    first, last = rises[0][0], rises[-1][0]
    return {name: Measure((last.value - first.value) / steps, math.hypot(first.error, last.error) / steps)}


def _row(y: int, z0: int, z1: int) -> xml.ObservationFromGrid:
    return xml.ObservationFromGrid((xml.Grid("row", xml.Pos(0, y, z0), xml.Pos(0, y, z1), absolute_coords=True),))


def _fires() -> xml.Mission:
    """Rows of fires that never die, too far apart to reach each other, each between two carpets."""
    starts = range(FIRE_SPACING, FIRE_SPACING * (FIRES_A_SIDE + 1), FIRE_SPACING)
    draws = [
        xml.DrawBlock(x + dx, y, z, type=name)
        for x, z in itertools.product(starts, starts)
        for dx, y, name in ((0, FEET - 1, "netherrack"), (-1, FEET, "carpet"), (1, FEET, "carpet"), (0, FEET, "fire"))
    ]
    corners = xml.Pos(starts[0] - 1, FEET, starts[0]), xml.Pos(starts[-1] + 1, FEET, starts[-1])
    return probe_mission(
        "fire spread", draws, xml.ObservationFromGrid((xml.Grid("fires", *corners, absolute_coords=True),))
    )


def _dam() -> xml.Mission:
    """A lone block of still lava waits until the ore beside it goes, however long the mission takes to start."""
    draws = xml.DrawBlock(0, FEET, SOURCE_Z + 1, type="diamond_ore"), xml.DrawBlock(0, FEET, SOURCE_Z, type="lava")
    observed = _row(FEET, SOURCE_Z - 8, SOURCE_Z - 1), xml.ObservationFromFullInventory(flat=False)
    return probe_mission("lava", draws, DISCRETE, *observed, start=xml.Placement(0.5, FEET, 0.5, 180, 18))


def _seam(name: str, block: str, *tools: str) -> xml.Mission:
    return probe_mission(
        name,
        (xml.DrawCuboid(0, FEET + 1, -ORES, 0, FEET + 1, -1, type=block),),
        CONTINUOUS,
        xml.InventoryCommands(),
        xml.ObservationFromFullInventory(flat=False),
        _row(FEET + 1, -ORES, -1),
        start=xml.Placement(0.5, FEET, 0.5, 180),
        inventory=xml.Inventory(tuple(xml.InventoryItem(slot, tool) for slot, tool in enumerate(tools))),
    )


_HEARTH = xml.DrawBlock(0, FEET - 1, 1, type="netherrack"), xml.DrawBlock(0, FEET, 1, type="fire")
_DIG = Step(ticks=5), Step("attack 1"), Step(ticks=60)

FIRE_SPREAD = Probe("fire spread", _fires(), [Step(ticks=300)], _fire_spread)
FIRE_DAMAGE = Probe(
    "fire damage", probe_mission("fire damage", _HEARTH, DISCRETE), [Step("movesouth 1"), Step(ticks=12)], _fire_damage
)
LAVA = Probe("lava", _dam(), [Step(ticks=5), Step("attack 1"), Step(ticks=130)], _lava, runs=2)
DIGGING = Probe("digging", _seam("digging", "diamond_ore", "diamond_pickaxe"), _DIG, _digging, runs=2)
CHOPPING = Probe(
    "chopping",
    _seam("chopping", "log", "diamond_axe"),
    [*_DIG, Step("attack 0"), Step("move 1"), Step(ticks=25)],
    _chopping,
    runs=2,
)
QUARRYING = Probe(
    "quarrying",
    _seam("quarrying", "stone", "diamond_axe", "diamond_pickaxe"),
    # The player keeps its slot between missions, so the first is chosen again.
    [Step("hotbar.2 1"), Step("hotbar.2 0"), *_DIG, Step("hotbar.1 1"), Step("hotbar.1 0")],
    _quarrying,
    runs=2,
)
