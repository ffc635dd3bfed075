"""Gymnasium's two interfaces to a batch."""

import functools
from pathlib import Path
from typing import TYPE_CHECKING, Any

import gymnasium
import numpy as np
from gymnasium.spaces import flatten_space
from gymnasium.utils import seeding
from gymnasium.vector import AutoresetMode
from gymnasium.vector.utils import batch_space

from simcraft.arrays import arrays_for, keep_freed_memory, shaped
from simcraft.batch import Batch
from simcraft.rows import unpacked
from simcraft.tasks import is_task_file, make_task
from simcraft.tasks.task import Task
from simcraft_sim.errors import InputError

if TYPE_CHECKING:
    from simcraft.game_batch import GameBatch

METADATA: dict[str, Any] = {"render_modes": ["rgb_array", "ansi"], "render_fps": 4}


def _checked_mode(render_mode: str | None) -> str | None:
    if render_mode is not None and render_mode not in METADATA["render_modes"]:
        raise InputError(f"there is no render_mode {render_mode!r}; use rgb_array or ansi")
    return render_mode


def check_reset_options(options: dict[str, Any] | None, *known: str) -> None:
    for name in options or ():
        if name not in known:
            hint = f"it takes {', '.join(known)}; " if known else ""
            raise InputError(f"reset has no option {name!r}; {hint}a task's options are keywords of make and make_vec")


def _in_games(task: Task[Any], malmo: Any, count: int, autoreset: AutoresetMode) -> "GameBatch":
    from simcraft.game_batch import GameBatch
    from simcraft.games import as_malmo, connect

    if not isinstance(count, int | np.integer) or count < 1:
        raise InputError(f"num_envs must be the number of clients, not {count!r}")
    malmo = as_malmo(malmo)
    return GameBatch(task, connect(malmo, task.options.timing, count), malmo.ms_per_tick, autoreset=autoreset)


def _findable(task: "str | type[Task[Any]]") -> "str | type[Task[Any]]":
    """As a worker in another folder must name it."""
    return str(Path(str(task)).resolve()) if is_task_file(task) else task


class _Copyable:
    """Pickles and copies as the arguments that made it, a snapshot of its worlds, and its public attributes."""

    batch: Batch
    _arguments: dict[str, Any]

    def __getstate__(self) -> Any:
        arguments = self._arguments | vars(self.batch.task.options)
        # Wrappers draw from np_random, and a space holds its own generator.
        kept = {name: value for name, value in vars(self).items() if name.startswith("_np_random") or name[0] != "_"}
        del kept["task"], kept["batch"]
        return arguments, kept, self.batch.snapshot()

    def __setstate__(self, state: Any) -> None:
        arguments, kept, snapshot = state
        type(self).__init__(self, **arguments)
        vars(self).update(kept)
        self.batch.restore(snapshot)


class Env(_Copyable, gymnasium.Env[Any, Any]):
    """One world, on the CPU or in the game at `malmo`. Other keywords are the task's `preset` and options."""

    metadata = METADATA

    def __init__(
        self, task: "str | type[Task[Any]]", render_mode: str | None = None, malmo: Any = None, **options: Any
    ) -> None:
        self._arguments = {"task": _findable(task), "render_mode": render_mode, "malmo": malmo, **options}
        if batch_keywords := options.keys() & {"device", "threads", "copy", "flat", "autoreset_mode", "num_envs"}:
            raise InputError(f"{min(batch_keywords)} is a keyword of make_vec; make gives one world, on the CPU")
        self.render_mode = _checked_mode(render_mode)
        self.task = make_task(task, **options)
        self.task = self.task.watched() if render_mode else self.task
        self.observation_space, self.action_space = self.task.observation_space, self.task.action_space
        self._games = None if malmo is None else _in_games(self.task, malmo, 1, AutoresetMode.DISABLED)
        self.batch = self._games or Batch(self.task, 1)
        row, space, self._shape = self.batch.observations[0], self.task.observation_space, self.task.action_space.shape
        self._observe = (lambda: unpacked(space, row.copy())) if self.task.channels else row.copy

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        check_reset_options(options)
        if seed is None and self.batch.started:
            self.batch.restarts[0] = True
            self.batch.restart()
        else:
            self.batch.reset([seed])
        super().reset(seed=None if seed is None else int(seed))
        return self._observe(), {"stand_in": self._games.stand_in} if self._games else {}

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        batch, shape = self.batch, self._shape
        try:
            batch.actions[0] = shaped(action, shape) if shape else action
        except (TypeError, ValueError, OverflowError):
            form = f"an array of numbers, of shape {shape}" if shape else "one whole number"
            raise InputError(f"an action must be {form}, not {action!r:.60}") from None
        batch.step()
        terminated, truncated = batch.terminated.item(), batch.truncated.item()
        info = {"success": batch.success.item()} if terminated or truncated else {}
        if games := self._games:
            info |= {"ticks": games.ticks[0], "dropped": games.dropped[0], "stand_in": games.stand_in}
        return (
            self._observe(),
            batch.rewards.item(),
            terminated,
            truncated,
            info,
        )

    def render(self) -> Any:
        return self.batch.render(self.render_mode)[0] if self.render_mode else None

    def close(self) -> None:
        self.batch.backend.close()


