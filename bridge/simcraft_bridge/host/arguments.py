"""The command-line parser that every `AgentHost` is."""

import argparse
from collections.abc import Sequence
from typing import Any, NoReturn


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise RuntimeError(message)


class ArgumentParser:
    """An option's name is `long` or `long,s`. One with a default counts as received once anything is parsed."""

    def __init__(self, title: str) -> None:
        self._parser = _Parser(usage=argparse.SUPPRESS, description=title, add_help=False, conflict_handler="resolve")
        self._options = self._parser.add_argument_group("Allowed options")
        self._received = argparse.Namespace()

    def addOptionalIntArgument(self, name: str, description: str, default: int) -> None:
        self._add(name, f"{description} (={default})", type=int, default=default, metavar="arg")

    def addOptionalFloatArgument(self, name: str, description: str, default: float) -> None:
        self._add(name, f"{description} (={default})", type=float, default=float(default), metavar="arg")

    def addOptionalStringArgument(self, name: str, description: str, default: str) -> None:
        self._add(name, description + f" (={default})" * bool(default), default=default, metavar="arg")

    def addOptionalFlag(self, name: str, description: str) -> None:
        self._add(name, description, action="store_true", default=argparse.SUPPRESS)

    def _add(self, name: str, description: str, **settings: Any) -> None:
        long, _, short = name.partition(",")
        flags = [f"-{short}"] * bool(short) + [f"--{long}"]
        self._options.add_argument(*flags, dest=long, help=description.replace("%", "%%"), **settings)

    def parse(self, arguments: Sequence[str]) -> None:
        """The first is the program's name. Words that belong to no option are ignored."""
        for word in self._parser.parse_known_args(arguments[1:], self._received)[1]:
            if word.startswith("-") and word.strip("-"):
                raise RuntimeError(f"unrecognised option '{word}'")

    def getUsage(self) -> str:
        return self._parser.format_help()

    def receivedArgument(self, name: str) -> bool:
        return name in self._received

    def getIntArgument(self, name: str) -> int:
        return int(self._value(name, int))

    def getFloatArgument(self, name: str) -> float:
        return float(self._value(name, float))

    def getStringArgument(self, name: str) -> str:
        return str(self._value(name, str))

    def _value(self, name: str, kind: type) -> Any:
        if type(value := vars(self._received).get(name)) is not kind:
            raise RuntimeError(f"have not received an argument named {name} of type {kind.__name__}")
        return value
