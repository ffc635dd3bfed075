from lxml import etree

from simcraft_sim.block_properties import SCHEMA_VARIANTS
from simcraft_sim.blocks import BY_NAME
from tests.shared import SHARED


def words_of_types(*names):
    types = etree.parse(SHARED / "malmo-schemas/Types.xsd")
    return {word for name in names for word in types.xpath(f"//*[@name='{name}']//@value")}


def test_the_blocks_and_their_variants_are_those_of_the_schema():
    assert words_of_types("BlockType") == BY_NAME.keys()
    variants = words_of_types("StoneTypes", "WoodTypes", "FlowerTypes", "MonsterEggTypes", "ShapeTypes", "HalfTypes")
    assert variants == SCHEMA_VARIANTS
