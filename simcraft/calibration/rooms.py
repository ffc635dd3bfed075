"""A probe of Malmo's ClassroomDecorator, whose room a seed fixes."""

from simcraft.calibration.probe import Measure, Probe, Step, probe_mission, stats_of
from simcraft_bridge.recording import Recording
from simcraft_sim.mission import elements as xml
from simcraft_sim.mission.classroom import FEET
from simcraft_sim.mission.masonry import FLOOR_HEIGHT

SIDE, HEIGHT, SEED = 14, 7, "2016"  # the widest single room, so that few seeds would agree by chance


def _classroom(recording: Recording) -> dict[str, Measure]:
    stats = [each for each in stats_of(recording) if "row" in each][-1]
    goals = {"classroom_goal": Measure(stats["row"].index("gold_block"))} if "gold_block" in stats["row"] else {}
    return goals | {"classroom_start": Measure(stats["XPos"])}


_SITE = xml.DrawCuboid(-1, FEET - FLOOR_HEIGHT, -1, SIDE, FEET + HEIGHT, SIDE, type="air")  # so that it is swept
_ROW = xml.Grid("row", xml.Pos(0, FEET, SIDE - 2), xml.Pos(SIDE - 1, FEET, SIDE - 2), absolute_coords=True)

CLASSROOM = Probe(
    "classroom",
    probe_mission("classroom", [_SITE], xml.ObservationFromGrid((_ROW,))),
    [Step(ticks=10)],
    _classroom,
    runs=1,
    decorators=(xml.ClassroomDecorator(xml.Specification(SIDE, HEIGHT, SIDE), SEED),),
)
