"""Words that the table and the plot share."""

from typing import Any


def counted(count: int, one: str, several: str = "") -> str:
    return f"{count:,} {one if count == 1 else several or f'{one}s'}"


def rounded(value: float) -> str:
    """Such as 2.5M."""
    size, unit = next((each for each in ((1e9, "G"), (1e6, "M"), (1e3, "k")) if abs(value) >= each[0]), (1, ""))
    return f"{value / size:.4g}{unit}"


def group_label(group: dict[str, Any]) -> str:
    return str(group["label"]) + ", unfinished" * (not group["finished"])


def pool_counts(pool: dict[str, Any]) -> str:
    return f"{counted(pool['policies'], 'policy', 'policies')}, {counted(pool['levels'], 'level')}"
