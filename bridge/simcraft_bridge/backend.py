"""The Malmo back end: each world is a client, and all step at the same time."""

import functools
import weakref
from collections.abc import Callable, Iterable, Sequence
from concurrent import futures
from typing import Any

import numpy as np

from simcraft_bridge.client import Client, ClientLostError
from simcraft_bridge.colour_check import ColourCheck
from simcraft_bridge.frames import COLOUR_MAP, FrameFormat, camera_of, check_size, for_a_window, streams_of
from simcraft_bridge.observations import MINECRAFT
from simcraft_bridge.pool import InTurn, call_off, check_anyone_left, executor_for, note_drop
from simcraft_bridge.staging import Staging
from simcraft_sim.backend import LOST, TIME_UP, Backend, Verb, command_texts
from simcraft_sim.compiled.cpu import Cpu
from simcraft_sim.compiled.kernels import Launch
from simcraft_sim.compiled.records import Table
from simcraft_sim.errors import InputError
from simcraft_sim.malmo.handlers import HandlerTable
from simcraft_sim.malmo.timing import step_lengths
from simcraft_sim.mission.elements import Mission
from simcraft_sim.profile import TIMINGS, Profile

MAX_ENTITIES = 255  # in one observation
REMEMBERED = 1024

_Work = dict[int, Callable[[], object]]
"""For each of some worlds, what its client is to do."""


def handlers_for(mission: Mission, variants: Sequence[Mission], step_ticks: tuple[int, int] = (1, 1)) -> HandlerTable:
    """The mission's, with the descriptions of all its variants."""
    handlers = HandlerTable(mission, step_ticks=step_ticks)
    for variant in variants:
        HandlerTable(variant, descriptions=handlers.descriptions)
    return handlers