class VectorEnv(_Copyable, gymnasium.vector.VectorEnv[Any, Any, Any]):
    """Many worlds in one compiled batch, or one in each game at `malmo`.

    Other keywords are the task's `preset` and options. With `copy=False`, the next call overwrites what one returns.
    With `flat`, an observation with pixels is one row of bytes.
    """

    metadata = METADATA | {"autoreset_mode": AutoresetMode.NEXT_STEP}

    def __init__(
        self,
        task: "str | type[Task[Any]]",
        num_envs: int = 1,
        *,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        device: object = "cpu",
        threads: int | None = None,
        copy: bool = True,
        flat: bool = False,
        render_mode: str | None = None,
        malmo: Any = None,
        **options: Any,
    ) -> None:
        self.closed = True  # until it is whole, because Gymnasium 1.2 closes whatever is deleted
        try:
            mode = AutoresetMode(autoreset_mode)
        except ValueError:
            modes = ", ".join(mode.value for mode in AutoresetMode)
            raise InputError(f"there is no autoreset_mode {autoreset_mode!r}; choose from {modes}") from None
        self._arguments = {
            "task": _findable(task),
            "num_envs": num_envs,
            "autoreset_mode": mode,
            "device": device,
            **options,
        }
        self._arguments |= {"threads": threads, "copy": copy, "flat": flat, "render_mode": render_mode, "malmo": malmo}
        self.metadata = METADATA | {"autoreset_mode": mode}
        self.render_mode = _checked_mode(render_mode)
        self.task = make_task(task, **options)
        self.task = self.task.watched() if render_mode else self.task
        if malmo is not None and str(device) != "cpu":
            raise InputError("a game's observations arrive on the CPU; leave out the device")
        self._arrays = arrays = arrays_for(device, threads)
        self._games = None if malmo is None else _in_games(self.task, malmo, num_envs, mode)
        self.batch = batch = self._games or Batch(self.task, num_envs, autoreset=mode, device=arrays.device)
        self.num_envs = batch.count
        keep_freed_memory()
        space: Any = self.task.observation_space
        self.single_observation_space = space = flatten_space(space) if flat else space
        self._unpacked = functools.partial(unpacked, space)
        self.single_action_space = self.task.action_space
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)

        self._copy, self._actions, self._restarts = copy, arrays.view(batch.actions), arrays.view(batch.restarts)
        self._wide = [arrays.view(batch.observations)]
        if mode is AutoresetMode.SAME_STEP:
            self._wide.append(arrays.view(batch.final_observations))
        self._narrow = [
            arrays.view(array) for array in (batch.rewards, batch.terminated, batch.truncated, batch.success)
        ]
        self.closed = False

    def reset(self, *, seed: Any = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        check_reset_options(options, "reset_mask")
        mask = (options or {}).get("reset_mask")
        if mask is not None:
            mask = self._arrays.convert(mask)
            if mask.shape != (self.num_envs,) or mask.dtype != self._restarts.dtype:
                raise InputError(f"reset_mask must be {self.num_envs} booleans, not {mask.dtype} of shape {mask.shape}")
        if mask is not None and seed is None and self.batch.started:
            self._restarts[:] = mask
            self.batch.restart()
        else:
            self.batch.reset(seed, None if mask is None else self._arrays.to_host(mask))
        if isinstance(seed, int):
            self._np_random, self._np_random_seed = seeding.np_random(seed)
        return self._unpacked(self._arrays.copy(self._wide[0]) if self._copy else self._wide[0]), self._game_info()

    def step(self, actions: Any) -> tuple[Any, Any, Any, Any, dict[str, Any]]:
        actions = self._arrays.convert(actions)
        if actions.shape != self._actions.shape:
            raise InputError(
                f"give one action for each of the {self.num_envs} worlds, in shape {tuple(self._actions.shape)}, "
                f"not shape {tuple(actions.shape)}"
            )
        self._actions[:] = actions
        wide, narrow = self._wide, self._narrow
        if self._copy:
            wide = [self._arrays.empty_like(array) for array in wide]

            def copy_out(start: int, stop: int) -> None:
                for target, source in zip(wide, self._wide, strict=True):
                    target[start:stop] = source[start:stop]

            self.batch.step(copy_out)
            narrow = [self._arrays.copy(array) for array in narrow]
        else:
            self.batch.step()

        rewards, terminated, truncated, success = narrow
        over = terminated | truncated
        info = {"success": success, "_success": over}
        if len(wide) > 1:
            info = {"final_obs": self._unpacked(wide[1]), "_final_obs": over, "final_info": info, "_final_info": over}
        if games := self._games:
            info |= self._game_info(ticks=games.ticks, dropped=games.dropped)
        return self._unpacked(wide[0]), rewards, terminated, truncated, info

    def _game_info(self, **values: Any) -> dict[str, Any]:
        if not self._games:
            return {}
        values["stand_in"] = [client.stand_in for client in self._games.games.clients]
        masks = {f"_{name}": np.array([True] * self.num_envs) for name in values}
        return {name: np.array(value) for name, value in values.items()} | masks

    def render(self) -> Any:
        self.synchronize()
        return self.batch.render(self.render_mode) if self.render_mode else None

    @property
    def places(self) -> Any:
        """A live view of the x, y and z that each world last reported."""
        senses = self._arrays.view(self.batch.backend.senses.memory)
        return senses.view(self._arrays.convert(np.zeros(0)).dtype)[:, :3]  # the first fields, all of 64 bits

    def synchronize(self) -> None:
        """Wait for the GPU, and raise if a step since the last wait had a bad action. So do render and close."""
        self.batch.check()

    def close_extras(self, **kwargs: Any) -> None:
        self.batch.backend.close()
        self.synchronize()
