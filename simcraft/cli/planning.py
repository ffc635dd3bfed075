"""From the command line of `train` to the run that it asks for."""

import dataclasses
import logging
from argparse import Namespace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from simcraft.cli.flags import flag_of, stored_name, task_of
from simcraft.cli.learning import GAME_STEPS, inheriting, planned, resumed
from simcraft.learn import ranks
from simcraft.learn.runs import EXPERT, Run, RunFolder
from simcraft.learn.settings import DQN_PRESETS, GAME_SETTINGS, SLOWER, SetUp
from simcraft.tasks import MISSION, is_task_file, task_class
from simcraft_sim.errors import InputError

if TYPE_CHECKING:
    from simcraft.tasks.task import Task


def named_task(given: Namespace, base: dict[str, Any] | None = None) -> "tuple[str, Task[Any]]":
    name, *others = dict.fromkeys(map(stored_name, given.task))
    if others or (len(given.task) > 1 and name != MISSION):
        raise InputError("only mission files can be trained on together; give one task")
    base = (base or {}) | ({"xml": given.task} if name == MISSION and given.task != [MISSION] else {})
    if set_up := _set_up(given, name):
        given, base = Namespace(**vars(given) | {"preset": None}), {**base, **set_up.options}
    return name, task_of(name, given, base)


def _set_up(given: Namespace, name: str) -> SetUp | None:
    """What `--preset` names, if it is not one of the task's."""
    if given.preset not in DQN_PRESETS or given.preset in task_class(name).presets:
        return None
    if given.algo != "dqn" and not given.resume:
        raise InputError(f"{given.preset} is a preset of DQN; add --algo dqn")
    if DQN_PRESETS[given.preset].options and name != "fire-maze":
        raise InputError(f"the preset {given.preset} is for fire-maze")
    return DQN_PRESETS[given.preset]


def _as_flags(set_up: SetUp, given: Namespace) -> Namespace:
    unset = {name: value for name, value in set_up.settings.items() if getattr(given, name) is None}
    return Namespace(**vars(given) | unset)


def device_of(given: Namespace, name: str, folder: RunFolder) -> str:
    """A user's own rules need not compile for CUDA, and a mission's take minutes to. Only PPO is one graph there."""
    from simcraft.arrays import device_for

    algo = folder.described().algo if given.resume and folder.description.exists() else given.algo or "ppo"
    if given.device == "auto" and (algo != "ppo" or name == MISSION or is_task_file(name)):
        return "cpu"
    device = device_for(given.device, simulating=not given.malmo)
    if ranks.COUNT == 1 or not device.startswith("cuda"):
        return device
    import torch

    if device == "cuda" and torch.cuda.device_count() >= ranks.LOCAL_COUNT:
        return f"cuda:{ranks.LOCAL_RANK}"
    if ranks.LOCAL_COUNT > 1:
        raise InputError("each rank needs a GPU of its own; give --device cuda and fewer ranks, or --device cpu")
    return device


def new_run(given: Namespace, name: str, task: "Task[Any]", device: str) -> Run:
    from simcraft.learn.inheriting import inherited
    from simcraft.learn.sizing import default_settings

    algo, set_up = given.algo or "ppo", _set_up(given, name) or SetUp({})
    given = _as_flags(set_up, given)
    _check_learner(given, algo)
    _check_task(given, algo, task)
    settings = default_settings(task, "cpu" if given.malmo else device, algo)
    settings |= GAME_SETTINGS[algo] if given.malmo else {}
    settings |= inheriting(given, RunFolder(given.parent), algo) if given.parent else {}
    steps = GAME_STEPS if given.malmo else set_up.steps
    budget = {"steps": steps} if steps else {"seconds": max(task.training_seconds, SLOWER.get(algo, 0))}
    fields = {
        "task": name,
        "options": dataclasses.asdict(task.options),
        "played_in": "unknown" if given.malmo else "simulator",
        "parent": given.parent and str(given.parent),
        "evaluation_seed": RunFolder(given.parent).read().evaluation_seed if given.parent else 0,
        "demos": _sources(given),
        "imitation": Run.imitation if given.imitation is None else given.imitation,
        "curriculum": given.curriculum and bool(task.easier()),
    }
    plan = planned(given, algo, settings, budget, **fields)
    _check_settings(given, vars(plan.settings))
    if given.parent:
        inherited(RunFolder(given.parent), plan)  # which may refuse it
    if given.curriculum and not plan.curriculum:
        logging.getLogger("simcraft").warning("This task has no easier version, so training starts on the task itself.")
    return plan


