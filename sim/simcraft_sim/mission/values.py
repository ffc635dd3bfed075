"""The words of an attribute or a text, to the value of their field."""

import dataclasses
import difflib
import functools
import math
import re
from collections.abc import Callable, Iterable
from typing import Any, Literal, get_args, get_origin

from simcraft_sim.mission import schema
from simcraft_sim.mission.layout import Place
from simcraft_sim.mission.problems import Kind

BOOLEANS = {"true": True, "1": True, "false": False, "0": False}
LONGEST_QUOTE = 60

_WHOLE = re.compile(r"([-+]?)0*([0-9]{1,10})")
_DECIMAL = r"[-+]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)"
_PLAIN, _SCIENTIFIC = re.compile(_DECIMAL), re.compile(f"{_DECIMAL}(?:[eE][-+]?[0-9]+)?")


class WordError(Exception):
    def __init__(self, message: str, kind: Kind = "invalid") -> None:
        self.message, self.kind = message, kind


def quoted(word: str) -> str:
    return repr(word if len(word) <= LONGEST_QUOTE else word[:LONGEST_QUOTE] + "...")


def suggestion(word: str, known: Iterable[str], form: str = "{!r}") -> str:
    by_letters = {each.lower(): each for each in sorted(known)}
    near = difflib.get_close_matches(word[:LONGEST_QUOTE].lower(), by_letters, n=1, cutoff=0.7)
    return f"; did you mean {form.format(by_letters[near[0]])}?" if near else ""


def value_reader(tag: str, place: Place) -> Callable[[str], Any]:
    """It raises `WordError`. It remembers, since a drawing repeats the same few words thousands of times."""
    attribute = place.name if place.form == "attribute" else ""
    kind, name = place.kinds[0], f"{tag}/{attribute}"
    choices = get_args(kind) if get_origin(kind) is Literal else ()
    convert = _converter(type(choices[0]) if choices else kind, name)
    may_be_empty = not attribute and (choices or kind is bool) and place.default is not dataclasses.MISSING

    @functools.lru_cache(1 << 10)
    def read(word: str) -> Any:
        word = word if place.verbatim else word.strip()
        try:
            value = place.default if may_be_empty and not word else convert(word)
            if choices and value not in choices:
                raise _not_among(word, choices)
        except WordError as error:
            subject = f"{attribute}={quoted(word)}" if attribute else quoted(word)
            raise WordError(f"{subject} in <{tag}> {error.message}", error.kind) from None
        return value

    return read


def _not_among(word: str, choices: tuple[Any, ...]) -> WordError:
    """A field with one choice says that Malmo's others are not simulated."""
    allowed = " or ".join(map(repr, choices))
    if len(choices) == 1 or word in schema.UNSIMULATED_WORDS:
        return WordError(f"is not simulated; use {allowed}", "unsupported")
    return WordError(f"must be {allowed}")


def _converter(kind: type, name: str) -> Callable[[str], Any]:
    if kind is bool:
        return _boolean
    if kind is int:
        low, high = schema.entry_for(name, schema.RANGES) or (-schema.LARGEST_INT - 1, schema.LARGEST_INT)
        return functools.partial(_whole, low, high)
    if kind is float:
        form = _SCIENTIFIC if name in schema.FRACTIONS.split() else _PLAIN
        return functools.partial(_number, form, *schema.entry_for(name, schema.RANGES) or (-math.inf, math.inf))
    if pattern := schema.entry_for(name, schema.PATTERNS):
        return functools.partial(_matching, *pattern)
    if words := schema.entry_for(name, schema.WORDS):
        return functools.partial(_words, name.startswith(schema.ONE_WORD), *words)
    return str


def _boolean(word: str) -> bool:
    if word not in BOOLEANS:
        raise WordError("must be true or false")
    return BOOLEANS[word]


def _whole(low: int, high: int, word: str) -> int:
    if not ((found := _WHOLE.fullmatch(word)) and low <= (value := int(found[1] + found[2])) <= high):
        raise WordError("must be a whole number" + f" from {low:,} to {high:,}" * word.lstrip("+-").isdecimal())
    return value


def _number(form: re.Pattern[str], low: float, high: float, word: str) -> float:
    if not (form.fullmatch(word) and math.isfinite(value := float(word))):
        raise WordError("must be a number" + " without an exponent" * bool(_SCIENTIFIC.fullmatch(word)))
    if not low <= value <= high:
        raise WordError(f"must be from {low} to {high}")
    return value


def _matching(wanted: str, pattern: re.Pattern[str], word: str) -> str:
    if not pattern.fullmatch(word):
        raise WordError(f"must be {wanted}")
    return word


def _words(single: bool, noun: str, known: Iterable[str], words: str) -> str:
    for word in [words] if single else words.split():
        if word not in known:
            which = "is" if word == words else f"has {quoted(word)}, which is"
            raise WordError(f"{which} no {noun} that Malmo knows{suggestion(word, known)}")
    return words
