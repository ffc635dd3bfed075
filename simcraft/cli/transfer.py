"""Play the same levels in the simulator and in the game, and report the gap."""

import shlex
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from simcraft.cli.console import interval, levels_heading, output, print_scores, progress_bar, working
from simcraft.cli.flags import add_malmo, add_player, malmo_of, player_of
from simcraft.files import latest_path, unused_path
from simcraft.games import STAND_IN_NOTE
from simcraft_sim.errors import InputError, RunError

if TYPE_CHECKING:
    from simcraft.transfer.measuring import Transfer


def add_arguments(parser: ArgumentParser) -> None:
    add_player(parser)
    parser.add_argument("--episodes", type=int, help="default: 100")
    parser.add_argument(
        "--out", type=Path, metavar="FOLDER", help="default: RUN/transfer, then RUN/transfer-2 and so on"
    )
    parser.add_argument("--resume", action="store_true", help="go on with --out, or with the run's latest transfer")
    parser.add_argument(
        "--max-gap", type=_share, metavar="SHARE", help="fail if success falls by more than this: 0.03, or 3%%"
    )
    parser.add_argument(
        "--gap-in", metavar="SCORE", help="apply --max-gap to the return or a figure, such as logs, as a share of it"
    )
    add_malmo(parser, required=True)


def _share(text: str) -> float:
    share = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    if not 0 <= share <= 1:
        raise ArgumentTypeError(f"{text} is not from 0 to 1; for three points, write 0.03 or 3%")
    return share


def run(given: Namespace) -> dict[str, Any]:
    malmo = malmo_of(given)
    assert malmo
    if given.gap_in and given.max_gap is None:
        raise InputError("--gap-in says which score --max-gap limits; add --max-gap")
    with working("Starting"):
        import numpy as np

        from simcraft.learn.runs import RunFolder
        from simcraft.transfer.measuring import Transfer

        task, agent = player_of(given)
        folder = RunFolder(Path(given.source))
        default = folder.path / "transfer" if folder.description.exists() else Path("transfer")
        path = given.out or (latest_path(default, "plan.json") if given.resume else unused_path(default))
        if agent == "random":
            random = np.random.default_rng(abs(given.seed))
            agent = lambda _: task.random_actions(random)  # noqa: E731
        elif isinstance(agent, str):
            raise InputError(
                "scripted agents read the simulator's world, so the game has only --agent random, or a run"
            )
        check = given.max_gap, (given.gap_in or "success").removeprefix("mean_")
        transfer = Transfer(agent, task, malmo, path, given.episodes, given.seed, given.resume, *check)
    with_resume = f"add {shlex.join(['--resume', '--out', str(path)])} to go on"
    try:
        return run_with_progress(transfer, "Playing")
    except (KeyboardInterrupt, RunError) as error:
        if transfer.pairs:
            error.add_note(f"{len(transfer.pairs)} episodes are saved; {with_resume}")
        raise


def run_with_progress(transfer: "Transfer", doing: str) -> dict[str, Any]:
    with progress_bar(len(transfer.pairs) / transfer.episodes) as report:
        return transfer.run(lambda done: report(done / transfer.episodes, f"{doing}: {done} of {transfer.episodes}"))


def failed(result: dict[str, Any]) -> bool:
    return not result.get("passed", True)


def show(result: dict[str, Any]) -> None:
    there, partings, lag = "stand-in" if result["stand_in"] else "game", result["partings"], result["lag"]
    print_scores(
        levels_heading(result["game"]["episodes"], result), {"simulator": result["simulator"], there: result["game"]}
    )
    fields = ", ".join(partings["rule_fields"])
    lines = [
        f"Difference: {interval(result['difference'])}.",
        f"Replayed:   {partings['never']} never part, {partings['by_chance']} part by chance, "
        f"{partings['by_rule']} by a wrong rule{f' ({fields})' if fields else ''}.",
    ]
    if not (blocks := partings["changed_blocks"])["agrees"]:
        lines.append(
            f"Blocks:     {blocks['game']:.0f} changed, against {blocks['simulator']:.0f}; see `simcraft calibrate`."
        )
    if lag["commands"] and lag["ticks"]:
        lines.append(f"Lag:        command delay {lag['command_delay']}; {lag['repeats']:.0%} of observations repeat.")
    if result["dropped"]:
        lines.append(f"Dropped:    {result['dropped']} episodes, whose levels were played again.")
    lines.append(f"Report:     {result['report']}")
    if "passed" in result:
        unit = " points" if result["gap_in"] == "success" else f"% of the simulator's {result['gap_in']}"
        lines.append(f"{'Passed: within' if result['passed'] else 'Failed: over'} {100 * result['max_gap']:g}{unit}.")
    output.print("\n".join(lines + [STAND_IN_NOTE] * result["stand_in"]))
