"""The tables of items and entities, against the names in Malmo's schema."""

from lxml import etree

from simcraft_sim.entity_kinds import ENTITY_KINDS, MOBS
from simcraft_sim.item_kinds import ITEM_KINDS
from tests.shared import for_each

with_types = for_each("malmo-schemas/Types.xsd")


def listed(path, name):
    return set(etree.parse(path).xpath(f"//*[@name='{name}']//@value"))


@with_types
def test_every_item_is_known(path):
    assert {name for name, kind in ITEM_KINDS.items() if kind > 255} == listed(path, "ItemType") | {"end_crystal"}


@with_types
def test_every_mob_is_known(path):
    assert {ENTITY_KINDS[kind].name for kind in MOBS} == listed(path, "EntityTypes")
