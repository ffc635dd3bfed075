"""Measure steps a second on this machine."""

import dataclasses
from argparse import ArgumentParser, Namespace
from typing import Any

from simcraft.cli.console import print_table, working
from simcraft.cli.flags import add_options, task_of
from simcraft_sim.errors import InputError


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("task", nargs="?", default="fire-maze")
    parser.add_argument(
        "--worlds", type=int, nargs="+", help="batch sizes (default: 64 1024 16384; fewer with pixels, more on CUDA)"
    )
    parser.add_argument("--threads", type=int, nargs="+", help="default: 1, and one for each core")
    parser.add_argument("--device", default="cpu", help="cpu (default) or cuda")
    parser.add_argument("--seconds", type=float, default=1.0, help="for each figure (default: 1)")
    add_options(parser)


def run(given: Namespace) -> dict[str, Any]:
    if not 0 < given.seconds <= 3600:
        raise InputError(f"--seconds must be above 0 and at most 3,600, not {given.seconds}")
    with working("Measuring"):
        from simcraft.arrays import check_device
        from simcraft.speed import single_rate, vector_rate
        from simcraft_sim.compiled.cpu import Cpu, slice_for
        from simcraft_sim.mission.video import lens_of

        task, on_cpu = task_of(given.task, given), check_device(given.device) == "cpu"
        options, sizes = dataclasses.asdict(task.options), (64, 1024, 16384) if on_cpu else (8192, 65536, 524288)
        sizes = (16, 256, 1024) if on_cpu and task.channels else sizes
        rows, size = [], lens_of(task.mission).size
        if on_cpu:
            rows.append(("make", 1, 1, single_rate(given.task, given.seconds, **options)))
        for worlds in given.worlds or sorted({task.capacity.at_most(count, size) for count in sizes}):
            for threads in given.threads or sorted({1, Cpu().threads if on_cpu and worlds > slice_for(size) else 1}):
                speed = vector_rate(given.task, worlds, given.seconds, given.device, threads=threads, **options)
                rows.append(("make_vec", worlds, threads, speed))
    results = [dict(zip(("interface", "worlds", "threads", "steps_per_second"), row, strict=True)) for row in rows]
    return {"task": given.task, "options": options, "device": given.device, "results": results}


def show(result: dict[str, Any]) -> None:
    rows = ([row["interface"], *(f"{value:,.0f}" for value in list(row.values())[1:])] for row in result["results"])
    print_table([f"{result['task']} on {result['device']}", "worlds", "threads", "steps a second"], rows)
