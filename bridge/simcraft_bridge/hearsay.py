"""ObservationFromChat for a lone agent, which hears only itself."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

_TITLES = {"title": "Title", "subtitle": "Subtitle"}


def heard(name: str, commands: Sequence[str]) -> dict[str, list[str]]:
    """The lines that these accepted commands put on the screen, apart from the game's answers to slash commands."""
    lines: dict[str, list[str]] = {}
    for command in commands:
        verb, *words = command.split()
        for key, line in _shown(name, words) if verb == "chat" and words else ():
            lines.setdefault(key, []).append(line)
    return lines


def _shown(name: str, words: list[str]) -> Iterator[tuple[str, str]]:
    match words:
        case ["/say", *said] if said:
            yield "Chat", f"[{name}] {' '.join(said)}"
        case ["/me", *said] if said:
            yield "Chat", f"* {name} {' '.join(said)}"
        case ["/tellraw", _, *said]:
            yield from _formatted("Chat", said)
        case ["/title", _, where, *said] if where in _TITLES:
            yield from _formatted(_TITLES[where], said)
        case [first, *_] if not first.startswith("/"):
            yield "Chat", f"<{name}> {' '.join(words)}"


def _formatted(key: str, words: list[str]) -> Iterator[tuple[str, str]]:
    try:
        yield key, _plain(json.loads(" ".join(words)[:256]))
    except ValueError:
        return


def _plain(component: Any) -> str:
    if isinstance(component, dict):
        return _plain(component.get("text", "")) + _plain(component.get("extra", ""))
    return "".join(map(_plain, component)) if isinstance(component, list) else str(component)
