"""Malmo's colour map, which has one colour for each texture: of a block's face, of an entity, or of the sky."""

import functools
import itertools
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simcraft_sim.blocks import AIR, BY_KIND, KIND, META_SHIFT, UNKNOWN, attributes_of
from simcraft_sim.camera.looks import entity_look, look_of
from simcraft_sim.camera.spots import BOTTOM, FACE_SHIFT, FIRST_ENTITY, LOOK, SURFACE, TOP
from simcraft_sim.entity_kinds import ENTITY_KINDS, FIREBALL, ITEM, OWN_LOOKS, PLAYER
from simcraft_sim.errors import InputError
from simcraft_sim.mission.elements import ColourMapProducer

Colours = Mapping[str, Sequence[str]]
"""For each of some textures, its colours as six hexadecimal digits."""

TOLERANCE = 3  # in each channel
SKY, NO_TEXTURE = "sky", "unknown"
FACES = range(4)
ATLAS_STEP = 255 / 11  # each channel of a block's colour is a multiple of this

SEEN_IN_THE_GAME = {"log side": "a2005d", "grass top": "8b2e46", "brick_block": "8b4600", "Item": "00ff44"}
CLOUDS, SUN, MOON, BLACK = "bfceee", "ffff00", "ffffff", "000000"
PLAYER_CLASS = "net.minecraft.client.entity.EntityPlayerSP"  # Malmo hashes this, since a player has no entity name

_OWN_BOTTOMS = {"sandstone", "red_sandstone", "quartz_block"}
_OWN_TOPS = _OWN_BOTTOMS | {"grass", "log", "log2", "dispenser", "hay_block", "bone_block", "stone_slab"}
_ENTITIES = {int(entity_look(kind)): entity.name for kind, entity in OWN_LOOKS.items()}
_FROM_THE_ATLAS = (ENTITY_KINDS[ITEM].name, ENTITY_KINDS[FIREBALL].name)  # so no <ColourSpec> reaches them


def texture_of(look: int, face: int) -> str:
    """Such as `Pig`, `wool RED` or `log birch top`. A block's first variant goes unnamed."""
    kind = look & KIND
    if kind == AIR or kind >= FIRST_ENTITY or kind not in BY_KIND:
        return SKY if kind == AIR else _ENTITIES.get(kind, NO_TEXTURE)
    block = BY_KIND[kind]
    words = [block.name]
    if look >> META_SHIFT and look >> META_SHIFT in block.states:
        words += [word for key, word in attributes_of(look).items() if key in ("colour", "variant")]
    if block.name in _OWN_TOPS:
        own_bottom = face == BOTTOM and block.name in _OWN_BOTTOMS
        words.append("bottom" if own_bottom else "top" if face in (TOP, BOTTOM) else "side")
    return " ".join(words)


def textures_of(state: int) -> set[str]:
    return {texture_of(int(look_of(state, face)), face) for face in FACES}


def textures_of_kind(kind: int) -> set[str]:
    """Those of an entity's look, or of a block's first variant."""
    return textures_of(kind) if kind in BY_KIND and kind not in _ENTITIES else {texture_of(kind, TOP)}


STATES = [kind | meta << META_SHIFT for kind, block in BY_KIND.items() for meta in block.states]
_LOOKS = [(int(look_of(state, face)), face) for state in STATES for face in FACES]
KIND_OF = {NO_TEXTURE: UNKNOWN} | {
    texture_of(look, face): look & KIND for look, face in (*_LOOKS, *((look, TOP) for look in _ENTITIES))
}
TEXTURES = tuple(KIND_OF)
KINDS = np.array(list(KIND_OF.values()), np.uint8)
"""The kind of each of `TEXTURES`."""


