"""The things that run though they are not simulated, because they rarely decide an episode."""

from collections.abc import Iterator

from simcraft_sim.blocks import BY_KIND, BY_NAME, KIND
from simcraft_sim.entity_kinds import ENTITY_KINDS, ENTITY_NAMED, MINECART
from simcraft_sim.item_kinds import ITEM_NAMES, UNSIMULATED_USES
from simcraft_sim.mission import elements as xml
from simcraft_sim.mission.decorators import sketch
from simcraft_sim.mission.flat import flat_world
from simcraft_sim.mission.orders.words import warn_once

_BLOCKS = {name: f"{name}: {block.approximated}" for name, block in BY_NAME.items() if block.approximated}
UNUSABLE = {"bow", ENTITY_KINDS[MINECART].name, *(ITEM_NAMES[kind] for kinds in UNSIMULATED_USES for kind in kinds)}
_BONE_MEAL = "dye", "WHITE"
_ENTITIES = {
    name: f"{name}: {lacks}" for name, kind in ENTITY_NAMED.items() if (lacks := ENTITY_KINDS[kind].approximated)
}


def approximations(mission: xml.Mission) -> list[str]:
    return list(dict.fromkeys(words for _, words in approximated(mission)))


def approximated(mission: xml.Mission) -> Iterator[tuple[object, str]]:
    """Each with the element that causes it, or for a setting its tag. One may come many times."""
    if mission.allow_spawning and mission.allowed_mobs != "":
        yield "AllowSpawning", "no mobs spawn naturally"
    if mission.weather != "clear":
        yield "Weather", "the weather stays clear"
    flat = flat_world(mission.world.generator_string)
    if flat.decorated:
        yield mission.world, "the terrain has no decoration, lakes or dungeons"
    layers = [BY_KIND[state & KIND].name for state in dict.fromkeys(flat.layers)]
    yield from ((mission.world, _BLOCKS[name]) for name in layers if name in _BLOCKS)
    for decorator in mission.decorators:
        written = isinstance(decorator, xml.DrawingDecorator)
        for draw in sketch(decorator):
            if type(draw) is not xml.DrawBlock or draw.type in _BLOCKS:
                yield from ((draw if written else decorator, words) for words in _of_draw(draw))
    for thing in mission.inventory.things if mission.inventory else ():
        if thing.type in _BLOCKS:
            yield thing, _BLOCKS[thing.type]
    yield from ((element, cannot_use(name)) for element, name in unusable(mission))
    if mission.ender_box and mission.ender_box.things:
        yield mission.ender_box, "ender chests hold nothing"


def unusable(mission: xml.Mission) -> Iterator[tuple[object, str]]:
    """What the mission gives or draws on which the use key would stop the world."""
    if any(isinstance(handler, xml.ContinuousMovementCommands) for handler in mission.handlers):
        loose = (draw for draw in mission.draws if isinstance(draw, xml.DrawItem | xml.DrawEntity))
        for thing in (*(mission.inventory.things if mission.inventory else ()), *loose):
            if thing.type in UNUSABLE or (thing.type, getattr(thing, "colour", None)) == _BONE_MEAL:
                yield thing, thing.type


def cannot_use(name: str) -> str:
    return f"{name}: using it is not simulated and stops a run, so a task has no `use` among its default actions"


def _of_draw(draw: xml.Drawing) -> Iterator[str]:
    table = _ENTITIES if isinstance(draw, xml.DrawEntity) else _BLOCKS
    yield from (table[name] for name in (draw.type, getattr(draw, "steptype", None)) if name in table)
    if isinstance(draw, xml.DrawSign) and any((draw.line1, draw.line2, draw.line3, draw.line4)):
        yield "signs have no text"
    if isinstance(draw, xml.DrawContainer) and any(
        (draw.type, each.type) != ("dispenser", "arrow") for each in draw.objects
    ):
        yield "containers hold nothing but a dispenser's arrows"


def name_approximations(mission: xml.Mission) -> None:
    for approximation in approximations(mission):
        warn_once(f"Approximated: {approximation}.")
