"""The recordings, traces, missions and schemas that are kept outside the project."""

import os
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
SHARED = Path(os.environ.get("SIMCRAFT_SHARED", ROOT.parent / "shared"))


def for_each(pattern):
    """Parametrise `path` over the matches. With none, the test still runs once, to skip or to fail."""
    paths = sorted(SHARED.glob(pattern)) or [SHARED / pattern]
    return pytest.mark.parametrize("path", paths, ids=[f"{path.parent.name}/{path.name}" for path in paths])
