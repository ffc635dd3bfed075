"""The `simcraft` command. Exit status is 0 for success, 1 for a failed run or check, and 2 for bad input."""

import argparse
import json
import logging
from collections.abc import Sequence

from simcraft.cli import (
    bench,
    calibrate,
    check,
    compare,
    evaluate,
    export,
    finetune,
    play,
    record,
    replay,
    run,
    serve,
    tasks,
    train,
    transfer,
    watch,
)
from simcraft.cli.console import Notes, errors
from simcraft_sim.errors import InputError, RunError

COMMANDS = {
    "tasks": tasks,
    "train": train,
    "eval": evaluate,
    "compare": compare,
    "watch": watch,
    "play": play,
    "record": record,
    "export": export,
    "check": check,
    "calibrate": calibrate,
    "transfer": transfer,
    "finetune": finetune,
    "replay": replay,
    "serve": serve,
    "run": run,
    "bench": bench,
}


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser("simcraft", description="Project Malmo's tasks, simulated fast.")
    commands = parser.add_subparsers(dest="command", required=True)
    for name, module in COMMANDS.items():
        command = commands.add_parser(name, help=module.__doc__, description=module.__doc__)
        module.add_arguments(command)
        command.add_argument("--json", action="store_true", help="print the result as one JSON object")
    given = parser.parse_args(arguments)
    logging.getLogger("simcraft").handlers = [Notes()]

    module = COMMANDS[given.command]
    try:
        result = module.run(given)
    except InputError as error:
        return _fail(str(error), 2)
    except OSError as error:
        wrong_path = isinstance(error, FileNotFoundError | FileExistsError | IsADirectoryError | NotADirectoryError)
        return _fail(f"cannot use {error.filename}: {error.strerror}", 2 if wrong_path else 1)
    except MemoryError:
        return _fail("out of memory; use fewer worlds", 1)
    except RunError as error:
        return _fail("; ".join([str(error), *getattr(error, "__notes__", ())]), 1)
    except KeyboardInterrupt as interrupt:
        return _fail("; ".join(["interrupted", *getattr(interrupt, "__notes__", ())]), 1)
    if given.json:
        print(json.dumps(result))
    else:
        module.show(result)
    return int(hasattr(module, "failed") and module.failed(result))


def _fail(message: str, status: int) -> int:
    errors.print(f"simcraft: {message}")
    return status
