import dataclasses
import os

# Before Numba loads: every kernel under test then raises if it reads or writes out of bounds.
os.environ.setdefault("NUMBA_BOUNDSCHECK", "1")
os.environ.setdefault("OMP_NUM_THREADS", "1")  # the tests run on every core already

import pytest
from hypothesis import HealthCheck, settings

from tests.shared import SHARED

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def pytest_runtest_setup(item):
    if "golden" in item.path.parts and not SHARED.is_dir():
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop(f"the shared material is not at {SHARED}; set SIMCRAFT_SHARED")


@pytest.fixture(autouse=True)
def _own_state(monkeypatch, request):
    """So that no test trusts a task file on the user's behalf."""
    monkeypatch.setattr("platformdirs.user_state_path", lambda _: request.getfixturevalue("tmp_path") / ".state")


@pytest.fixture
def facing(monkeypatch):
    """Registers the tests' own continuous task."""
    import gymnasium

    from simcraft.tasks import CATALOGUE, NAMED
    from tests.facing.task import ENTRY

    maze = gymnasium.spec(CATALOGUE["fire-maze"].gym_id)
    monkeypatch.setitem(NAMED, "facing", ENTRY)
    spec = dataclasses.replace(maze, id=ENTRY.gym_id, kwargs={"task": "facing"})
    monkeypatch.setitem(gymnasium.registry, ENTRY.gym_id, spec)
