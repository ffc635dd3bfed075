"""A recording's commands as a task's actions, and the steps that they make."""

import bisect
import itertools
from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simcraft.tasks.mission.actions import CONTINUOUS, takers
from simcraft.tasks.task import Task
from simcraft_bridge.recording import Recording, Step
from simcraft_bridge.wire import read_rewards
from simcraft_sim.backend import VERB_NAMED, VERBS, Verb, read_command
from simcraft_sim.errors import InputError
from simcraft_sim.malmo.handlers import HandlerTable

Command = tuple[Verb, float, bytes]
"""With the bytes of any order, so that two spellings of one command are equal."""

_KEYS = [Verb.JUMP, Verb.CROUCH, Verb.ATTACK, Verb.USE]
_CLOSE = 1e-6


def _command(text: str) -> Command:
    try:
        value, verb, order = read_command(text)
    except InputError:
        return Verb.NONE, 0.0, b""
    return verb, value, b"" if order is None else order.tobytes()


def _setting(command: Command) -> float:
    """What a control is left at."""
    verb, value, _ = command
    return min(max(value, 0.0 if verb in _KEYS else -1.0), 1.0)


class Translator:
    """`losses` counts, in words, whatever did not go into an action as it was."""

    def __init__(self, task: Task[Any]) -> None:
        self._task, self.losses = task, Counter[str]()
        self._rows = [tuple(map(_command, row.splitlines())) for row in task.actions]
        self._numbers = {row: number for number, row in reversed(list(enumerate(self._rows)))}
        self._verbs = {verb for row in self._rows for verb, _, _ in row}
        # Controls, such as a continuous `move`, stay as they were set. Any other command acts once.
        lasting = {VERB_NAMED[word] for word, by in takers(HandlerTable(task.mission)).items() if by == CONTINUOUS}
        self._controls = self._verbs if task.continuous else self._verbs & lasting
        self._sets = np.full((len(self._rows), VERBS), np.nan)
        for sets, row in zip(self._sets, self._rows, strict=True):
            for command in filter(lambda command: command[0] in self._controls, row):
                sets[command[0]] = _setting(command)
        self._once = [{command for command in row if command[0] not in self._controls} for row in self._rows]

    def translate(self, recording: Recording, start: int) -> tuple[list[Step], list[Any]]:
        """The steps, and an action for each but the first. The agent first looks after `start` observations."""
        self.losses = Counter()
        if recording.steps:
            return self._as_marked(recording)
        recording.commands.sort(key=lambda line: line.time)
        if not any(_command(line.text)[0] in self._verbs for line in recording.commands):
            words = sorted({line.text.partition(" ")[0][:40] for line in recording.commands})
            raise InputError(f"no action of the task sends its {', '.join(words)}" if words else "it has no commands")
        return (self._by_the_clock if self._controls else self._by_commands)(recording, start)

    def _as_marked(self, recording: Recording) -> tuple[list[Step], list[Any]]:
        steps = list(recording.steps)
        if len(steps) > 2 and steps[-1].commands == steps[-2].commands and () not in self._numbers:
            # The mission ended while the agent chose, so its last action was never sent.
            steps[-2:] = [steps[-1]._replace(reward=steps[-2].reward + steps[-1].reward)]
        sent = [
            [line.text for line in recording.commands[a.commands : b.commands]] for a, b in itertools.pairwise(steps)
        ]
        if self._controls:
            return steps, self._steer([[texts] for texts in sent])
        for texts in sent:
            if tuple(map(_command, texts)) not in self._numbers:
                raise InputError(f"no action of the task sends {'; '.join(texts)!r}")
        return steps, [self._numbers[tuple(map(_command, texts))] for texts in sent]

    def _by_commands(self, recording: Recording, start: int) -> tuple[list[Step], list[Any]]:
        """A step begins wherever an action's commands were sent."""
        commands, lengths = [_command(line.text) for line in recording.commands], sorted(set(map(len, self._rows)))
        firsts, actions, at = [], [], 0
        while at < len(commands):
            rows = (tuple(commands[at : at + length]) for length in reversed(lengths) if length)
            if row := next(filter(self._numbers.__contains__, rows), ()):
                firsts.append(recording.commands[at])
                actions.append(self._numbers[row])
            else:
                self._leave_out(recording.commands[at].text)
            at += len(row) or 1
        if not actions:
            raise InputError(f"none of its commands, such as {recording.commands[0].text[:40]!r}, is an action")
        seen = [recording.observations_before(line) for line in firsts]
        blind = sum(now <= max(before, start - 1) for before, now in itertools.pairwise([0, *seen]))
        self.losses["actions were taken with no new observation"] += blind
        cuts = [*(max(count, start) for count in seen), len(recording.observations)]
        return _steps(recording, cuts, [line.time for line in firsts[1:]]), actions

    def _by_the_clock(self, recording: Recording, start: int) -> tuple[list[Step], list[Any]]:
        """Steps are as long as the task's, since a control needs no command to stay on."""
        total = len(recording.observations)
        cuts = [*range(start, total, sum(self._task.step_ticks) // 2), total]
        ticks = [list[str]() for _ in range(total + 2)]
        for line in recording.commands:
            ticks[max(recording.observations_before(line), start)].append(line.text)
        self.losses["commands came after the last observation"] += len(ticks[total])
        actions = self._steer([ticks[first:last] for first, last in itertools.pairwise(cuts)])
        return _steps(recording, cuts, [recording.observations[cut - 1].time for cut in cuts[1:-1]]), actions

    def _steer(self, steps: list[list[list[str]]]) -> list[Any]:
        """From the commands of each tick of each step. A control counts by its mean, and a key if it was ever down."""
        recorded, held, actions = np.zeros(VERBS), np.zeros(VERBS), list[Any]()
        for ticks in steps:
            sent, wanted, pressed = list[Command](), np.zeros(VERBS), np.zeros(VERBS)
            for texts in ticks:
                for text in texts:
                    if (command := _command(text))[0] not in self._verbs:
                        self._leave_out(text)
                        continue
                    sent.append(command)
                    if command[0] in self._controls:
                        recorded[command[0]] = _setting(command)
                        pressed[command[0]] += _setting(command)
                wanted += recorded / len(ticks)
            wanted[_KEYS] = (wanted + pressed)[_KEYS] > 0
            if self._task.continuous:
                actions.append(wanted[[verb for verb, _, _ in self._rows[0]]])
            else:
                action, held = self._nearest(wanted, held, tuple(sent), actions[-1:])
                actions.append(action)
        return actions

    def _nearest(
        self, wanted: NDArray[Any], held: NDArray[Any], sent: tuple[Command, ...], last: list[int]
    ) -> tuple[int, NDArray[Any]]:
        """The action that leaves the controls nearest to those wanted, and how it leaves them."""
        after, once = np.where(np.isnan(self._sets), held, self._sets), {c for c in sent if c[0] not in self._controls}
        gaps = abs(after - wanted).sum(1) + [len(once ^ own) for own in self._once]
        best = np.flatnonzero(gaps <= gaps.min() + _CLOSE).tolist()
        action = next(action for action in (self._numbers.get(sent), *last, *best) if action in best)
        self.losses["steps got the nearest action, since none sends just what they did"] += int(gaps[action] > _CLOSE)
        return action, after[action]

    def _leave_out(self, text: str) -> None:
        self.losses[f"commands {text.partition(' ')[0][:40]!r} are in no action, and were left out"] += 1


def _steps(recording: Recording, cuts: Sequence[int], ends: Sequence[datetime]) -> list[Step]:
    """`ends` are the times of all steps but the first and the last, which get the rewards before and after."""
    rewards = [0.0] * (len(ends) + 2)
    for line in recording.rewards:
        rewards[1 + bisect.bisect_left(ends, line.time)] += read_rewards(line.text).get(0, 0.0)
    return [Step(cut, 0, rewards[number], number == len(cuts) - 1) for number, cut in enumerate(cuts)]
