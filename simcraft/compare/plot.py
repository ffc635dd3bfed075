"""A comparison as one picture, with a band for each section. Lengths are in inches, and run down from the top."""

import io
import textwrap
import warnings
from pathlib import Path
from typing import Any, NamedTuple

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullFormatter

from simcraft.compare.trials import SCORES
from simcraft.compare.wording import counted, group_label, pool_counts, rounded
from simcraft.files import replace_file
from simcraft.games import STAND_IN_NOTE

WIDTH, MARGIN, HEADING, FOOT, GAP, LINE = 13.0, 0.25, 1.0, 0.7, 0.3, 0.16
CURVE_HEIGHT, LEGEND_LEFT, ROW = 2.0, 9.85, 0.2
CURVE_PANELS = (0.85, 3.5), (4.55, 3.5), (8.25, 1.5)  # the left edge and the width of each
TRANSFER_PANELS = (3.5, 1.95), (5.85, 1.95), (8.35, 1.95), (10.7, 1.95)
LABEL_LETTERS, HEADING_LETTERS = 35, 115
WIDE_RATIO = 8  # curves whose lengths differ by more than this get a logarithmic axis

INK, GREY, WARNING = "#222222", "#777777", "#b3261e"
COLOURS = "#0072b2", "#e69f00", "#009e73", "#cc3311", "#8856a7", "#56b4e9", "#8c564b", "#e377c2", "#999933", "#444444"
DASHES, MARKERS = ("-", (0, (4, 1.5)), (0, (1, 1))), "osD^vPX"
YARDSTICK_DASHES = {"expert": (0, (6, 3)), "random": (0, (1, 2))}
STYLE: Any = {
    **{"text.parse_math": False, "text.color": INK, "font.size": 9, "axes.titlesize": 9.5, "svg.fonttype": "none"},
    **{"axes.spines.top": False, "axes.spines.right": False, "axes.edgecolor": "#bbbbbb", "axes.axisbelow": True},
    **{"axes.grid": True, "grid.color": "#ececec", "xtick.color": "#bbbbbb", "ytick.color": "#bbbbbb"},
    **{"xtick.labelcolor": INK, "ytick.labelcolor": INK, "legend.frameon": False},
}
NAMES = {"success_rate": "success", "mean_return": "return"}


class Band(NamedTuple):
    figure: Figure
    top: float

    def axes(self, left: float, width: float, down: float, height: float, sharey: Axes | None = None) -> Axes:
        whole = self.figure.get_figheight()
        box = left / WIDTH, 1 - (self.top + down + height) / whole, width / WIDTH, height / whole
        return self.figure.add_axes(box, sharey=sharey)

    def place(self, left: float, down: float) -> tuple[float, float]:
        return left / WIDTH, 1 - (self.top + down) / self.figure.get_figheight()


def draw(sections: list[dict[str, Any]], path: Path) -> None:
    with matplotlib.rc_context(), warnings.catch_warnings():
        matplotlib.rcdefaults()  # a user's own might hand labels to TeX
        matplotlib.rcParams.update(STYLE)
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure_of(sections).savefig(picture := io.BytesIO(), format=path.suffix[1:].lower(), dpi=120)
    replace_file(path, picture.getvalue())


def figure_of(sections: list[dict[str, Any]]) -> Figure:
    heights = [_height(section) for section in sections]
    figure, top = Figure((WIDTH, sum(heights) + (HEADING + FOOT) * len(sections))), 0.0
    for section, height in zip(sections, heights, strict=True):
        band, training = Band(figure, top), section["kind"] == "training"
        heading = textwrap.shorten(section["heading"], HEADING_LETTERS, placeholder="…")
        figure.text(*band.place(MARGIN, 0.38), heading, size=12, weight="bold")
        if section["stand_in"]:
            figure.text(*band.place(MARGIN, 0.6), STAND_IN_NOTE, color=WARNING)
        (_training if training else _transfer)(band, section, height)
        top += HEADING + height + FOOT
    return figure


def _height(section: dict[str, Any]) -> float:
    if section["kind"] == "transfer":
        return sum(_row_height(label) for label, _ in _rows(section))
    lines = [_legend_label(group).count("\n") + 1.45 for group in section["groups"]]
    return max(2 * CURVE_HEIGHT + GAP, LINE * (sum(lines) + 4))


