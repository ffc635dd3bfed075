"""A comparison, in sections. Nothing is pooled or drawn together across tasks, or across what they were played in."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from simcraft.compare.finding import find
from simcraft.compare.groups import labelled, summed_up
from simcraft.compare.labels import Subject, subject_of, told_apart
from simcraft.compare.pools import Report, pooled, read_reports
from simcraft.compare.trials import Trial, grouped, read_trials
from simcraft.games import STAND_IN
from simcraft.tasks import NAMED, is_task_file
from simcraft_sim.errors import InputError

PLACES = {"simulator": "the simulator", "game": "Minecraft", STAND_IN: "the stand-in (not Minecraft)"}

Key = tuple[Subject, str]
"""A section's task, and what it was played in."""


def compare(paths: Iterable[Path]) -> dict[str, Any]:
    notes: list[str] = []
    runs, transfers = find(paths, notes)
    trials, reports = read_trials(runs, notes), read_reports(transfers, notes)
    if not (trials or reports):
        raise InputError("\n".join(["there is nothing to compare", *notes]))

    groups, pools = defaultdict[Key, list[list[Trial]]](list), defaultdict[Key, list[Report]](list)
    for group in grouped(trials, notes):
        groups[subject_of(group[0].run.task, group[0].run.options), group[0].run.played_in].append(group)
    files = {trial.path.resolve(): trial.run.task for trial in trials if is_task_file(trial.run.task)}
    for report in reports:
        # A transfer knows a user's task by its name, and a run by its file.
        task = report.plan.task
        task = task if task in NAMED else files.get(report.path.resolve().parent, task)
        pools[subject_of(task, report.plan.options), STAND_IN if report.stand_in else "game"].append(report)

    titles = _titles({subject for subject, _ in (*groups, *pools)})
    sections, names = [], dict[str, str]()
    for (subject, place), alike in groups.items():
        labels, common = labelled(alike)
        heading = _heading("training", subject, titles[subject], place, common)
        sections.append(heading | summed_up(alike, labels, notes))
        where = f", learnt in the {place}" * (place != "simulator")
        names |= {group[0].recipe: label + where for group, label in zip(alike, labels, strict=True)}
    owners = {trial.path.resolve(): names[trial.recipe] for trial in trials}
    for (subject, place), pool in pools.items():
        summary, common = pooled(pool, owners)
        sections.append(_heading("transfer", subject, titles[subject], place, common) | summary)
    sections.sort(key=lambda each: (each["title"], each["kind"], list(PLACES).index(each["played_in"])))
    return {"stand_in": any(section["stand_in"] for section in sections), "sections": sections, "notes": notes}


def _titles(subjects: set[Subject]) -> dict[Subject, str]:
    ordered = sorted(subjects)
    titles = told_apart([each.title for each in ordered], lambda at: ordered[at].missions[:6] or ordered[at].task)
    return dict(zip(ordered, titles, strict=True))


def _heading(kind: str, subject: Subject, title: str, place: str, common: list[str]) -> dict[str, Any]:
    doing = "training in" if kind == "training" else "transfer to"
    heading = f"{title}: {doing} {PLACES[place]}" + f"; {', '.join(common)}" * bool(common)
    about = {"task": subject.task, "title": title, "heading": heading}
    return {"kind": kind, **about, "played_in": place, "stand_in": place == STAND_IN}
