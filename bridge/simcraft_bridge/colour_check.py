"""Keeps a policy from being given a game's colour map while its colours are not known."""

import logging
from collections.abc import Iterable
from typing import Any

import numpy as np

from simcraft_sim.blocks import KIND, UNKNOWN
from simcraft_sim.colour_map import Palette, textures_of, textures_of_kind
from simcraft_sim.errors import InputError
from simcraft_sim.mission import elements as xml
from simcraft_sim.mission.flat import flat_world
from simcraft_sim.mission.level import CONTAINER, CUBOID, levels_of
from simcraft_sim.profile import Profile

MOST_UNKNOWN = 0.1  # of a frame; the outline of the block under the crosshair has no colour of its own
NAMED = 5
ADVICE = "run `simcraft calibrate` on this game, and give the file that it writes as --profile, or as profile="


class ColourCheck:
    def __init__(
        self, mission: xml.Mission, producer: xml.ColourMapProducer, profile: Profile, sights: Iterable[int]
    ) -> None:
        self._known = Palette(producer, {} if profile.stand_in else profile.colours).known
        self._needed = _drawn(levels_of([mission])[0]).union(
            *map(textures_of_kind, sights), *map(textures_of, set(flat_world(mission.world.generator_string).layers))
        )
        self._why = " (those of the stand-in do not count)" * profile.stand_in
        self._warned = False

    def check_level(self, level: Any) -> None:
        """For a level that Minecraft itself is to show."""
        if missing := sorted((self._needed | _drawn(level)) - self._known):
            names = ", ".join(missing[:NAMED]) + f" and {len(missing) - NAMED} more" * (len(missing) > NAMED)
            raise InputError(f"the game's colours for {names} are not known{self._why}; {ADVICE}")

    def check_frame(self, view: Any, first: bool) -> None:
        """Only a first frame stops the run: later ones may be filled by cracks and particles."""
        if (first or not self._warned) and (share := np.mean(view & KIND == UNKNOWN)) > MOST_UNKNOWN:
            if first:
                raise InputError(f"{share:.0%} of the first frame has colours that are not known; {ADVICE}")
            self._warned = True
            logging.getLogger("simcraft").warning("%.0f%% of a frame has colours that are not known.", 100 * share)


def _drawn(level: Any) -> set[str]:
    draws = level["draws"][: level["count"]]
    states = np.union1d(draws["state"][np.isin(draws["shape"], (CUBOID, CONTAINER))], level["pattern"])
    return set().union(*map(textures_of, states.tolist()))