def _training(band: Band, section: dict[str, Any], height: float) -> None:
    groups, panel = section["groups"], (height - GAP) / 2
    there = "" if section["played_in"] == "simulator" else f" in the {section['played_in']}"
    for row, score in enumerate(SCORES):
        down = HEADING + row * (panel + GAP)
        by_steps = band.axes(*CURVE_PANELS[0], down, panel)
        by_seconds, final = (band.axes(*each, down, panel, sharey=by_steps) for each in CURVE_PANELS[1:])
        for axes, by in (by_steps, "steps"), (by_seconds, "seconds"):
            _curves(axes, groups, by, score)
            axes.set(title=f"training episodes, by {by}" * (not row), xlabel=f"{by}{there or ' of training'}" * row)
        _finals(final, groups, score)
        final.set(title="final policy" * (not row), xlabel=_levels(groups) * row)
        for axes in by_steps, by_seconds, final:
            axes.tick_params(labelleft=axes is by_steps)
            for name, scores in section["yardsticks"].items():
                axes.axhline(scores[score], color=GREY, linewidth=0.9, linestyle=YARDSTICK_DASHES[name], zorder=1)
        by_steps.set(ylabel=NAMES[score], ylim=_limits(section, score))
        by_steps.yaxis.set_label_coords(-0.155, 0.5)
        by_steps.yaxis.set_major_formatter(_formatter(score))
    _legend(band, section)


def _look(number: int) -> dict[str, Any]:
    turn, place = divmod(number, len(COLOURS))
    return {"color": COLOURS[place], "linestyle": DASHES[turn % len(DASHES)], "marker": MARKERS[turn % len(MARKERS)]}


def _curves(axes: Axes, groups: list[dict[str, Any]], by: str, score: str) -> None:
    for number, group in enumerate(groups):
        look = _look(number)
        for line in group["curves"][by]:
            at, values = line["at"], line[score]
            look["marker"] = "." * (len(at) < 3)
            axes.plot(at, values["mean"], **look, linewidth=0.8 if line["seeds"] == 1 < group["seeds"] else 1.6)
            if values["low"] is not None:
                faint = 0.18 if len(groups) < 5 else 0.09
                axes.fill_between(at, values["low"], values["high"], color=look["color"], alpha=faint, linewidth=0)
    ends = [line["at"][-1] for group in groups for line in group["curves"][by]]
    if not ends:
        axes.text(0.5, 0.5, "no curve", color=GREY, ha="center", transform=axes.transAxes)
        axes.set_xticks([])
    elif max(ends) > WIDE_RATIO * min(ends) > 0:
        axes.set_xscale("log")
        axes.xaxis.set_minor_formatter(NullFormatter())
    else:
        axes.set_xlim(left=0)
        axes.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 2.5, 5, 10]))
    axes.xaxis.set_major_formatter(_formatter(by))


def _finals(axes: Axes, groups: list[dict[str, Any]], score: str) -> None:
    size = 6 if len(groups) < 9 else 4
    for number, group in enumerate(groups):
        look = _look(number) | {"linestyle": "none", "markersize": size}
        if group["before"]:
            _dot(axes, number - 0.25, group["before"][score], "y", **look, markerfacecolor="white")
        if group["final"]:
            look |= {"marker": "x"} if _is_simulated(group) else {}
            _dot(axes, number + 0.1 * bool(group["before"]), group["final"][score], "y", **look)
    axes.set(xlim=(-0.7, len(groups) - 0.3), xticks=[])


def _is_simulated(group: dict[str, Any]) -> bool:
    """Whether it learnt in a game, and was not scored there."""
    return bool(group["played_in"] != group["scored_in"] == "simulator")


def _dot(axes: Axes, place: float, interval: dict[str, Any], along: str, **look: Any) -> None:
    def turned(places: list[float], values: list[float]) -> tuple[list[float], list[float]]:
        return (places, values) if along == "y" else (values, places)

    if interval["low"] is not None:
        axes.plot(*turned([place] * 2, [interval["low"], interval["high"]]), color=look["color"], linewidth=1.3)
    axes.plot(*turned([place], [interval["mean"]]), **look, zorder=3)


def _levels(groups: list[dict[str, Any]]) -> str:
    return "on unseen levels" if all(group["unseen"] for group in groups) else ""


def _limits(section: dict[str, Any], score: str) -> tuple[float, float]:
    """By the means, since the interval of two seeds can be many times as wide as they range."""
    if score == "success_rate":
        return -0.04, 1.04
    means = [scores[score] for scores in section["yardsticks"].values()]
    for group in section["groups"]:
        means += [group[name][score]["mean"] for name in ("before", "final") if group[name]]
        means += [mean for lines in group["curves"].values() for line in lines for mean in line[score]["mean"]]
    low, high = min(means, default=0), max(means, default=0)
    room = 0.1 * (high - low or abs(high) or 1)
    return low - room, high + room


