"""What Malmo's handlers act on: their settings, which the batch shares, and what they remember of each agent."""

from simcraft_sim.compiled.records import F32, F64, I32, I64, U8, U16, U64, Bool, Record, Span
from simcraft_sim.item_kinds import Stack
from simcraft_sim.mission.orders import Order

DISCRETE, CONTINUOUS, QUITTING, CHATTING, SELECTING, SERVED = range(6)
ONCE_ONLY, ONCE_PER_BLOCK, ONCE_PER_TIME_SPAN, CONSTANT, ENDS = range(5)
EACH, SPARSE, DENSE, QUITS = range(4)
PLACED = 7
"""A deed that only handlers know. Its amount is the whole stack that was held, as Malmo has it."""
PER_TICK, ACCUMULATED, AT_THE_END = range(1, 4)


class CommandHandler(Record):
    verbs: I64
    """A bit for each verb that it takes."""
    kind: U8


class Touch(Record):
    """One kind of block in one `Block` entry, of a reward or of a quit."""

    description: U64
    reward: F32
    cooldown: I32
    entry: I32
    metas: U16
    kind: U8
    behaviour: U8


class Quota(Record):
    description: U64
    verbs: I64
    quota: I32


class Grid(Record):
    x: I32
    y: I32
    z: I32
    width: I32
    height: I32
    depth: I32
    absolute: Bool


class Marker(Record):
    x: F64
    y: F64
    z: F64
    description: U64
    tolerance: F32
    reward: F32
    behaviour: U8


class Price(Record):
    """What deeds bring, for one kind of item or entity in one entry of a reward or of a quit."""

    description: U64
    rivals: U64
    """The descriptions of the same handler, which keeps only its last."""
    reward: F32
    amount: I32
    kind: U16
    metas: U16
    gains: U8
    doubled: U8
    losses: U8
    """A bit for each sort of deed that counts, that counts a second time, and that counts down."""
    counting: U8
    repeats: Bool
    """Whether the count starts again at the amount."""


class Tally(Record):
    count: I32
    most: I32


class Landmark(Record):
    x: F64
    y: F64
    z: F64


class Subgoal(Record):
    x: F64
    z: F64
    tolerance: F64
    number: I32
    """That of the first that is the same, since observations cannot tell them apart."""


class Recipe(Record):
    item: U16
    count: U8
    smelts: Bool
    first: U16
    stop: U16
    """Its range of the ingredients."""


class Ingredient(Record):
    item: U16
    count: U8
    any_meta: Bool


class Wage(Record):
    """RewardForTimeTaken."""

    initial: F32
    delta: F32
    density: U8


class Catch(Record):
    """One kind of mob in one `Mob` entry, of a reward or of a quit."""

    description: U64
    reward: F32
    kind: U8
    anywhere: Bool
    ends: Bool


class Vicinity(Record):
    x: F64
    y: F64
    z: F64
    period: I32


class Range(Record):
    low: F64
    high: F64


class Ranges(Record):
    """The numbers of a `Profile`, from which each episode draws its own."""

    command_delay: Range
    slow_commands: Range
    repeats: Range
    turn_jitter: Range
    turn_drift: Range
    fire_spread: Range
    fire_damage: Range


class Pace(Record):
    """How many ticks a step lasts."""

    shortest: I32
    longest: I32


class Lag(Record):
    key: U64
    command_delay: I32
    slow_commands: F32
    repeats: F32
    turn_jitter: F32
    turn_drift: F32


class Handlers(Record, read_only=True):
    """A description is a bit, whose position is its index in `end_rewards`."""

    pace: Pace
    late_stats: Bool
    head_start: I32
    """The ticks that the world runs, after a level's set-up, before the first observation."""
    start_time: I32
    """Below 0, a reused world keeps its own."""
    time_passes: Bool
    sets_daylight_cycle: Bool
    time_limit: I32
    time_description: U64
    quit_description: U64
    full_stats: Bool
    mode: U8
    watches_place: Bool
    """Whether it matters where the player has stood between observations."""
    reports_cell: Bool
    holds_head: Bool
    name: I64
    """The agent's `name_key`."""
    notes_placements: Bool
    replaces_inventory: Bool
    auto_fall: Bool
    auto_jump: Bool
    degrees_a_tick: F32
    command_reward: F32
    death_reward: F32
    discrete_verbs: I32
    """A bit for each verb whose step lasts until the move shows."""
    commands: Span[CommandHandler]
    watched: Span[U8]
    """For each kind of block, whether any touch names it."""
    touches: Span[Touch]
    markers: Span[Marker]
    quotas: Span[Quota]
    end_rewards: Span[F32]
    grids: Span[Grid]
    vicinities: Span[Vicinity]
    prices: Span[Price]
    catches: Span[Catch]
    inventory: Span[Stack]
    landmarks: Span[Landmark]
    subgoals: Span[Subgoal]
    recipes: Span[Recipe]
    ingredients: Span[Ingredient]
    burn_ticks: Span[U16]
    """For each kind of item."""
    half_width: F32
    half_height: F32
    """The tangents of the angles within which a crafting table or a furnace is in view."""
    wage: Wage
    ranges: Ranges


class Waiting(Record):
    due: I32
    value: F32
    verb: U8


class Agent(Record):
    started: Bool
    handlers: I32
    """The row of the table of handlers that its level chose."""
    lag: Lag
    reward: F64
    """Paid since the step began."""
    descriptions: U64
    fired: U16
    """The quit handlers that will end the mission at the next check."""
    ending: U16

    touch_reward: F32
    """What each tick pays while the player and the touched blocks stay the same."""
    cooling: Bool
    """Whether a touched block will pay again after its cooldown."""

    steering: Bool
    ramp: U8
    target: F32
    strafe: F32
    turn: F32
    pitch: F32

    seen_place: I64
    seen_changes: I32
    """Where the grids were last read from, and the world's count of changes then."""
    seen_inventory: I32

    accepted: U64
    """A bit for each of the last commands to run, the latest lowest: whether a handler took it."""
    waiting_count: I32
    touched_count: I32
    waiting: Span[Waiting]
    touched: Span[I64]
    filled: Span[I32]
    """The slots of `touched` that are in use, so that a reset clears only those."""
    next_payment: Span[I32]
    """For each `Block` entry and then each marker, the first tick on which it may pay again."""
    commands_used: Span[I32]
    tallies: Span[Tally]
    """One for each price."""
    subgoal: I32
    fuel: I32
    """Ticks left of what was last burnt."""
    held: U16
    held_count: U16
    changes: I32
    """What was in the hand, and the world's count of changes, before the hand was last used."""
    benches_placed: I32
    benches: Span[I64]
    """A ring of the places of the crafting tables and furnaces that the player placed."""
    orders_sent: I32
    orders: Span[Order]
    """A ring that holds those of the waiting commands."""
