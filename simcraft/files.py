"""Stored files. A crash while one is written leaves the old one or the new one, and never a part."""

import itertools
import json
import os
import re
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


def claim_folder(folder: Path, description: Path) -> None:
    """Take a new or empty folder, by making the file that describes it."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} already exists; add --resume to go on with it, or choose another --out")
    folder.mkdir(parents=True, exist_ok=True)
    description.touch(exist_ok=False)  # so that of two processes racing for the folder, one fails


def unused_path(name: Path, suffix: str = "") -> Path:
    """The first that is free of NAME, NAME-2, NAME-3 and so on."""
    paths = (Path(f"{name}{f'-{number}' * (number > 1)}{suffix}") for number in itertools.count(1))
    return next(path for path in paths if not path.exists())


def latest_path(first: Path, description: str) -> Path:
    """Among the folders that `unused_path` names, the one whose description was written last."""
    folders = (path for path in first.parent.glob("*") if re.fullmatch(rf"{re.escape(first.name)}(-\d+)?", path.name))
    described = [folder for folder in folders if (folder / description).exists()]
    return max(described, key=lambda folder: (folder / description).stat().st_mtime, default=first)


def missions_in(path: Path) -> list[Path]:
    """Not the hidden copies that notebooks and macOS leave."""
    if not path.is_dir():
        return [path]
    found = (file for file in path.rglob("*") if file.suffix.lower() == ".xml")
    files = sorted(file for file in found if not any(part.startswith(".") for part in file.relative_to(path).parts))
    if not files:
        raise InputError(f"there are no .xml files in {path}")
    return files


def write_json(path: Path, value: Any, indent: int | None = 2) -> None:
    replace_file(path, (json.dumps(value, indent=indent) + "\n").encode())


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
