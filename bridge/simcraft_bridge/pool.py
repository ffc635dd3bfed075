"""Work shared among clients, each at its own pace. A lost client holds nobody up, and rejoins when it is back."""

import itertools
import logging
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Sequence
from concurrent import futures
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from typing import Any, TypeVar

from simcraft_bridge.client import AWAY, Client, ClientLostError
from simcraft_sim.errors import RunError

Job = TypeVar("Job")
Result = TypeVar("Result")

STOP_CHECK_SECONDS = 0.2


class InTurn(Executor):
    """Works on the caller's thread. Others would only make lock-step slower, and its order a matter of chance."""

    def submit(self, function: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> Future[Any]:
        future: Future[Any] = Future()
        try:
            future.set_result(function(*arguments, **keywords))
        except Exception as error:
            future.set_exception(error)
        return future


def executor_for(clients: Sequence[Client]) -> Executor:
    if all(client.lock_step for client in clients):
        return InTurn()
    return ThreadPoolExecutor(len(clients), "simcraft-client")


def note_drop(error: ClientLostError) -> None:
    logging.getLogger("simcraft").warning("Dropped an episode: %s.", error)


def check_anyone_left(clients: Sequence[Client]) -> None:
    if all(client.lost and client.clock.now() > client.lost_since + AWAY * client.link.timeout for client in clients):
        raise RunError(f"{clients[0].lost}; no game has played for {AWAY * clients[0].link.timeout:g} s")


def call_off(running: dict[Future[Any], Client]) -> None:
    """Interrupt the clients that are still at work, and wait until they have stopped."""
    busy = [client for future, client in running.items() if not future.done()]
    for client in busy:
        client.interrupt()
    futures.wait(running)
    for client in busy:
        client.close()
        client.interrupted.clear()


def play_all(
    clients: Sequence[Client], jobs: Iterable[Job], play: Callable[[Client, Job], Result], stop: threading.Event
) -> Generator[Result | ClientLostError, None, None]:
    """Yields each job's result as it comes, or the error that dropped it, after which it is tried again.

    Jobs go on while the caller is busy with a result. Stopping, or closing this, abandons those under way.
    """
    fresh, due = iter(jobs), deque[Job]()
    running: dict[Future[Any], Client] = {}
    job_of: dict[Future[Any], Job] = {}
    with executor_for(clients) as executor:
        try:
            while not stop.is_set():
                for client in [client for client in clients if client not in running.values()]:
                    due.extend(itertools.islice(fresh, 0 if due else 1))
                    if due and client.lost:
                        running[executor.submit(client.rejoin)] = client
                    elif due:
                        future = executor.submit(play, client, due[0])
                        running[future], job_of[future] = client, due.popleft()
                if not (job_of or due):
                    return
                futures.wait(running, STOP_CHECK_SECONDS, futures.FIRST_COMPLETED)
                for future in [future for future in running if future.done()]:
                    del running[future]
                    if future not in job_of:
                        check_anyone_left(clients)
                    elif isinstance(error := future.exception(), ClientLostError):
                        note_drop(error)
                        due.append(job_of.pop(future))
                        yield error
                        check_anyone_left(clients)  # a game that has hung still answers a greeting
                    else:
                        del job_of[future]
                        yield future.result()
        finally:
            call_off(running)
