import os
import subprocess
import sys

import numpy as np
import pytest

from simcraft_sim.compiled.cpu import SLICE, Cpu
from simcraft_sim.compiled.kernels import rule
from simcraft_sim.compiled.records import I32, Record, Span, Table, items


class Shelf(Record):
    place: I32
    books: Span[I32]
    boxes: Span[I32]


@rule
def shelve(index, shelves):
    items(shelves[index].books)[shelves[index].place] = len(items(shelves[index].boxes))
    return False


def test_spans_have_the_length_given_at_run_time():
    for books, boxes in ((1, 5), (3, 2)):
        shelves = Table(Shelf, 2, books=books, boxes=boxes)
        shelves["place"][:] = books - 1
        Cpu().bind(shelve, shelves.records)(0, 2)
        assert shelves["books"].tolist() == [[0] * (books - 1) + [boxes]] * 2
        assert not shelves["boxes"].any()


@pytest.mark.skipif(os.environ["NUMBA_BOUNDSCHECK"] != "1", reason="bounds checks were turned off")
def test_these_tests_would_notice_a_write_past_a_span():
    shelves = Table(Shelf, 1, books=2, boxes=2)
    shelves["place"][:] = 2
    with pytest.raises(IndexError):
        Cpu().bind(shelve, shelves.records)(0, 1)


@pytest.mark.parametrize("threads", [1, 3])
def test_slices_cover_every_world_once(threads):
    counts = np.zeros(5 * SLICE + 7, int)

    def work(start, stop):
        counts[start:stop] += 1
        return stop == len(counts)

    assert Cpu(threads).spread(work, len(counts))
    assert (counts == 1).all()


def test_a_kernel_is_cached_until_a_rule_in_another_file_changes(tmp_path):
    header = "from simcraft_sim.compiled.kernels import rule\n"
    (tmp_path / "kernel.py").write_text(
        f"{header}from helper import answer\n@rule\ndef fill(i, out):\n    out[i] = answer()\n    return False\n"
    )
    script = (
        "import numpy, kernel; from simcraft_sim.compiled import cpu; out = numpy.zeros(1, int);"
        "cpu.Cpu().bind(kernel.fill, out)(0, 1); print(out[0], len(cpu._loop(kernel.fill, False).stats.cache_hits))"
    )

    def run(answer):
        (tmp_path / "helper.py").write_text(f"{header}@rule\ndef answer():\n    return {answer}\n")
        env = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
        return subprocess.check_output([sys.executable, "-B", "-c", script], cwd=tmp_path, env=env, text=True).split()

    assert [run(1), run(1), run(2)] == [["1", "0"], ["1", "1"], ["2", "0"]]
