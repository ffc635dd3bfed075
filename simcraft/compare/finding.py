"""Finding the runs and transfers in the paths that a user gave."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from simcraft_sim.errors import InputError

RUN, TRANSFER = "run.json", "plan.json"
FILES = (RUN, TRANSFER, "transfer.json", "report.html", "episodes.csv")
"""Each stands for its folder."""


def find(paths: Iterable[Path], notes: list[str]) -> tuple[list[Path], list[Path]]:
    """The folders of the runs and of the transfers, each once however it is reached."""
    found: dict[Path, Path] = {}
    for path in paths:
        if not path.exists():
            raise InputError(f"there is no {path}; give runs, transfers, or folders that hold them")
        if path.is_dir():
            folders = list(_search(path, notes))
        else:
            folders = [path.parent] if path.name in FILES and _is_described(path.parent) else []
        if not folders:
            beside = f", without the {TRANSFER} and episodes of its folder" * (path.name in FILES)
            notes.append(f"{path} holds no run or transfer{beside}.")
        for folder in folders:
            found.setdefault(folder.resolve(), folder)
    runs = [folder for folder in found.values() if (folder / RUN).exists()]
    return runs, [folder for folder in found.values() if not (folder / RUN).exists()]


def _is_described(folder: Path) -> bool:
    return (folder / RUN).exists() or (folder / TRANSFER).exists()


def _search(top: Path, notes: list[str]) -> Iterator[Path]:
    def unreadable(error: OSError) -> None:
        notes.append(f"Cannot search {error.filename}: {error.strerror}.")

    seen = set()
    for name, inner, files in os.walk(top, onerror=unreadable, followlinks=True):
        folder = Path(name)
        if (real := folder.resolve()) in seen:  # links may lead in a circle
            inner.clear()
            continue
        seen.add(real)
        if RUN in files or TRANSFER in files:
            yield folder
        # Fine-tuning's two scorings are shown with its run, and are no measure of the gap.
        skipped = r"\..*" + r"|before|after-\d+" * (RUN in files) + "|episodes|recordings" * (TRANSFER in files)
        inner[:] = sorted((each for each in inner if not re.fullmatch(skipped, each)), key=in_natural_order)


def in_natural_order(text: str) -> list[tuple[float, str]]:
    """A key by which size=7 comes before size=10."""
    parts = re.findall(r"([0-9]+(?:\.[0-9]+)?(?:e-[0-9]+)?)|([^0-9]+)", text)
    return [(float(number or -1), words) for number, words in parts]
