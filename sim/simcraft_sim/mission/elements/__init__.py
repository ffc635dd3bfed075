"""A typed description of Malmo's mission XML. A class is an element; a field is an attribute unless it says not."""

from simcraft_sim.mission.elements.agent import *  # noqa: F403
from simcraft_sim.mission.elements.commands import *  # noqa: F403
from simcraft_sim.mission.elements.inventory import *  # noqa: F403
from simcraft_sim.mission.elements.mission import *  # noqa: F403
from simcraft_sim.mission.elements.observations import *  # noqa: F403
from simcraft_sim.mission.elements.places import *  # noqa: F403
from simcraft_sim.mission.elements.producers import *  # noqa: F403
from simcraft_sim.mission.elements.quits import *  # noqa: F403
from simcraft_sim.mission.elements.rewards import *  # noqa: F403
from simcraft_sim.mission.elements.world import *  # noqa: F403
