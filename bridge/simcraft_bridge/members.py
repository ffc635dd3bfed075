"""Observations are put together as text, since `json.dumps` would take longer than the tick."""

import json
from collections.abc import Mapping
from typing import Any

quoted = json.JSONEncoder(separators=(",", ":")).encode


def members(values: Mapping[str, Any]) -> str:
    """What lies between a JSON object's braces, with a comma after each member."""
    return f"{quoted(values)[1:-1]}," if values else ""