def with_demonstrations(plan: Run) -> tuple[Run, list[Any]]:
    """Reads them, and notes in the run who made them and which levels they have shown."""
    if not plan.demos:
        return plan, []
    from simcraft.demos.sources import unseen_from

    episodes, makers = plan.demonstrations()
    seed = max(plan.evaluation_seed, unseen_from(episodes))
    return dataclasses.replace(plan, demonstrators=tuple(makers), evaluation_seed=seed), episodes


def resumed_run(given: Namespace, name: str, folder: RunFolder) -> Run:
    stored, given = folder.read(), _as_flags(_set_up(given, name) or SetUp({}), given)
    _check_learner(given, stored.algo)
    return resumed(
        given,
        folder,
        stored,
        task=name == stored.task,
        options=name != stored.task or named_task(given, stored.options)[1].options == stored.make_task().options,
        learner=given.algo in (None, stored.algo),
        back_end=bool(given.malmo) == (stored.played_in != "simulator"),
        command=not stored.is_fine_tuned,
        parent=given.parent is None or str(given.parent) == stored.parent,
        demonstrations=_sources(given) in ((), stored.demos) and given.imitation in (None, stored.imitation),
        curriculum=stored.curriculum or not (given.curriculum and stored.make_task().easier()),
    )


def _sources(given: Namespace) -> tuple[str, ...]:
    """A run may be resumed from another folder."""
    sources = (
        each if each == EXPERT or not Path(each).exists() else Path(each).resolve() for each in given.demos or ()
    )
    return tuple(dict.fromkeys(map(str, sources)))


def _check_learner(given: Namespace, algo: str) -> None:
    if ranks.COUNT > 1 and (algo != "ppo" or given.malmo):
        raise InputError("torchrun's ranks share only ppo, in the simulator; run this as one process")
    if given.imitation is not None and not (given.demos or given.resume):
        raise InputError("--imitation is for demonstrations; add --demos")
    for is_given, what in (
        (algo == "evolve", "evolve, whose generations each take hundreds of episodes,"),
        (given.curriculum, "--curriculum"),
        (EXPERT in (given.demos or ()), "the expert"),
        (given.parent, "--from"),
    ):
        if given.malmo and is_given:
            raise InputError(f"{what} is for the simulator; leave out --malmo, and then use `simcraft finetune RUN`")


def _check_task(given: Namespace, algo: str, task: "Task[Any]") -> None:
    if algo == "dqn" and task.continuous:
        raise InputError("dqn chooses among discrete actions, and this task's are continuous; use ppo or evolve")
    if EXPERT in (given.demos or ()) and EXPERT not in task.planners:
        raise InputError(f"{task.name} has no expert; save episodes with `simcraft play`, and give those as --demos")
    if given.encoder not in (None, "auto") and not (task.channels or task.state_grid):
        raise InputError("--encoder is for pictures; add -o observation=pixels")


def _check_settings(given: Namespace, settings: dict[str, Any]) -> None:
    for name, is_misplaced, place in (
        ("anchor_weight", settings.get("anchor_weight"), "`simcraft finetune`"),
        ("exploration", settings.get("exploration"), "`simcraft finetune`"),
        ("novelty_weight", settings.get("novelty_weight") and given.malmo, "the simulator"),
        ("window", settings.get("window", 1) > 1 and not given.malmo, "learning in a game, as with --malmo"),
    ):
        if is_misplaced:
            raise InputError(f"{flag_of(name)} is for {place}; leave it out")
