"""The Malmo back end: each world is a client, and all step at the same time."""

import contextlib
import functools
from collections.abc import Callable, Iterator, Sequence
from concurrent import futures
from typing import Any

import numpy as np

from simcraft_bridge.client import Client, ClientLostError
from simcraft_bridge.pool import InTurn, call_off, check_anyone_left, executor_for, note_drop
from simcraft_bridge.staging import Staging
from simcraft_sim.backend import LOST, Backend, Verb
from simcraft_sim.compiled.cpu import Cpu
from simcraft_sim.compiled.kernels import Launch
from simcraft_sim.compiled.records import Table
from simcraft_sim.errors import InputError
from simcraft_sim.malmo.handlers import HandlerTable
from simcraft_sim.malmo.timing import step_lengths
from simcraft_sim.mission.elements import Mission


class MalmoBackend(Backend):
    """A lost client's world ends as `LOST`. With `raises`, for a caller that will find another, it raises instead."""

    def __init__(
        self,
        mission: Mission,
        clients: Sequence[Client],
        *,
        step_ticks: tuple[int, int] = (1, 1),
        ms_per_tick: int = 50,
        raises: bool = False,
    ) -> None:
        self.clients, self.device, self._raises = clients, Cpu(1), raises
        self._staging, handlers = Staging(mission, ms_per_tick), HandlerTable(mission, step_ticks=step_ticks)
        self.descriptions, self.senses = tuple(handlers.descriptions), handlers.blank_senses(len(clients))
        self._rows = [self.senses[index] for index in range(len(clients))]
        self._moves = int(handlers.table["discrete_verbs"][0])
        self._lengths, self._ticks = np.zeros((2, len(clients)), np.int64)
        self._seeds = np.zeros(len(clients), np.uint64)
        self._draw_lengths = self.device.bind(
            step_lengths, self._lengths, handlers.table.records, self._seeds, self._ticks
        )
        self._executor = executor_for(clients) if len(clients) > 1 else InTurn()
        self._rejoining: dict[futures.Future[Any], Client] = {}
        self._starts: dict[int, Callable[[], object]] = {}
        self._steps: dict[int, Callable[[], object]] = {}
        self._gathering = False

    def resetter(self, levels: Table, choices: Any, seeds: Any) -> Launch:
        def reset(start: int, stop: int) -> bool:
            with self.together():
                for index in range(start, stop):
                    if choices[index] >= 0:
                        self._seeds[index] = seeds[index]
                        arguments = self._staging, levels[choices[index]], int(seeds[index])
                        self._starts[index] = functools.partial(self.clients[index].start, *arguments)
            return False

        return reset

    def stepper(self, commands: Table, chosen: Any) -> Launch:
        all_lines = commands["lines"]

        def step(start: int, stop: int) -> bool:
            self._draw_lengths(start, stop)
            worlds = [index for index in range(start, stop) if chosen[index]]
            with self.together():
                for index in worlds:
                    # Games that do not pause share a length, or all would stand idle until the longest was over.
                    ticks = int(self._lengths[index if self.clients[index].lock_step else worlds[0]])
                    texts, move = self._in_words(all_lines[index].tolist())
                    self._steps[index] = functools.partial(self.clients[index].step, texts, ticks, move)
            return False

        return step

    def _in_words(self, lines: list[tuple[float, int]]) -> tuple[list[str], str]:
        """The commands, and the last that is a discrete move."""
        texts, move = [], ""
        for value, verb in lines:
            if verb != Verb.NONE:
                texts.append(f"{Verb(verb).name.lower()} {value:.9g}")
                if self._moves >> verb & 1 and (value or verb not in (Verb.MOVE, Verb.STRAFE)):  # `move 0` is refused
                    move = texts[-1]
        return texts, move

    @contextlib.contextmanager
    def together(self) -> Iterator[None]:
        """Launches made within this run at its end, all at once."""
        outermost, self._gathering = not self._gathering, True
        try:
            yield
        finally:
            self._gathering = not outermost
        if outermost:
            starts, steps, self._starts, self._steps = self._starts, self._steps, {}, {}
            self._run(starts, steps)
            while starts and all(client.lost for client in self.clients):  # there is nothing to do but wait for one
                futures.wait(self._rejoining, return_when=futures.FIRST_COMPLETED)
                check_anyone_left(self.clients)
                self._run(starts, {})

    def _run(self, starts: dict[int, Callable[[], object]], steps: dict[int, Callable[[], object]]) -> None:
        self._rejoining = {future: client for future, client in self._rejoining.items() if not future.done()}
        for client in (self.clients[index] for index in starts):
            if client.lost and client not in self._rejoining.values():
                self._rejoining[self._executor.submit(client.rejoin)] = client
        running: dict[int, futures.Future[object]] = {}
        try:
            for index, work in (starts | steps).items():
                if not self.clients[index].lost and (index in starts or self.clients[index].episode):
                    running[index] = self._executor.submit(work)
            if len(self.clients) > 1:
                futures.wait(running.values())
        except BaseException:
            call_off({future: self.clients[index] for index, future in running.items()})
            raise
        for index in starts | steps:
            if not (index in running and self._report(index, running[index], index in starts)):
                senses = self._rows[index]
                senses["ticks"], senses["reward"], senses["ending"], senses["descriptions"] = 0, 0, LOST, 0

    def _report(self, index: int, work: futures.Future[object], starting: bool) -> bool:
        client = self.clients[index]
        try:
            work.result()
            client.report(self._rows[index], self.descriptions, starting)
        except ClientLostError as error:
            if self._raises:
                raise
            note_drop(error)
            return False
        self._ticks[index] = 0 if starting else self._ticks[index] + self._rows[index]["ticks"]
        return True

    def state(self) -> list[Any]:
        raise InputError("a game cannot be copied or pickled; make another environment, on other clients")

    def check(self) -> None:
        pass

    def close(self) -> None:
        call_off(self._rejoining)
        futures.wait([self._executor.submit(client.close) for client in self.clients])
        self._executor.shutdown()
        self._executor = InTurn()
