"""`ParameterSet`: settings as text under dotted keys, which travel as JSON."""

import json
from collections.abc import Callable
from typing import Any, TypeVar

from simcraft_sim.mission.values import BOOLEANS

T = TypeVar("T")


class ParameterSet:
    def __init__(self, text: str = "{}") -> None:
        try:
            self._tree = json.loads(text, parse_int=str, parse_float=str)
        except ValueError as error:
            raise RuntimeError(f"the parameters are not JSON: {error}") from None

    def toJson(self) -> str:
        return json.dumps(self._tree, separators=(",", ":")) + "\n"

    def set(self, key: str, value: Any) -> None:
        node, (*path, name) = self._tree, key.split(".")
        for part in path:
            node = node.setdefault(part, {})
        node[name] = _text(value)

    setInt = setDouble = setBool = set

    def get(self, key: str) -> str:
        return self._get(key, str)

    def getInt(self, key: str) -> int:
        return self._get(key, int)

    def getDouble(self, key: str) -> float:
        return self._get(key, float)

    def getBool(self, key: str) -> bool:
        return self._get(key, BOOLEANS.__getitem__)

    def _get(self, key: str, read: Callable[[str], T]) -> T:
        node = self._tree
        try:
            for part in key.split("."):
                node = node[part]
            return read(_text(node))
        except (KeyError, TypeError, ValueError):
            raise RuntimeError(f"there is no parameter {key} of that type") from None


def _text(value: Any) -> str:
    return json.dumps(value) if isinstance(value, bool) else str(value)
