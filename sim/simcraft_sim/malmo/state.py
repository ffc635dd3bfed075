"""What Malmo's handlers act on: their settings, which the batch shares, and what they remember of each agent."""

from simcraft_sim.compiled.records import F32, F64, I32, I64, U8, U16, U64, Bool, Record, Span

DISCRETE, CONTINUOUS, QUITTING = range(3)
ONCE_ONLY, ONCE_PER_BLOCK, ONCE_PER_TIME_SPAN, CONSTANT, ENDS = range(5)


class CommandHandler(Record):
    verbs: I32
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
    verbs: I32
    quota: I32


class Grid(Record):
    x: I32
    y: I32
    z: I32
    width: I32
    height: I32
    depth: I32
    absolute: Bool


class Pace(Record):
    """The fields of `timing.Lag`, and the range of a step's length in ticks."""

    command_delay: I32
    slow_commands: F64
    late_stats: Bool
    repeats: F64
    turn_jitter: F64
    turn_drift: F64
    shortest: I32
    longest: I32


class Handlers(Record, read_only=True):
    """A description is a bit, whose position is its index in `end_rewards`."""

    pace: Pace
    start_time: I32
    time_passes: Bool
    time_limit: I32
    time_description: U64
    quit_description: U64
    full_stats: Bool
    auto_fall: Bool
    auto_jump: Bool
    degrees_a_tick: F32
    command_reward: F32
    death_reward: F32
    discrete_verbs: I32
    commands: Span[CommandHandler]
    watched: Span[U8]
    """For each kind of block, whether any touch names it."""
    touches: Span[Touch]
    quotas: Span[Quota]
    end_rewards: Span[F32]
    grids: Span[Grid]


class Waiting(Record):
    due: I32
    value: F32
    verb: U8


class Agent(Record):
    started: Bool
    lag_key: U64
    reward: F64
    """Paid since the step began."""
    descriptions: U64
    fired: U8
    """The quit handlers that will end the mission at the next check."""
    ending: U8

    touch_reward: F32
    """What each tick pays while the touched blocks stay the same."""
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

    waiting_count: I32
    touched_count: I32
    waiting: Span[Waiting]
    touched: Span[I64]
    next_payment: Span[I32]
    """For each `Block` entry, the first tick on which it may pay again."""
    commands_used: Span[I32]
