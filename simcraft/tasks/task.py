"""What a task is made of. A task holds no physics: it sees the game only through senses."""

import copy
import dataclasses
import functools
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from types import MappingProxyType
from typing import Annotated, Any, ClassVar, Generic, Literal, Protocol, Self, TypeVar, runtime_checkable

import numpy as np
from gymnasium.spaces import Box, Dict, Discrete
from numpy.typing import NDArray
from pydantic import BeforeValidator, Field

from simcraft.checked import Share, option
from simcraft.profiles import as_profile
from simcraft.tasks.camera import CHANNELS, PIXEL_SETTINGS, Frames, Resolution, producers_for
from simcraft_sim.backend import Verb, command_table
from simcraft_sim.capacity import Capacity
from simcraft_sim.compiled.kernels import rule
from simcraft_sim.compiled.records import I32, Record, Table
from simcraft_sim.errors import InputError, MissionError
from simcraft_sim.mission.elements import AgentHandler, Mission
from simcraft_sim.mission.flat import flat_world
from simcraft_sim.mission.level import Level
from simcraft_sim.profile import Profile

# How `score` judges a step. The last is a time-out that counts as a success.
PLAYING, SUCCEEDED, FAILED, TIMED_OUT, LASTED = range(5)


@dataclass(frozen=True)
class Options:
    timing: Literal["malmo", "ideal"] = option("malmo", "malmo has the game's lag; ideal has none")
    levels: Annotated[int, Field(ge=0, lt=2**63)] = option(0, "train on only the first N levels; 0 is no limit")
    profile: Annotated[Profile | None, BeforeValidator(as_profile)] = option(
        None, "a file from `simcraft calibrate`, whose lag and constants replace the usual ones"
    )
    observation: Literal["state", "pixels"] = option("state", "pixels is what the camera sees")
    camera: Frames = option("depth+map", "what pixels hold; only depth and the colour map can match the game")
    resolution: Resolution = option((32, 16), "the width and height of pixels, such as 64x64")
    viewpoint: Annotated[int, Field(ge=0, le=2)] = option(0, "0 is from the eyes, 1 from behind, and 2 facing")
    recolour: Share = option(0.0, "how far the colours of rgb may stray in each episode, from 0 to 1")


OptionsT = TypeVar("OptionsT", bound=Options)


class Nothing(Record):
    """The settings or memory of a task that needs none."""

    unused: I32


@rule
def no_level(settings: Any, memory: Any, level: Level, seed: np.uint64) -> None:
    """The mission's own drawing is all that there is."""