def _formatter(name: str, points: bool = False) -> FuncFormatter:
    if name == "success_rate":
        return FuncFormatter(lambda value, _: f"{round(100 * value, 6) + 0:g}{'' if points else '%'}")
    return FuncFormatter(lambda value, _: rounded(round(value, 9) + 0))


def _legend_label(group: dict[str, Any]) -> str:
    seeds = counted(group["seeds"], "seed") + ", no interval" * (group["seeds"] == 1)
    # The count is kept on one line.
    return _wrapped(group_label(group) + " " + f"({seeds})".replace(" ", "\N{NO-BREAK SPACE}"))


def _wrapped(label: str) -> str:
    return textwrap.fill(label, LABEL_LETTERS, break_on_hyphens=False)


def _legend(band: Band, section: dict[str, Any]) -> None:
    groups = section["groups"]
    entries = [(_legend_label(group), _look(number)) for number, group in enumerate(groups)]
    entries += [
        (name, {"color": GREY, "linestyle": YARDSTICK_DASHES[name], "linewidth": 0.9}) for name in section["yardsticks"]
    ]
    key = {"color": GREY, "linestyle": "none"}
    if any(group["before"] for group in groups):
        there = f"scored in the {section['played_in']}"
        entries.append((f"before tuning, {there}", key | {"marker": "o", "markerfacecolor": "white"}))
        entries.append((f"after tuning, {there}", key | {"marker": "o"}))
    if any(map(_is_simulated, groups)):
        entries.append(("scored in the simulator", key | {"marker": "x"}))
    if any(group["seeds"] > 1 for group in groups):
        entries.append(("95% interval over seeds", {"color": GREY, "alpha": 0.25, "linewidth": 7}))
    handles = [Line2D([], [], markersize=5, **look) for _, look in entries]
    corner = band.place(LEGEND_LEFT, HEADING - 0.1)
    band.figure.legend(handles, [label for label, _ in entries], loc="upper left", bbox_to_anchor=corner)


def _rows(section: dict[str, Any]) -> list[tuple[str, dict[str, Any]]]:
    rows = (row for pool in section["pools"] for row in (pool, *pool["parts"]))
    return [(f"{_wrapped(row['label'])}\n{pool_counts(row)}", row) for row in rows]


def _row_height(label: str) -> float:
    return ROW + LINE * (label.count("\n") + 1)


def _transfer(band: Band, section: dict[str, Any], height: float) -> None:
    rows, there = _rows(section), section["played_in"]
    heights = np.array([_row_height(label) for label, _ in rows])
    places, panels = heights.cumsum() - heights / 2, [band.axes(*each, HEADING, height) for each in TRANSFER_PANELS]
    for score, sides, gaps in zip(SCORES, panels[::2], panels[1::2], strict=True):
        for place, (_, row) in zip(places, rows, strict=True):
            look = {"color": COLOURS[0] if "parts" in row else COLOURS[5], "marker": "o", "markersize": 5.5}
            _dot(sides, place - 0.08, row["simulator"][score], "x", **look | {"color": GREY}, markerfacecolor="white")
            _dot(sides, place + 0.08, row["game"][score], "x", **look)
            _dot(gaps, place, row["difference"][score], "x", **look | {"marker": "D"})
        gaps.axvline(0, color=INK, linewidth=0.8)
        sides.set(title=NAMES[score], xlabel=f"○ simulator    ● {there}")
        points = score == "success_rate"
        gaps.set(title=f"gap in {NAMES[score]}{', points' * points}", xlabel=f"{there} minus simulator")
        sides.xaxis.set_major_formatter(_formatter(score))
        gaps.xaxis.set_major_formatter(_formatter(score, points))
    for axes in panels:
        axes.set(ylim=(height, 0), yticks=[])
        axes.spines.left.set_visible(False)
        axes.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 2.5, 5, 10]))
    for place, (label, row) in zip(places, rows, strict=True):
        band.figure.text(*band.place(MARGIN + 0.25 * ("parts" not in row), HEADING + place), label, va="center")
    band.figure.text(*band.place(MARGIN, HEADING + height + 0.4), "Bars are 95% intervals.", color=GREY)
