import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from simcraft_sim.minecraft.angles import _sine, angle_of


def test_every_sine_is_that_of_the_games_table():
    table = np.sin(np.arange(65536) * math.tau / 65536).astype(np.float32)
    assert [_sine(index) for index in range(65536)] == table.tolist()


@given(*[st.floats(-1e6, 1e6).filter(lambda value: abs(value) > 1e-9)] * 2)
def test_angles_are_atan2s(rise, run):
    assert angle_of(rise, run) == pytest.approx(math.degrees(math.atan2(rise, run)), abs=2e-6)
