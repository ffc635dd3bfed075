"""The arguments of commands, as records: read from chat, and written back as the game takes them."""

from simcraft_sim.mission.orders.reading import read_order as read_order
from simcraft_sim.mission.orders.record import *  # noqa: F403
from simcraft_sim.mission.orders.words import RejectedError as RejectedError
from simcraft_sim.mission.orders.writing import CLEAR_EFFECTS as CLEAR_EFFECTS
from simcraft_sim.mission.orders.writing import order_text as order_text
