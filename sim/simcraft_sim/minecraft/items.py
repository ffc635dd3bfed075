"""Items in the world. They lie where they were drawn."""

from simcraft_sim.compiled.kernels import rare_rule, rule
from simcraft_sim.compiled.records import items
from simcraft_sim.errors import Fault
from simcraft_sim.minecraft.cells import coordinates
from simcraft_sim.minecraft.state import World
from simcraft_sim.mission.level import Draw


@rule
def add_item(world: World, place: int, kind: int) -> None:
    if world.item_count == len(items(world.items)):
        world.fault = Fault.ITEMS_FULL.value
        return
    item = items(world.items)[world.item_count]
    item.place, item.kind = place, kind
    world.item_count += 1


@rare_rule
def remove_items(world: World, within: Draw) -> None:
    lying, count = items(world.items), world.item_count
    world.item_count = 0
    for index in range(count):
        x, y, z = coordinates(lying[index].place)
        if not (within.x0 <= x <= within.x1 and within.y0 <= y <= within.y1 and within.z0 <= z <= within.z1):
            add_item(world, lying[index].place, lying[index].kind)
