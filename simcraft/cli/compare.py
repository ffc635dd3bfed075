"""Plot and tabulate runs and transfers over seeds and learners, with 95 percent intervals."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from simcraft.cli.console import output, print_table
from simcraft.compare.wording import group_label, pool_counts, rounded
from simcraft.files import unused_path
from simcraft.games import STAND_IN_NOTE
from simcraft_sim.errors import InputError

FORMATS = (".png", ".svg", ".pdf")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", type=Path, metavar="RUN", help="runs, transfers, or folders that hold them")
    about = f"the plot, as {', '.join(FORMATS)} (default: compare.png, then compare-2.png and so on)"
    parser.add_argument("--out", type=Path, metavar="FILE", help=about)


def run(given: Namespace) -> dict[str, Any]:
    path = given.out or unused_path(Path("compare"), ".png")
    if path.suffix.lower() not in FORMATS or not path.parent.is_dir():
        raise InputError(f"cannot write a plot at {path}; give a {', '.join(FORMATS)} file in a folder that exists")
    if path.exists():
        raise InputError(f"{path} already exists; delete it, or choose another --out")
    from simcraft.compare.comparison import compare
    from simcraft.compare.plot import draw

    result = compare(given.paths)
    draw(result["sections"], path)
    return result | {"plot": str(path)}


def show(result: dict[str, Any]) -> None:
    for section in result["sections"]:
        output.print(section["heading"], style="bold")
        if section["kind"] == "training":
            unseen = all(group["unseen"] for group in section["groups"])
            columns = "on unseen levels" if unseen else "final scores", "seeds", "success", "return", "seconds", "steps"
            print_table(columns, _training_rows(section))
        else:
            print_table(("", "simulator", section["played_in"], "gap (95%)"), _transfer_rows(section))
    seeds = [group["seeds"] for section in result["sections"] for group in section.get("groups", ()) if group["final"]]
    lines = [
        *["± gives a 95% interval over seeds."] * any(count > 1 for count in seeds),
        *["One seed has no interval; train again with another --seed."] * (1 in seeds),
        *result["notes"],
        f"Plot: {result['plot']}",
    ]
    output.print("\n".join(lines + [STAND_IN_NOTE] * result["stand_in"]))


def _training_rows(section: dict[str, Any]) -> Iterator[list[str]]:
    for group in section["groups"]:
        label = group_label(group) + ", on its own levels" * (not group["unseen"])
        label += ", scored in the simulator" * (group["scored_in"] not in (None, section["played_in"]))
        seconds, steps = group["seconds"], group["steps"]
        spent = ["", ""] if seconds is None else [f"{seconds:,.1f}", f"{steps:,.0f}" if steps < 1e6 else rounded(steps)]
        yield [label, str(group["seeds"]), *_scores(group["final"]), *spent]
        if group["before"]:
            yield ["  before tuning", "", *_scores(group["before"])]
    for name, scores in section["yardsticks"].items():
        yield [name, "", f"{scores['success_rate']:.1%}", f"{scores['mean_return']:.3f}"]


def _scores(scores: dict[str, Any] | None) -> list[str]:
    def margin(score: dict[str, Any], scale: int, form: str) -> str:
        # A rate's interval may be cut short at one end.
        ends = [] if score["low"] is None else [max(score["mean"] - score["low"], score["high"] - score["mean"])]
        return "".join(f" ±{scale * end:{form}}" for end in ends)

    if not scores:
        return ["", ""]
    success, total = scores["success_rate"], scores["mean_return"]
    return [f"{success['mean']:.1%}{margin(success, 100, '.1f')}", f"{total['mean']:.3f}{margin(total, 1, '.3f')}"]


def _transfer_rows(section: dict[str, Any]) -> Iterator[list[str]]:
    for pool in section["pools"]:
        for row in pool, *pool["parts"]:
            yield [f"{'of those, ' * (row is not pool)}{row['label']}\n{pool_counts(row)}"]
            yield [
                "  success",
                *_sides(row, "success_rate", ".1%"),
                _gap(row["difference"]["success_rate"], 100, "+.1f"),
            ]
            yield ["  return", *_sides(row, "mean_return", ".3f"), _gap(row["difference"]["mean_return"], 1, "+.3f")]


def _sides(row: dict[str, Any], score: str, form: str) -> list[str]:
    return [format(row[side][score]["mean"], form) for side in ("simulator", "game")]


def _gap(gap: dict[str, Any], scale: int, form: str) -> str:
    mean, *ends = (format(scale * gap[key], form) for key in ("mean", "low", "high") if gap[key] is not None)
    return f"{mean} ({' to '.join(ends) or 'no interval'})"
