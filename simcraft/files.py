"""Stored files. A crash while one is written leaves the old one or the new one, and never a part."""

import json
import os
from pathlib import Path
from typing import Any

from simcraft_sim.errors import InputError


def replace_file(path: Path, data: bytes) -> None:
    if path.exists() and not path.is_file():  # a pipe takes the bytes as they come, and a folder refuses them
        path.write_bytes(data)
        return
    target = path.resolve()  # so that a link stays a link
    partial = target.with_name(f".{target.name}.{os.getpid()}.partial")
    try:
        with partial.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        partial.unlink(missing_ok=True)


def write_json(path: Path, value: Any) -> None:
    replace_file(path, (json.dumps(value, indent=2) + "\n").encode())


def read_json(path: Path, newest: int, default_format: int | None = None) -> dict[str, Any]:
    """An object whose `format` is no newer than `newest`."""
    try:
        stored = json.loads(path.read_bytes())
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except (ValueError, RecursionError) as error:
        raise damaged(path, error) from None
    if not isinstance(stored, dict) or not isinstance(stated := stored.get("format", default_format), int):
        raise damaged(path, "it states no format")
    if stated > newest:
        raise InputError(f"{path} has format {stated}, from a newer SimCraft; upgrade to open it")
    return stored


def damaged(path: Path, cause: object) -> InputError:
    return InputError(f"{path} is damaged ({cause}); mend it, or restore it from a copy")
