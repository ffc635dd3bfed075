"""Save the episodes of a run, or of a scripted agent, as a Minari dataset."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from simcraft.cli.console import output, print_scores, working
from simcraft.cli.flags import add_options, player_of, stored_name
from simcraft.files import unused_path

DATASETS = Path("datasets")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("source", metavar="RUN|TASK", help="a run folder, or a task")
    parser.add_argument("--agent", help="random, or one of the task's scripted agents (default for a task: expert)")
    parser.add_argument("--episodes", type=int, default=100, help="default: 100")
    parser.add_argument("--seed", type=int, default=0, help="which training levels to play (default: 0)")
    about = "a new folder, or a dataset of the same agent to add to (default: datasets/TASK-AGENT)"
    parser.add_argument("--out", type=Path, metavar="DATASET", help=about)
    add_options(parser)


def run(given: Namespace) -> dict[str, Any]:
    with working("Recording"):
        import numpy as np

        from simcraft.demos.datasets import Recorder, short_name
        from simcraft.demos.episodes import demonstrate, scores_of, training_seeds
        from simcraft.evaluation import summary
        from simcraft.learn.runs import RunFolder

        folder = RunFolder(Path(given.source))
        is_run = folder.description.exists()
        given.agent = given.agent or (None if is_run else "expert")
        task, agent = player_of(given)
        name = folder.read().task if is_run else stored_name(given.source)
        path = given.out or unused_path(DATASETS / f"{short_name(given.source, task)}-{given.agent or 'policy'}")
        who: Any = ("policy", agent.fingerprint[:8]) if hasattr(agent, "fingerprint") else ("script", agent)
        recorder, scores = Recorder(path, name, task, *who), []
        for episodes in demonstrate(task, agent, training_seeds(given.seed, recorder.count, given.episodes)):
            recorder.extend(episodes)
            scores.append(scores_of(episodes, task))
    about = {"dataset": str(path), "by": who[0], "agent": who[1], "total_episodes": recorder.count}
    return about | summary(np.concatenate(scores))


def show(result: dict[str, Any]) -> None:
    print_scores("by", {f"{result['by']} ({result['agent']})": result})
    output.print(f"Saved {result['episodes']:,} episodes; {result['dataset']} holds {result['total_episodes']:,}.")
