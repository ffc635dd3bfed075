"""The entries of handlers that name blocks, items and mobs, as rows of the handlers' table."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from simcraft_sim.blocks import Block, metas_with, named
from simcraft_sim.item_kinds import ITEM_META_SHIFT, item_of, item_words
from simcraft_sim.malmo import state
from simcraft_sim.minecraft.bodies import COLLECTED, CRAFTED, DISCARDED, SMELTED
from simcraft_sim.minecraft.state import FOREVER
from simcraft_sim.mission import elements as xml

METAS, ANY_META = 16, 0xFFFF
_MADE = 1 << CRAFTED | 1 << SMELTED
_GAINED, _LOST = 1 << COLLECTED | _MADE, 1 << DISCARDED | 1 << state.PLACED
_NAMESAKES = [
    set(named(patterns))
    for patterns in (
        *("*water", "*lava", "log log2", "leaves leaves2", "*redstone_ore", "*furnace", "*redstone_lamp", "*_sign"),
        *("*stone_slab", "*stone_slab2", "*wooden_slab", "purpur*_slab", "snow snow_layer", "*_mushroom*", "*_button"),
        *("*redstone_torch", "*_repeater", "*_comparator", "*_stem", "daylight_*", "*_banner", "piston piston_head"),
    )
]
"""Malmo matches blocks and items by the keys of their display names, which these share."""


class Price(NamedTuple):
    """A row of `state.Price`."""

    description: int = 0
    rivals: int = 0
    reward: float = 0.0
    amount: int = 1
    kind: int = 0
    metas: int = ANY_META
    gains: int = 0
    doubled: int = 0
    losses: int = 0
    counting: int = state.EACH
    repeats: bool = False


_PRICES: dict[type, Price] = {
    xml.RewardForCollectingItem: Price(gains=_GAINED),
    xml.RewardForDiscardingItem: Price(gains=_LOST),
    xml.RewardForCollectingItemQuantity: Price(gains=_GAINED, repeats=True),
    # It hears of what is made both as a gain and as a product.
    xml.RewardForPossessingItem: Price(gains=_GAINED, doubled=_MADE, losses=_LOST),
    xml.RewardForCraftingItem: Price(gains=1 << CRAFTED),
    xml.RewardForSmeltingItem: Price(gains=1 << SMELTED),
    xml.AgentQuitFromCollectingItem: Price(gains=_GAINED),
    xml.AgentQuitFromCollectingItemQuantity: Price(gains=_GAINED),
    xml.AgentQuitFromPossessingItem: Price(gains=_GAINED, losses=_LOST),
    xml.AgentQuitFromCraftingItem: Price(gains=1 << CRAFTED),
    xml.AgentQuitFromSmeltingItem: Price(gains=1 << SMELTED),
}


def item_prices(handler: Any, bit: Callable[[str], int], share: Callable[[float, str], float]) -> Iterator[Price]:
    """`bit` gives a description's, and `share` the agent's part of a reward."""
    price = _PRICES[type(handler)]
    if isinstance(handler, xml.ItemQuitHandler):
        price = price._replace(counting=state.QUITS, rivals=sum({bit(spec.description) for spec in handler.items}))
    elif isinstance(handler, xml.AmountRewardHandler):
        price = price._replace(counting=state.SPARSE if handler.sparse else state.DENSE)
    counts = price.counting != state.EACH and not isinstance(handler, xml.AgentQuitFromCollectingItem)
    # Malmo counts an item's variants apart if any entry names one.
    narrowed = {kind for spec in handler.items if counts and (spec.variant or spec.colour) for kind in _kinds(spec)}
    for spec in handler.items:
        if price.counting == state.QUITS:
            price = price._replace(description=bit(spec.description))
        else:
            price = price._replace(reward=share(spec.reward, spec.distribution))
        amount = min(max(spec.amount, int(price.repeats)), FOREVER) if counts else 0
        for kind in _kinds(spec):
            metas = _item_metas(kind, spec)
            for part in (1 << meta for meta in range(METAS)) if kind in narrowed else (ANY_META,):
                if metas & part:
                    yield price._replace(amount=amount, kind=kind, metas=metas & part)


def _item_metas(kind: int, spec: xml.BlockSpec) -> int:
    wanted = {
        key: words for key, words in (("colour", spec.colour.split()), ("variant", spec.variant.split())) if words
    }
    about = [item_words(kind | meta << ITEM_META_SHIFT) for meta in range(METAS)]
    return sum(1 << meta for meta in range(METAS) if all(about[meta].get(key) in wanted[key] for key in wanted))


def _kinds(spec: xml.BlockSpec) -> list[int]:
    return sorted({item_of(name) for name in names_in(spec)} - {0})


def names_in(spec: xml.BlockSpec) -> list[str]:
    names = set(spec.type.split())
    return sorted(names.union(*(namesakes for namesakes in _NAMESAKES if namesakes & names)))


def block_metas(block: Block, spec: xml.BlockSpec) -> int:
    """A colour or variant that the block does not have stops a reward, but not a quit."""
    metas = ANY_META
    for attribute, words in (("colour", spec.colour.split()), ("variant", spec.variant.split())):
        if words and (matching := metas_with(block.name, attribute, words)) is not None:
            metas &= matching
        elif words and not isinstance(spec, xml.BlockQuit):
            metas = 0
    return metas
