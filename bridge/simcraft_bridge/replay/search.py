"""The search for a timing under which the commands give the recorded path.

A recording does not say on which tick a command ran, nor which tick an observation shows. So every guess that Malmo's
lag allows is played, a tick at a time, and dropped once it misses a position.
"""

import bisect
import heapq
import itertools
import math
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from simcraft_bridge.replay.timeline import SLACK, Sighting, Timeline
from simcraft_bridge.replay.world import COMMANDS_A_TICK, Position, Snapshot, World
from simcraft_sim.mission.elements import Placement
from simcraft_sim.profile import TIMINGS, ends_of

HEIGHT, SIDEWAYS, DEGREES = 1e-5, 1e-4, 0.01
"""Tolerances."""
UNREPORTED = 0.03  # the client keeps quiet about a shorter move
_DROPPED_SPEED = 0.003
CARPET = 1 / 16
DOUBTS = {True: (0.002, 0.6), False: (0.0004, 0.92)}
"""On the ground and off it: bounds on the speed that a degree of wrong yaw adds, and the share that a tick keeps."""
MOST_DOUBT = 0.5
JITTER = 0.7
"""The share of an unseen tick's turning that is doubtful even if its observation came on time."""
TURNING_DEGREES, TURNING_TICKS = 1.0, 3.0
"""The recorded head may drift from the commanded one by these degrees, plus so many ticks' turning."""
FADING = 0.9
"""What is left of a drift after a sighting."""
WIDTH, WIDE, WIDENED = 12, 300, 8
"""The guesses that are kept, for each number of sightings explained: usually, and for the few before a failure."""

# Costs only rank the guesses that the tolerances allow. A tick with the wrong life or reward costs up to 1.
_MISS, _LATENESS, _OFFSET, _UNPLACED = 10.0, 1e-3, 1e-4, 1.0


class Moment(NamedTuple):
    """A simulated tick, linked to the one before."""

    before: "Moment | None"
    tick: int
    position: Position
    head: tuple[float, float]
    on_ground: bool
    life: float
    reward: float
    """The total so far."""

    def history(self) -> Iterator["Moment"]:
        """From this one back."""
        moment: Moment | None = self
        while moment:
            yield moment
            moment = moment.before


class Guess(NamedTuple):
    snapshot: Snapshot
    moment: Moment
    placed: bool
    """Whether it began at the mission's placement, and not at the first sighting."""
    cost: float = 0.0
    commands: int = 0
    """How many have run."""
    sightings: int = 0
    """How many are explained."""
    error: float = 0.0
    """The largest miss among them."""
    ended: bool = False
    doubt: float = 0.0
    """How wrong its speed may be, for the yaw having been guessed on ticks that no observation shows."""
    leeway: float = 0.0
    """The doubt, summed since the last sighting."""
    drift: tuple[float, float] = (0.0, 0.0)
    """How far the recorded yaw and pitch have lately run ahead of the commanded ones."""
    turning: tuple[float, float] = (0.0, 0.0)
    """The most that they have lately been asked to turn in a tick."""


