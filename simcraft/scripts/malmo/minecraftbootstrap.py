"""Fetching and launching the game, neither of which is needed."""

from typing import Any


def download(*_: Any, **__: Any) -> None:
    pass


launch_minecraft = set_malmo_xsd_path = download
