"""What a user's own task is written with, under one name."""

# ruff: noqa: F401

import numba

from simcraft.checked import option
from simcraft.tasks.task import FAILED, LASTED, PLAYING, SUCCEEDED, TIMED_OUT, Options, Task
from simcraft_sim.backend import DIED, REACHED, TIME_UP, TOUCHED
from simcraft_sim.blocks import state_of
from simcraft_sim.capacity import Capacity
from simcraft_sim.compiled.chance import Stream, below, uniform
from simcraft_sim.compiled.records import F32, F64, I32, Bool, Record, Table, items
from simcraft_sim.mission import elements as xml
from simcraft_sim.mission.level import CUBOID, add_draw

rule = numba.njit(boundscheck=True, _nrt=True)
"""An ordinary Numba function, in which a wrong index raises. It may make arrays, though its caller does not."""