class Search:
    """With `burning`, the game's fire was not the simulator's: life follows the recording as far as fire could take
    it, and the height may be off by a carpet if there is any."""

    def __init__(self, world: World, timeline: Timeline, *, burning: bool = False, carpet: bool = False) -> None:
        self._world, self._timeline, self._burning = world, timeline, burning
        self._height = HEIGHT + CARPET * (burning and carpet)
        self._sightings, self._commands = timeline.sightings, timeline.commands
        self._seen_at = [sighting.tick for sighting in self._sightings]
        self._oldest = [timeline.earlier(tick) for tick in self._seen_at]
        last = timeline.length - 1
        self._ticks = range(timeline.earlier(timeline.opening), timeline.later(last) + 2)
        lives = timeline.bands(self._ticks, self._seen_at, np.array([sighting.life for sighting in self._sightings]))
        rewards = timeline.bands(self._ticks, range(last + 1), timeline.rewards)
        self._bands = dict(zip(self._ticks, zip(lives, rewards, strict=True), strict=True))
        self._widened = set(range(WIDENED))  # the start is the least certain
        self.misturned: set[int] = set()
        """The sightings that a guess reached only by turning otherwise than it was told to."""

    def run(self, placement: Placement | None) -> list[Guess]:
        """The guesses that explain every sighting, best first. Failing that, the one that got furthest, played on."""
        starts = list(self._starts(placement))
        while True:
            complete, furthest = self._attempt(starts)
            if complete:
                return complete
            # The right guess may have been crowded out shortly before.
            lately = set(range(max(furthest.sightings - WIDENED, 0), furthest.sightings + 1))
            if lately <= self._widened:
                return [self._play_on(furthest)]
            self._widened |= lately

    def _attempt(self, starts: list[Guess]) -> tuple[list[Guess], Guess]:
        guesses, complete = list[Guess](), list[Guess]()
        furthest, total, last = starts[0], self._timeline.rewards[-1], self._timeline.length - 1
        for tick in self._ticks:
            kept: dict[Hashable, Guess] = {}
            for likeness, guess in self._branches(guesses, starts, tick):
                if likeness not in kept or guess.cost < kept[likeness].cost:
                    kept[likeness] = guess
            for guess in kept.values():
                if (guess.sightings, -guess.cost) > (furthest.sightings, -furthest.cost):
                    furthest = guess
                if guess.sightings == len(self._sightings) and (guess.ended or tick >= last):
                    complete += [guess, *self._timed_out(guess)]
            guesses = self._best(guess for guess in kept.values() if self._can_go_on(guess))
        complete.sort(key=lambda guess: (round(abs(guess.moment.reward - total), 3), guess.cost))
        return complete[:WIDE], furthest

    def _starts(self, placement: Placement | None) -> Iterator[Guess]:
        world, first = self._world, self._sightings[0]
        if placement:
            world.start(placement)
            yield Guess(world.save(), self._moment(None, 0, 0.0), True)
        world.start(Placement(*first.position, first.yaw, first.pitch))
        world.set_life(first.life)
        still, moment = world.save(), self._moment(None, 0, 0.0)
        yield Guess(still, moment, False, cost=_UNPLACED)
        for speed in list(self._fall_speeds(still)):
            world.restore(still)
            world.set_fall(speed)
            yield Guess(world.save(), moment, False, cost=_UNPLACED)

    def _fall_speeds(self, still: Snapshot) -> Iterator[float]:
        """The player may be falling when first seen. These speeds bring it to its next height in 1, 2, 3... ticks."""
        yield 0.0
        heights = [sighting.position[1] for sighting in self._sightings]
        target = next((height for height in heights if height != heights[0]), math.inf)
        if target > heights[0]:
            return
        probes, paths = (0.01, 0.02), []
        for speed in probes:
            self._world.restore(still)
            self._world.set_fall(speed)
            paths.append([(self._world.tick(), self._world.position[1])[1] for _ in range(SLACK[0])])
        for slow, fast in zip(*paths, strict=True):
            if fast < slow:
                yield max(probes[0] + (probes[1] - probes[0]) * (slow - target) / (slow - fast), 0.0)

    def _branches(self, guesses: list[Guess], starts: list[Guess], tick: int) -> Iterator[tuple[Hashable, Guess]]:
        for guess in guesses:
            for count in self._counts(guess, tick):
                yield from self._ticked(guess, count, tick)
        for start in starts if tick <= self._seen_at[0] else ():
            self._world.restore(start.snapshot)
            start = start._replace(moment=start.moment._replace(tick=tick))
            yield from self._explained(start, fed=False)

    def _counts(self, guess: Guess, tick: int) -> Iterator[int]:
        """How many commands may have run by this tick."""
        commands, count = self._commands, guess.commands
        while count < min(len(commands), guess.commands + COMMANDS_A_TICK) and commands[count].earliest <= tick:
            if commands[count].latest > tick:
                yield count
            count += 1
        yield count

    def _ticked(self, guess: Guess, count: int, tick: int) -> Iterator[tuple[Hashable, Guess]]:
        """The tick as commanded, and again with the head as next sighted, in case this is the tick that it shows."""
        commanded = self._tick(guess, count, tick)
        a_degree, kept = DOUBTS[guess.moment.on_ground]
        unevenness = JITTER + abs(self._timeline.pace(tick) - 1)
        unseen = guess.doubt + a_degree * self._world.turning[0] * unevenness * self._world.walking
        offsets = self._offsets(self._sightings[guess.sightings]) if self._awaits(guess.sightings, tick) else (0.0, 0.0)
        yield from self._explained(
            commanded._replace(doubt=unseen * kept, leeway=guess.leeway + _straying(unseen)), fed=False
        )
        if max(map(abs, offsets)) <= DEGREES:
            return
        drift = commanded.drift[0] + offsets[0], commanded.drift[1] + offsets[1]
        allowed = all(
            abs(ahead) <= TURNING_DEGREES + TURNING_TICKS * most
            for ahead, most in zip(drift, commanded.turning, strict=True)
        )
        if not allowed and guess.sightings in self.misturned:
            return
        fed = self._tick(guess, count, tick, offsets)
        cost = fed.cost + _OFFSET * sum(map(abs, offsets))
        fed = fed._replace(
            doubt=guess.doubt * kept, leeway=guess.leeway + _straying(guess.doubt), drift=drift, cost=cost
        )
        for branch in self._explained(fed, fed=True):
            if allowed:
                yield branch
            else:
                self.misturned.add(guess.sightings)

    def _tick(self, guess: Guess, count: int, tick: int, offsets: tuple[float, float] | None = None) -> Guess:
        world, commands, pace = self._world, self._commands[guess.commands : count], self._timeline.pace(tick)
        world.restore(guess.snapshot)
        if offsets:
            world.turn(*offsets)
        reward = guess.moment.reward + world.tick(commands, pace)
        if self._burning:
            self._burn(guess.moment.life, tick)
        moment = self._moment(guess.moment, tick, reward)
        strayed = sum(_outside(*pair) for pair in zip((moment.life, reward), self._bands[tick], strict=True))
        lateness = sum(abs(tick - command.usual) for command in commands)
        (yaw, pitch), scale = world.turning, max(pace, 1.0)
        return guess._replace(
            moment=moment,
            commands=count,
            cost=guess.cost + min(strayed, 1.0) + _LATENESS * lateness,
            ended=world.ended,
            turning=(max(guess.turning[0], yaw * scale), max(guess.turning[1], pitch * scale)),
        )

    def _burn(self, life: float, tick: int) -> None:
        index = max(bisect.bisect_right(self._seen_at, tick) - 1, 0)
        now, before = self._sightings[index], self._sightings[max(index - 1, 0)]
        most = ends_of(TIMINGS["ideal"].fire_damage)[1] * max(now.server_tick - before.server_tick, 1)
        self._world.set_life(max(now.life, min(life - most, self._world.life)))

    def _explained(self, guess: Guess, fed: bool) -> Iterator[tuple[Hashable, Guess]]:
        """Branch on whether the next sightings show the world as it now is."""
        index, moment = guess.sightings, guess.moment
        tolerance = SIDEWAYS + min(guess.leeway, MOST_DOUBT)
        worst, correction = 0.0, None
        while not guess.ended and self._awaits(index, moment.tick):
            sighting = self._sightings[index]
            if max(map(abs, self._offsets(sighting))) > DEGREES:
                break
            if index and sighting.position == self._sightings[index - 1].position:
                if math.dist(moment.position, sighting.position) > UNREPORTED + tolerance + self._height:
                    break
            else:
                shown = min(_reportable(moment), key=partial(math.dist, sighting.position))
                x, y, z = (there - here for here, there in zip(shown, sighting.position, strict=True))
                if math.hypot(x, z) > tolerance or abs(y) > self._height:
                    break
                worst, correction = max(worst, math.hypot(x, y, z)), (x, z)
            index += 1
        # An exact match can only help, so there is no need to try passing it up.
        if not fed and (index == guess.sightings or worst > HEIGHT):
            yield self._kept(guess)
        if index > guess.sightings:
            if correction:
                self._world.nudge(*correction)
            yield self._kept(
                guess._replace(
                    sightings=index,
                    error=max(guess.error, worst),
                    cost=guess.cost + _MISS * worst,
                    leeway=0.0 if correction else guess.leeway,
                    drift=_faded(guess.drift),
                    turning=_faded(guess.turning),
                )
            )

    def _awaits(self, index: int, tick: int) -> bool:
        return index < len(self._sightings) and self._oldest[index] <= tick <= self._seen_at[index]

    def _offsets(self, sighting: Sighting) -> tuple[float, float]:
        yaw, pitch = self._world.head
        return math.remainder(sighting.yaw - yaw, 360), sighting.pitch - pitch

    def _kept(self, guess: Guess) -> tuple[Hashable, Guess]:
        likeness = guess.commands, guess.sightings, guess.moment.reward, self._world.likeness()
        return likeness, guess._replace(snapshot=self._world.save())

    def _moment(self, before: Moment | None, tick: int, reward: float) -> Moment:
        world = self._world
        return Moment(before, tick, world.position, world.head, world.on_ground, world.life, reward)

    def _can_go_on(self, guess: Guess) -> bool:
        behind = guess.sightings < len(self._sightings) and self._seen_at[guess.sightings] <= guess.moment.tick
        return not (guess.ended or behind)

    def _best(self, guesses: Iterable[Guess]) -> list[Guess]:
        groups = defaultdict(list)
        for guess in guesses:
            groups[guess.sightings].append(guess)
        return [
            guess
            for explained, group in groups.items()
            for guess in heapq.nsmallest(WIDE if explained in self._widened else WIDTH, group, lambda g: g.cost)
        ]

    def _timed_out(self, guess: Guess) -> Iterator[Guess]:
        if self._world.has_time_limit and not guess.ended:
            self._world.restore(guess.snapshot)
            reward = guess.moment.reward + self._world.tick(time_up=True)
            yield guess._replace(moment=self._moment(guess.moment, guess.moment.tick + 1, reward), ended=True)

    def _play_on(self, guess: Guess) -> Guess:
        """With commands at their usual ticks, and no more help from the recording."""
        for tick in range(guess.moment.tick + 1, self._timeline.length + 2):
            if guess.ended:
                break
            counts = list(self._counts(guess, tick))
            count = next((count for count in counts[:-1] if self._commands[count].usual > tick), counts[-1])
            guess = self._tick(guess, count, tick)._replace(snapshot=self._world.save())
        return guess


def _reportable(moment: Moment) -> Iterator[Position]:
    """The positions that the server may believe: the present one, and recent ones too near it to be worth a report."""
    for earlier in itertools.islice(moment.history(), SLACK[0]):
        if math.dist(earlier.position, moment.position) <= UNREPORTED:
            yield earlier.position


def _straying(doubt: float) -> float:
    """The game drops a speed under a threshold, so even a small doubt may be worth all of that."""
    return doubt + _DROPPED_SPEED * (doubt > HEIGHT)


def _faded(angles: tuple[float, float]) -> tuple[float, float]:
    return angles[0] * FADING, angles[1] * FADING


def _outside(value: float, band: tuple[float, float]) -> float:
    return max(band[0] - value, value - band[1], 0.0)