class Palette:
    """The colours of one mission's map. What was `learnt` from a game goes before what is known of it.

    The rest get placeholders, which lie between the atlas's colours, so that a game never shows one.
    """

    def __init__(self, producer: ColourMapProducer, learnt: Colours) -> None:
        check_textures(learnt)
        own = {SKY: [producer.sky_colour]}
        for spec in producer.specs:
            own |= {name: [spec.colour] for name in spec.type.split() if name in _ENTITIES.values()}
        own = {name: colours for name, colours in own.items() if name not in _FROM_THE_ATLAS}
        hashes = {name: [_hashed(name)] for name in _ENTITIES.values() if name != ENTITY_KINDS[FIREBALL].name}
        unlisted = set(_ENTITIES.values()) - {*own, *_FROM_THE_ATLAS} if producer.specs else set()
        seen = {name: [colour] for name, colour in SEEN_IN_THE_GAME.items()} | {SKY: [CLOUDS, SUN, MOON]}

        def pairs_in(*sources: Colours) -> list[tuple[str, int]]:
            listed = (item for source in sources for item in source.items() if item[0] not in unlisted)
            return [(name, int(colour, 16)) for name, colours in listed for colour in colours]

        pairs, given = pairs_in(own, learnt, seen, hashes), pairs_in(own, seen, hashes)
        self.known = {name for name, _ in pairs}
        """The textures that can be told in a game's frames. Mobs that a <ColourSpec> leaves out are all black."""
        # Placeholders stay readable whatever was learnt, since a stand-in that has no profile paints them.
        others = [name for name in TEXTURES if name not in dict(given)]
        pairs += _placeholders(others, [colour for _, colour in given])
        self._pairs = tuple(pairs)
        first = dict(reversed(pairs)) | dict.fromkeys(unlisted, int(BLACK, 16))
        by_texture = _channels(np.array([first[name] for name in TEXTURES])).astype(np.uint8)
        self._colours: NDArray[np.uint8] = by_texture[_surface_textures()]

    def paint(self, view: NDArray[np.int32]) -> NDArray[np.uint8]:
        """Red, green and blue for each spot, along a new last axis."""
        return self._colours.take(view & SURFACE, axis=0)

    def textures_in(self, pixels: NDArray[np.uint8]) -> NDArray[np.uint16]:
        """For each pixel, the place in `TEXTURES` of the nearest colour within `TOLERANCE`, or else 0."""
        return _lookup(self._pairs).take(packed(pixels))


def check_textures(colours: Colours) -> None:
    for name in colours:
        if name not in TEXTURES[1:]:
            raise InputError(f"colours has {name!r}, which is no texture; write it as `simcraft calibrate` does")


def packed(pixels: NDArray[Any]) -> NDArray[np.int32]:
    """Each colour as one number."""
    red, green, blue = np.moveaxis(pixels.astype(np.int32), -1, 0)
    colours: NDArray[np.int32] = red << 16 | green << 8 | blue
    return colours


def _channels(colours: Any) -> Any:
    return np.expand_dims(colours, -1) >> (16, 8, 0) & 0xFF


def _hashed(name: str) -> str:
    """Java's hash of the name, and Java's remainder, which keeps the sign."""
    text = PLAYER_CLASS if name == ENTITY_KINDS[PLAYER].name else name
    code = functools.reduce(lambda code, letter: (31 * code + ord(letter) + 2**31) % 2**32 - 2**31, text, 0)
    return f"{int(np.fmod(code, 0xFFFFFF)) & 0xFFFFFF:06x}"


def _placeholders(names: Iterable[str], taken: list[int]) -> Iterator[tuple[str, int]]:
    """Each goes by its name, so that adding a block to the table moves hardly any."""
    grid = ((np.array(list(itertools.product(range(11), repeat=3))) + 0.5) * ATLAS_STEP).round()
    free = (abs(grid[:, None] - _channels(np.array(taken))).max(-1) > 2 * TOLERANCE).all(1)
    colours = packed(grid)
    for name in names:
        start = zlib.crc32(name.encode()) % len(grid)
        place = (start + np.roll(free, -start).argmax()) % len(grid)
        free[place] = False
        yield name, int(colours[place])


@functools.cache
def _surface_textures() -> NDArray[np.intp]:
    places = {name: place for place, name in enumerate(TEXTURES)}
    return np.array([places.get(texture_of(each & LOOK, each >> FACE_SHIFT), 0) for each in range(SURFACE + 1)])


@functools.lru_cache(2)
def _lookup(pairs: tuple[tuple[str, int], ...]) -> NDArray[np.uint16]:
    """For all colours. What is written later wins: the nearer, and of two as near, the earlier pair."""
    table = np.zeros(1 << 24, np.uint16)
    places = np.array([TEXTURES.index(name) for name, _ in pairs])[::-1]
    centres = _channels(np.array([colour for _, colour in pairs]))[::-1]
    offsets = itertools.product(range(-TOLERANCE, TOLERANCE + 1), repeat=3)
    for offset in sorted(offsets, key=lambda offset: -sum(map(abs, offset))):
        table[packed((centres + offset).clip(0, 255))] = places
    return table
