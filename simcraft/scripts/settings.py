"""How `simcraft run` was called. Processes inherit that through their environment."""

import functools
import json
import os
import sys
from pathlib import Path
from typing import Any, NamedTuple

SETTINGS, FIRST = "SIMCRAFT_RUN", "SIMCRAFT_RUN_FIRST"


class Settings(NamedTuple):
    seed: int | None
    profile: dict[str, Any]
    gif: str | None
    games: list[tuple[str, int]]
    """Those of `--malmo`. With none, the simulator plays."""

    def environment(self, script: Path) -> dict[str, str]:
        site = [str(Path(__file__).parent / "site"), *filter(None, [os.environ.get("PYTHONPATH")])]
        defaults = {"MALMO_XSD_PATH": str(script.resolve().parent.parent / "Schemas")}  # where Malmo installs them
        if self.seed is not None:
            defaults["PYTHONHASHSEED"] = str(self.seed)  # the order of sets
        own = {SETTINGS: json.dumps(self), FIRST: "1", "SIMCRAFT_RUN_PREFIX": sys.prefix}
        return {**defaults, **os.environ, **own, "PYTHONPATH": os.pathsep.join(site)}


@functools.cache
def settings() -> Settings:
    return Settings(*json.loads(os.environ[SETTINGS]))
