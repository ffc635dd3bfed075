"""Wood harvest's reward, and what the policy is told beside its pixels: its pitch and what it carries."""

from simcraft.tasks.task import FAILED, LASTED, PLAYING, SUCCEEDED, TIMED_OUT
from simcraft.tasks.wood_harvest.arena import ITEM_WORTH, ITEMS, Memory, Settings
from simcraft_sim.backend import DIED, RUNNING, Senses
from simcraft_sim.compiled.kernels import inline_rule, rule
from simcraft_sim.compiled.records import Array, items
from simcraft_sim.item_kinds import ITEM_KIND


@rule
def score(settings: Settings, memory: Memory, senses: Senses) -> tuple[float, int]:
    _count(memory, senses)
    if senses.ending & DIED:
        return senses.reward, FAILED
    if memory.worth >= max(memory.everything, settings.everything, 1):
        return senses.reward, SUCCEEDED
    return (
        senses.reward,
        PLAYING if senses.ending == RUNNING else LASTED if memory.worth >= settings.goal else TIMED_OUT,
    )


@rule
def observe(settings: Settings, memory: Memory, senses: Senses, state: Array[int]) -> None:
    if senses.ticks == 0:
        _count(memory, senses)
    state[0], state[1] = int((senses.pitch + 90) * (255 / 180) + 0.5), min(memory.logs, 255)
    if settings.quarry:
        state[2], state[3], state[4] = min(memory.stone, 255), min(memory.iron, 255), min(memory.diamonds, 255)


@inline_rule
def _count(memory: Memory, senses: Senses) -> None:
    """The hotbar has room for all that the arena can yield."""
    hotbar = items(senses.inventory)
    memory.logs = memory.stone = memory.iron = memory.diamonds = memory.worth = 0
    for slot in range(len(hotbar)):
        kind, count = hotbar[slot].item & ITEM_KIND, hotbar[slot].count
        memory.logs += count * (kind == ITEMS[0])
        memory.stone += count * (kind == ITEMS[1])
        memory.iron += count * (kind == ITEMS[2])
        memory.diamonds += count * (kind == ITEMS[3])
        memory.worth += count * ITEM_WORTH[kind]