class MalmoBackend(Backend):
    """A lost client's world ends as `LOST`. With `raises`, for a caller that will find another, it raises instead.

    Of the `profile`, only the colours are used. `sights` are kinds whose colours must be known, drawn or not.
    `variants` are as a `Simulator`'s, and an observation may list as many `entities`.
    """

    def __init__(
        self,
        mission: Mission,
        clients: Sequence[Client],
        *,
        step_ticks: tuple[int, int] = (1, 1),
        head_start: int = 0,
        ms_per_tick: int = 50,
        raises: bool = False,
        variants: Sequence[Mission] = (),
        entities: int = 0,
        profile: Profile = TIMINGS["malmo"],
        sights: Iterable[int] = (),
    ) -> None:
        self.clients, self.device, self._raises = clients, Cpu(1), raises
        check_size(mission)
        self._frames = frames = FrameFormat(mission, profile.colours) if streams_of(mission) else None
        has_map = frames and COLOUR_MAP in frames.streams
        self._colour_check = ColourCheck(mission, frames.producer, profile, sights) if frames and has_map else None
        self._levels: dict[int, Any] = {}
        missions, in_lock_step = variants or [mission], all(client.lock_step for client in clients)

        @functools.cache
        def staging(row: int) -> Staging:
            staged = missions[row] if in_lock_step else for_a_window(missions[row])
            return Staging(staged, ms_per_tick, head_start=head_start)

        self._staging = staging
        staging(0)  # a mission that no game can play is refused now
        handlers, self._camera = handlers_for(mission, variants, step_ticks), camera_of(mission)
        self.descriptions = tuple(handlers.descriptions)
        self.senses = handlers.blank_senses(len(clients), max(entities, MAX_ENTITIES))
        self._rows = [self.senses[index] for index in range(len(clients))]
        self._moves = int(handlers.table["discrete_verbs"][0])
        self._lengths, self._ticks = np.zeros((2, len(clients)), np.int64)
        self._seeds = np.zeros(len(clients), np.uint64)
        self._draw_lengths = self.device.bind(
            step_lengths, self._lengths, handlers.table.records, self._seeds, self._ticks
        )
        self._executor = executor_for(clients) if len(clients) > 1 else InTurn()
        self._rejoining: dict[futures.Future[Any], Client] = {}
        self._starts = _Work()
        for client in clients:
            weakref.finalize(self, client.hang_up)
        self.starts_wait = False
        """Whether resets wait for the next step, to run at the same time as that."""

    def resetter(self, levels: Table, choices: Any, seeds: Any) -> Launch:
        def reset(start: int, stop: int) -> bool:
            for index in range(start, stop):
                if choices[index] >= 0:
                    self._seeds[index], self._levels[index] = seeds[index], levels[choices[index]]
                    arguments = (
                        self._staging(int(self._levels[index]["handlers"])),
                        self._levels[index],
                        int(seeds[index]),
                    )
                    self._starts[index] = functools.partial(self.clients[index].start, *arguments)
            if not self.starts_wait:
                self._run_until_one_plays({})
            return False

        return reset

    def stepper(self, commands: Table, chosen: Any) -> Launch:
        rows, in_words = commands[:], dict[bytes, tuple[list[str], str]]()

        def words_for(index: int) -> tuple[list[str], str]:
            if (key := commands.memory[index].tobytes()) not in in_words:
                if len(in_words) > REMEMBERED:  # continuous actions never repeat
                    in_words.clear()
                in_words[key] = self._in_words(rows[index])
            return in_words[key]

        def step(start: int, stop: int) -> bool:
            self._draw_lengths(start, stop)
            lengths, is_chosen, steps = self._lengths.tolist(), chosen.tolist(), _Work()
            worlds = [index for index in range(start, stop) if is_chosen[index]]
            for index in worlds:
                client, (texts, move) = self.clients[index], words_for(index)
                # Games that do not pause share a length, or all would stand idle until the longest was over.
                ticks = lengths[index if client.lock_step else worlds[0]]
                steps[index] = functools.partial(client.begin_step, texts, ticks, move)
            self._run_until_one_plays(steps)
            return False

        return step

    def _in_words(self, commands: Any) -> tuple[list[str], str]:
        """The commands, and the last that is a discrete move."""
        texts, lines = command_texts(commands), [line for line in commands["lines"].tolist() if line[1] != Verb.NONE]
        moves = [
            text
            for text, (value, verb) in zip(texts, lines, strict=True)
            if self._moves >> verb & 1 and (value or verb not in (Verb.MOVE, Verb.STRAFE))  # `move 0` is refused
        ]
        return texts, "".join(moves[-1:])

    def _run_until_one_plays(self, steps: _Work) -> None:
        starts, self._starts = self._starts, {}
        self._run(starts, steps)
        while starts and not any(client.episode for client in self.clients):
            futures.wait(self._rejoining, return_when=futures.FIRST_COMPLETED)
            check_anyone_left(self.clients)
            self._run(starts, {})

    def _run(self, starts: _Work, steps: _Work) -> None:
        """Missions start on threads of their own. Steps need none: while one is awaited, the others go on too."""
        clients, starting = self.clients, dict[int, futures.Future[object]]()
        try:
            for index, start in starts.items():
                if clients[index].lost:
                    self._look_for(clients[index])
                if not clients[index].lost:
                    starting[index] = self._executor.submit(start)
            playing = [index for index in steps if clients[index].episode and self._survives(steps[index])]
            for index in playing[1:]:
                clients[index].doze()
            playing = [index for index in playing if self._survives(clients[index].await_step)]
            playing += [index for index, start in starting.items() if self._survives(start.result)]
        except BaseException:
            call_off({start: clients[index] for index, start in starting.items()})
            raise
        for index in starts | steps:
            if not (index in playing and self._survives(self._report, index, index in starts)):
                senses = self._rows[index]
                senses["ticks"], senses["reward"], senses["ending"], senses["descriptions"] = 0, 0, LOST, 0

    def _look_for(self, client: Client) -> None:
        self._rejoining = {future: client for future, client in self._rejoining.items() if not future.done()}
        if client.lost and client not in self._rejoining.values():
            self._rejoining[self._executor.submit(client.rejoin)] = client

    def _survives(self, work: Callable[..., object], *arguments: object) -> bool:
        try:
            work(*arguments)
        except ClientLostError as error:
            if self._raises:
                raise
            note_drop(error)
            return False
        return True

    def _report(self, index: int, starting: bool) -> None:
        client, senses = self.clients[index], self._rows[index]
        self._ticks[index] = client.report(senses, self.descriptions, starting)
        if self._frames and client.episode and (not senses["ending"] or senses["ending"] & TIME_UP):
            self._frames.read(client.episode.reel.moment(), senses)
            try:
                if self._colour_check and starting and client.episode.game == MINECRAFT:
                    self._colour_check.check_level(self._levels[index])
                if self._colour_check:
                    self._colour_check.check_frame(senses["spots"], starting)
            except InputError:
                client.hang_up()
                raise
        if self._frames and client.episode and (recording := client.episode.recording):
            recording.camera = self._camera
            recording.frames += senses["spots"].tobytes() + senses["video"].tobytes()

    def state(self) -> list[Any]:
        raise InputError("a game cannot be copied or pickled; make another environment, on other clients")

    def check(self) -> None:
        pass

    def close(self) -> None:
        call_off(self._rejoining)
        futures.wait([self._executor.submit(client.close) for client in self.clients])
        self._executor.shutdown()
        self._executor = InTurn()
