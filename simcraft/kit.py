"""What a user's own task is written with, under one name."""

from simcraft.checked import option
from simcraft.tasks.task import FAILED, LASTED, PLAYING, SUCCEEDED, TIMED_OUT, Options, Task
from simcraft_sim.backend import DIED, REACHED, TIME_UP, TOUCHED
from simcraft_sim.blocks import state_of
from simcraft_sim.capacity import Capacity
from simcraft_sim.compiled.chance import Stream, below, uniform
from simcraft_sim.compiled.kernels import rule
from simcraft_sim.compiled.records import F32, F64, I32, Bool, Record, Table, items
from simcraft_sim.mission import elements as xml
from simcraft_sim.mission.level import CUBOID, add_draw

__all__ = [
    *("Options", "Task", "option", "xml", "Capacity"),
    *("PLAYING", "SUCCEEDED", "FAILED", "TIMED_OUT", "LASTED", "DIED", "REACHED", "TIME_UP", "TOUCHED"),
    *("Record", "Table", "Bool", "I32", "F32", "F64", "items", "rule"),
    *("Stream", "below", "uniform", "CUBOID", "add_draw", "state_of"),
]
