"""Short names: for a task, and for what tells each group of runs or transfers from the others."""

import dataclasses
import hashlib
import html
import json
import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from simcraft.games import Malmo
from simcraft.tasks import NAMED, task_class
from simcraft.tasks.task import Options
from simcraft_sim.profile import Profile

LONGEST_VALUE = 36
MOST_SETTINGS = 3


class Subject(NamedTuple):
    """A task. Each mission, or pool of them, is one of its own."""

    task: str
    missions: str
    """A digest of their text."""
    title: str


class Trait(NamedTuple):
    words: str
    usual: bool | None = None
    """Whether it goes without saying, if that is known."""


Traits = dict[str, Trait]


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def subject_of(task: str, options: Mapping[str, Any]) -> Subject:
    name = Path(task).name
    if not (isinstance(texts := options.get("xml"), list) and texts):
        return Subject(task, "", name)
    summary = re.search("<Summary>([^<]+)<", str(texts[0]))
    title = f'{name} "{shortened(html.unescape(summary[1]))}"' if summary else name
    return Subject(task, digest(texts), title + f" and {len(texts) - 1:,} more" * (len(texts) > 1))


def has_unseen_levels(options: Mapping[str, Any]) -> bool:
    return "xml" not in options or bool(options.get("held_out"))


def option_traits(task: str, options: Mapping[str, Any]) -> Traits:
    """A user's own task is never imported, so only the defaults that all tasks share are known for it."""
    defaults = _defaults(task_class(task).options_class if task in NAMED else Options)
    return traits_of({name: value for name, value in options.items() if name != "xml"}, defaults)


def game_traits(game: Mapping[str, Any]) -> Traits:
    return traits_of({name: value for name, value in game.items() if name != "played_in"}, _defaults(Malmo))


def traits_of(values: Mapping[str, Any], defaults: Mapping[str, Any]) -> Traits:
    texts = {name: _text(value) for name, value in values.items()}
    return {
        name: Trait(f"{name}={shortened(text)}", text == _text(defaults[name]) if name in defaults else None)
        for name, text in texts.items()
    }


def _defaults(kind: Any) -> dict[str, Any]:
    return {field.name: field.default for field in dataclasses.fields(kind)}


def _text(value: Any) -> str:
    if isinstance(value, dict):  # a profile
        usual = dataclasses.asdict(Profile())
        changed = (f"{name}:{_text(each)}" for name, each in value.items() if each != usual.get(name))
        return f"({' '.join(changed)})"
    if isinstance(value, list | tuple):
        return ",".join(map(_text, value)) or "none"
    return f"{value:.10g}" if isinstance(value, float) else "none" if value is None else str(value)


def shortened(text: str) -> str:
    """On one line, and without its middle if it is long."""
    text, half = "".join(filter(str.isprintable, " ".join(text.split()))), LONGEST_VALUE // 2
    return text if len(text) <= LONGEST_VALUE else f"{text[: half - 1]}…{text[-half:]}"


def telling(own: Traits, peers: Sequence[Traits]) -> list[str]:
    """The traits in which the peers differ. Among several of those, the usual values are left out."""
    differing = [trait for name, trait in own.items() if any(peer.get(name) != trait for peer in peers)]
    return [trait.words for trait in differing if len(differing) == 1 or not trait.usual]


def telling_settings(own: Traits, peers: Sequence[Traits]) -> list[str]:
    """Their defaults hang on the task, so the usual value is the one that most of the peers have."""

    def marked(traits: Traits) -> Traits:
        return {name: Trait(trait.words, 2 * counts[trait.words] > len(peers)) for name, trait in traits.items()}

    counts = Counter(trait.words for peer in peers for trait in peer.values())
    words = telling(marked(own), [marked(peer) for peer in peers])
    more = len(words) - MOST_SETTINGS
    return words if more < 2 else [*words[:MOST_SETTINGS], f"{more} more"]


def shared(peers: Sequence[Traits]) -> list[str]:
    """What all the peers have, and does not go without saying."""
    unusual = ((name, trait) for name, trait in peers[0].items() if trait.usual is False)
    return [trait.words for name, trait in unusual if all(peer.get(name) == trait for peer in peers)]


def told_apart(labels: Sequence[str], detail: Callable[[int], object]) -> list[str]:
    """Labels that are alike gain their details."""
    counts = Counter(labels)
    return [label if counts[label] == 1 else f"{label} ({detail(number)})" for number, label in enumerate(labels)]