class Task(Generic[OptionsT]):
    name: ClassVar[str]
    options_class: type[Any] = Options
    presets: ClassVar[Mapping[str, Mapping[str, Any]]] = {}
    map_key: ClassVar[str] = "blocks have their colours in the camera, and lower ones are darker"
    """What the colours of `map` mean."""

    # Compiled rules, as static methods. Each takes the task's settings and one world's memory first.
    generate: Callable[..., None] = staticmethod(no_level)
    """(settings, memory, level, seed): writes the level."""
    extend: Callable[..., bool] | None = None
    """(settings, memory, senses, level): writes the next part of a long level if it is needed, and says whether.

    `generate` then writes only as much as its table has room for, so that a reset costs the same at any length.
    """
    observe: Callable[..., None]
    """(settings, memory, senses, observation): runs once for each senses; `senses.ticks` is 0 after a reset."""
    score: Callable[..., tuple[float, int]]
    """(settings, memory, senses): the step's reward and verdict."""
    planners: ClassVar[Mapping[str, Callable[..., int]]] = {}
    """Scripted agents, such as `expert`. (settings, plan, world, terrain): a row of `actions`.

    They may read the world.
    """

    actions: Sequence[str]
    """The commands that each action sends, in Malmo's words, one to a line."""
    continuous: bool = False
    """Whether an action is the arguments of those lines, from -1 to 1. Every row must then send the same verbs."""
    figures: tuple[str, ...] = ()
    """Scalar fields of the memory, which are read when an episode has ended and reported as `mean_<name>`."""
    mission: Mission
    """What all levels share."""
    pool: Table | None = None
    """Ready-made levels, in place of `generate`. The last `held_out` are for evaluation alone."""
    held_out: int = 0
    variants: tuple[Mission, ...] = ()
    """Missions like `mission`, whose handlers a level may choose."""
    level_lengths: Mapping[str, int] = MappingProxyType({"draws": 256, "orders": 16})
    """The most that `generate` writes."""
    memory_record: ClassVar[type[Record]] = Nothing
    plan_record: ClassVar[type[Record]] = Nothing
    step_ticks: tuple[int, int] = (1, 1)
    head_start: int = 0
    """Ticks that the world runs, after a level's set-up commands, before the first observation."""
    frame_ms: int = 250
    reach: int = 12
    """How far the usual picture shows, from the player."""
    capacity: Capacity = Capacity()
    when_full: ClassVar[str] = ""
    """What its user should do about a world that fills a buffer."""
    state_space: Box
    """What `observe` writes: one row, of uint8 or float32."""
    state_labels: Sequence[Hashable] = ()
    """A name for each of those numbers, if options change them. `train --from` matches inputs by it."""
    state_grid: tuple[int, ...] = ()
    """The height, width and planes of that row, if it is a picture that a network could convolve."""
    state_with_pixels: ClassVar[bool] = False
    """Whether that row, which must then be of uint8, comes with the pixels."""
    sights: tuple[tuple[int, ...], ...] = ()
    """The groups of kinds in the colour map that a network must tell apart."""
    channels: tuple[str, ...] = ()
    """What each of a pixel's bytes holds, if the observation has pixels."""
    settings: Table = Table(Nothing, 1)
    training_seconds: float = 10
    learner_settings: Mapping[str, Any] = MappingProxyType({})
    """The default budget, and changes to PPO's defaults, that suit these options."""

    def __init_subclass__(cls) -> None:
        cls.name = vars(cls).get("name", cls.__name__)

    @classmethod
    def completed(cls, options: dict[str, Any]) -> dict[str, Any]:
        """The options that a user gave, with any whose defaults depend on them, before they are checked."""
        return options

    def __init__(self, options: OptionsT) -> None:
        self.options = options
        profile = options.profile or Profile()
        self.profile = profile.without_lag() if options.timing == "ideal" else profile

    def add_camera(self) -> None:
        """Called when all else is set. With pixels, it puts the camera in the mission and suits the learner to it."""
        options = self.options
        if options.observation == "state" and (options.camera, options.resolution) != (
            Options.camera,
            Options.resolution,
        ):
            raise InputError("camera and resolution are for pixels; add observation=pixels, or leave them out")
        if options.recolour and not (options.observation == "pixels" and "red" in CHANNELS[options.camera]):
            raise InputError("recolour changes only the colours of pixels with camera=rgb or rgbd; leave it out")
        if options.observation == "pixels":
            producers = producers_for(options.camera, options.resolution, options.viewpoint)
            self._change_handlers(lambda handlers: handlers + producers)
            self.channels = CHANNELS[options.camera]
            self.learner_settings = {**self.learner_settings, **PIXEL_SETTINGS}
            self.training_seconds = max(4 * self.training_seconds, 60)

    @functools.cached_property
    def observation_space(self) -> Box | Dict:
        if not self.channels:
            return self.state_space
        pixels = Box(0, 255, (*self.options.resolution[::-1], len(self.channels)), np.uint8)
        return Dict(pixels=pixels, state=self.state_space) if self.state_with_pixels else pixels

    @functools.cached_property
    def action_space(self) -> "Box | Discrete[np.int64]":
        if not self.continuous:
            return Discrete(len(self.actions))
        verbs = command_table(self.actions)["lines"]["verb"]
        if (verbs != verbs[0]).any() or (verbs == Verb.NONE).any():
            raise InputError(
                f"{self.name} is continuous, so all its actions must send the same verbs in the same order"
            )
        return Box(-1, 1, verbs.shape[1:], np.float32)

    @property
    def has_unseen_levels(self) -> bool:
        return self.pool is None or self.held_out > 0

    def easier(self) -> list[dict[str, Any]]:
        """A curriculum: changes to the options that keep the observation and the actions, the easiest first."""
        return []

    def random_actions(self, random: np.random.Generator, *shape: int) -> NDArray[Any]:
        """An array of this shape of actions, drawn uniformly."""
        if self.continuous:
            return random.uniform(-1, 1, shape + (self.action_space.shape or ())).astype(np.float32)
        return random.integers(len(self.actions), size=shape)

    def memories(self, count: int) -> Table:
        return Table(self.memory_record, count)

    def blank_levels(self, count: int, *, whole: bool = True) -> Table:
        """With room for whole levels, or if the task can `extend` them, for a part."""
        return Table(Level, count, **self.pool.lengths if self.pool else self.level_lengths)

    def blank_plans(self, count: int) -> Table:
        return Table(self.plan_record, count)

    def fitted_to(self, mission: Mission) -> Self:
        """This task, sized for the level that a mission draws."""
        check_ground(mission, self.mission.world.generator_string, "the level")
        return self

    def check_start(self, senses: Any) -> None:
        """Raise `MissionError` if these first senses of a level from a file are not what the task can play."""

    def watching_handlers(self) -> tuple[AgentHandler, ...]:
        """Grids and ranges that only `picture` and `text` need."""
        return ()

    def watched(self) -> Self:
        """This task, with those after its own."""

        def with_extras(own: tuple[AgentHandler, ...]) -> tuple[AgentHandler, ...]:
            handlers = {type(handler): handler for handler in own}
            for extra in self.watching_handlers():
                (field,) = (each.name for each in dataclasses.fields(extra))
                joined: Any = {field: getattr(handlers.get(type(extra)), field, ()) + getattr(extra, field)}
                handlers[type(extra)] = dataclasses.replace(extra, **joined)
            return tuple(handlers.values())

        task = copy.copy(self)
        task._change_handlers(with_extras)
        return task

    def _change_handlers(self, change: Callable[[tuple[AgentHandler, ...]], tuple[AgentHandler, ...]]) -> None:
        missions = (
            dataclasses.replace(each, handlers=change(each.handlers)) for each in (self.mission, *self.variants)
        )
        self.mission, self.variants = next(missions), tuple(missions)


@runtime_checkable
class Illustrated(Protocol):
    """A task that draws its own pictures, from its senses. Any other is shown from above, in the simulator alone."""

    def picture(self, senses: Any, memory: Any) -> NDArray[np.uint8]: ...

    def map(self, senses: Any) -> tuple[NDArray[np.uint8], tuple[int, int]]:
        """The level from above at a pixel a block, from its first senses, and the x and z of its top left corner."""

    def text(self, senses: Any, memory: Any) -> str: ...


def check_ground(mission: Mission, generator: str, arena: str) -> None:
    theirs, ours = flat_world(mission.world.generator_string), flat_world(generator)
    if (theirs.layers, theirs.humid) != (ours.layers, ours.humid):
        raise MissionError(f'{arena} must stand on generatorString="{generator}"')
