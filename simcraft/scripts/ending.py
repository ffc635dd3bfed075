"""Stopping a script for good. Most retry whatever fails, and some catch even `SystemExit`."""

import contextlib
import gc
import io
import multiprocessing
import os
import signal
import sys
import threading
from typing import NoReturn

_status = 0


def stop(message: str, status: int) -> NoReturn:
    """The script may run its `finally` blocks, but not play on."""
    global _status
    insist()
    _status = status
    sys.stdout.flush()
    print(f"\nsimcraft: {message}", file=sys.stderr, flush=True)
    if (parent := multiprocessing.parent_process()) and parent.pid and parent.is_alive():
        os.kill(parent.pid, signal.SIGTERM)  # it would wait for this worker for ever
    if threading.current_thread() is not threading.main_thread():
        insist()
    raise SystemExit(status)


def insist() -> None:
    """End the process now, if it has been stopped."""
    if _status:
        for each in gc.get_objects():
            if issubclass(type(each), io.IOBase):
                with contextlib.suppress(OSError, ValueError):
                    each.flush()
        os._exit(_status)
