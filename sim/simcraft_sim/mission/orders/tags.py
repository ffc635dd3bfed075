"""Data tags, which are JSON with bare keys, bare strings, and numbers that may end in a letter for their type."""

import json
import re
from collections.abc import Collection, Sequence
from typing import Any

from simcraft_sim.errors import MissionError
from simcraft_sim.mission.orders.words import RejectedError

_QUOTED = r'"(?:[^"\\]|\\.)*"'
_TOKEN = re.compile(rf'{_QUOTED}|[{{}}\[\],]|(?<=[{{,])\s*[A-Za-z_]\w*\s*:|[^{{}}\[\],"]+')
_NUMBER = re.compile(r"([-+]?(?:\d+\.?\d*|\.\d+))[bslfd]?", re.IGNORECASE | re.ASCII)


def read_tags(words: Sequence[str]) -> dict[str, Any]:
    text = " ".join(words) or "{}"
    bare = re.sub(_QUOTED, "", text)
    if text[0] + text[-1] != "{}" or (bare.count("{"), bare.count("[")) != (bare.count("}"), bare.count("]")):
        raise RejectedError("its data tags are malformed")
    try:
        tags: dict[str, Any] = json.loads(re.sub(r",(?=[\]}])", "", _TOKEN.sub(_as_json, text)))
    except ValueError:
        raise MissionError("its data tags cannot be read; write them as {Name:1b,List:[1.0,2.0]}") from None
    return tags


def _as_json(token: re.Match[str]) -> str:
    word = token[0].strip()
    if number := _NUMBER.fullmatch(word):
        return repr(float(number[1]))
    if word in ("", "true", "false") or word[0] in '"{}[],':
        return word
    return json.dumps(word[:-1].strip()) + ":" if word.endswith(":") else json.dumps(word)


def number_in(tags: dict[str, Any], tag: str, default: float = 0.0) -> float:
    """Take it out. The game reads anything else as 0."""
    value = tags.pop(tag, default)
    return min(max(float(value), -1e9), 1e9) if isinstance(value, int | float) else 0.0


def refuse_others(tags: dict[str, Any], harmless: Collection[str] = ()) -> None:
    if unknown := sorted(tag for tag in tags if tag not in harmless):
        raise MissionError(f"leave out the tag {unknown[0]}")
