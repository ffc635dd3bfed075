"""The numbers, places and names in slash commands. Each reader gives fields of an order."""

import functools
import logging
import re
from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

from simcraft_sim.errors import InputError
from simcraft_sim.mission.orders.record import BORDER

T = TypeVar("T")
Fields = dict[str, Any]
LARGEST = 2**31 - 1
_DECIMAL = re.compile(r"([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)[fFdD]?", re.ASCII)


class RejectedError(InputError):
    """The game would answer a slash command with an error, and change nothing."""


@functools.lru_cache(256)
def warn_once(message: str) -> None:
    logging.getLogger("simcraft").warning("%s", message)


def approximated(how: str) -> Fields:
    warn_once(f"Approximated: {how}.")
    return {}


def padded(words: Sequence[str], *defaults: str) -> list[str]:
    """As many words as there are defaults. The game ignores any more."""
    return [*words, *defaults[len(words) :]][: len(defaults)]


def whole(word: str, least: int = 0, most: int = LARGEST) -> int:
    if not (re.fullmatch(r"[-+]?\d+", word) and least <= int(word) <= most):
        raise RejectedError(f"{word!r} must be a whole number from {least:,} to {most:,}")
    return int(word)


def plain(name: str) -> str:
    return name.lower().removeprefix("minecraft:")


def one_of(names: Mapping[str, T], word: str, what: str) -> T:
    if word not in names:
        raise RejectedError(f"there is no {what} {word!r}")
    return names[word]


def offsets(words: Sequence[str], names: Sequence[str], centred: str = "") -> Fields:
    """Numbers that may follow a `~`. A whole one for a name in `centred` means the middle of the block."""
    fields: Fields = {"relative": 0}
    for bit, (name, word) in enumerate(zip(names, words, strict=True)):
        number = _DECIMAL.fullmatch("0" if word == "~" else word.removeprefix("~"))
        if not number or abs(value := float(number[1])) >= BORDER:
            raise RejectedError(f"{word!r} is no coordinate in the world")
        fields[name] = value + 0.5 * (name in centred.split() and not {"~", "."} & set(word))
        fields["relative"] |= word.startswith("~") << bit
    return fields
