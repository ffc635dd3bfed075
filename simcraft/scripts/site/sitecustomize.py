"""Python imports this as it starts, since `simcraft run` puts its folder first on PYTHONPATH."""

import importlib
import importlib.util
import os
import sys

sys.path.remove(os.path.dirname(__file__))  # noqa: PTH120 (the path must stay as it was given)
if os.environ.get("SIMCRAFT_RUN_PREFIX") == sys.prefix:  # a script may start other Pythons, which lack SimCraft
    importlib.import_module("simcraft.scripts.starting").start()

# It hides any module of the same name, which is owed its turn.
_own = sys.modules.pop(__name__)
if importlib.util.find_spec(__name__):
    importlib.import_module(__name__)
sys.modules.setdefault(__name__, _own)
