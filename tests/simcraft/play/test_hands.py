import pytest

from simcraft.play.actions import Actions
from simcraft.play.hands import DEGREES_A_PIXEL, Hands
from simcraft.play.keys import LEFT_BUTTON, Hint
from simcraft.tasks import CATALOGUE, make_task, task_class

SOUTH, WEST = 0, 90
MISSION = """<Mission xmlns="http://ProjectMalmo.microsoft.com"><About><Summary/></About>
<ServerSection><ServerHandlers><FlatWorldGenerator/></ServerHandlers></ServerSection>
<AgentSection><Name>A</Name><AgentStart/><AgentHandlers>{}</AgentHandlers></AgentSection></Mission>"""
DISCRETE, CONTINUOUS = "<DiscreteMovementCommands/>", "<ContinuousMovementCommands/>"


class Player:
    """Says what the hands send, leaving out the zeros of an action that sets several controls."""

    def __init__(self, name, from_above=False, **options):
        self.task = (
            make_task("mission", xml=MISSION.format(name), **options) if "<" in name else make_task(name, **options)
        )
        self.hands = Hands(Actions(self.task), from_above)

    def hold(self, *keys):
        assert all(map(self.hands.press, keys))
        return self

    def release(self, *keys):
        for key in keys:
            self.hands.release(key)
        return self

    def tap(self, *keys):
        for key in keys:
            self.hold(key).release(key)
        return self

    def aim(self, right, down=0):
        self.hands.move_mouse(right / DEGREES_A_PIXEL, down / DEGREES_A_PIXEL)
        return self

    def steps(self, count, yaw=SOUTH):
        return [self._words(self.hands.action(yaw)) for _ in range(count)]

    def _words(self, action):
        if action is None or self.task.continuous:
            return action
        lines = self.task.actions[action].splitlines()
        return ", ".join(line for line in lines if len(lines) == 1 or not line.endswith(" 0"))


@pytest.mark.parametrize("keys", ["wasd", ["up", "left", "down", "right"]])
def test_over_a_map_keys_point_the_way_and_quick_taps_all_count(keys):
    moves = Player("fire-maze", from_above=True).tap(*keys, keys[3]).steps(6)
    assert moves == ["movenorth 1", "movewest 1", "movesouth 1", "moveeast 1", "moveeast 1", None]


def test_in_first_person_compass_moves_go_by_the_camera():
    player = Player("fire-maze")
    assert player.tap(*"wd").steps(2, SOUTH) == ["movesouth 1", "movewest 1"]
    assert player.aim(-80).steps(1) == [None]
    assert player.tap(*"wd").steps(2, SOUTH) == ["moveeast 1", "movesouth 1"]
    assert player.tap("left", "w").steps(2, SOUTH) == ["movenorth 1", None]


def test_the_later_of_two_held_keys_repeats():
    player = Player("fire-maze", from_above=True).hold("d", "w")
    assert player.steps(3) == ["moveeast 1", "movenorth 1", "movenorth 1"]
    assert player.release("w").steps(1) == ["moveeast 1"]


def test_a_discrete_jump_waits_for_its_direction():
    player = Player("lava-corridor", preset="gauntlet").hold("space")
    assert player.steps(1) == [None]
    assert player.tap("w").steps(2) == ["jumpmove 1", None]
    assert Hint(("Space",), "jump, with a move") in player.hands.hints()
    assert not player.hands.press("s")


def test_the_mouse_is_carried_over_into_ever_finer_turns():
    """A step at the full rate is 18 degrees, and 26.1 is 18 + 6.3 + 1.8."""
    player = Player("ghast-tennis")
    assert player.aim(26.1).steps(4) == ["turn 1", "turn 0.35", "turn 0.1", ""]
    assert player.aim(0, -0.6).steps(1) == [""]
    assert player.aim(0, -0.6).steps(2) == ["pitch -0.1", ""]


def test_a_coarse_turn_settles_and_combines_with_keys():
    """A step is 12 degrees, so of 29 there are 5 left, and 2 more make another step the nearer."""
    player = Player("wood-harvest").hold("w", LEFT_BUTTON)
    assert player.aim(-29).steps(3) == ["move 1, turn -1, attack 1"] * 2 + ["move 1, attack 1"]
    assert player.release("w", LEFT_BUTTON).aim(-2).steps(3) == ["turn -1", "", ""]


def test_a_fling_of_the_mouse_is_not_kept_for_ever_nor_past_straight_down():
    player = Player("wood-harvest").aim(1000, 1000)
    player.hands.keep_level(66)
    assert player.steps(9) == ["turn 1, pitch 1"] * 2 + ["turn 1"] * 6 + [""]


def test_what_lag_takes_from_a_turn_is_made_up_once_it_has_ended():
    """With a delay of 1 or 2 ticks, that is two steps of 2 ticks later."""
    player, sent = Player("ghast-tennis").aim(18), []
    for yaw in (350, 359, 366.2, 366.2, 367.1):
        player.hands.follow(yaw, 0)
        sent += player.steps(1)
    assert sent == ["turn 1", "", "", "turn 0.1", ""]


def test_a_click_between_steps_comes_before_aiming():
    assert Player("ghast-tennis").aim(18).tap(LEFT_BUTTON).steps(3) == ["attack 1", "turn 1", ""]


def test_the_chosen_tool_is_kept_for_the_next_swing():
    player = Player("wood-harvest", preset="quarry")
    assert player.tap(LEFT_BUTTON).steps(1) == ["hotbar.1 1, attack 1"]
    assert player.tap("2").steps(1) == [""]
    assert player.hold(LEFT_BUTTON).steps(2) == ["hotbar.2 1, attack 1"] * 2


def test_a_turn_that_only_a_full_stop_can_end():
    """A step is 9 degrees."""
    player = Player("find-the-goal").hold("w")
    assert player.steps(1) == ["move 1"]
    assert player.aim(20).steps(4) == ["turn 1", "turn 1", "", "move 1"]


def test_commands_that_last_are_set_and_undone_one_at_a_time():
    player = Player(CONTINUOUS).hold("w").tap("space")
    assert player.steps(4) == ["move 1", "jump 1", "jump 0", "move 1"]
    assert player.release("w").tap("j").steps(3) == ["move 0", "attack 1", "attack 0"]


def test_time_stands_still_where_no_action_rests():
    """A step is 36 degrees, or 14.4 on the move."""
    player = Player("catch-the-mob")
    assert player.aim(15).steps(1) == [None]
    assert player.hold("w").steps(2) == ["move 1, turn 0.4", "move 1"]
    assert player.release("w").steps(1) == [None]


def test_a_discrete_turn_takes_half_its_angle_of_the_mouse():
    player = Player(DISCRETE)
    assert player.aim(44, 22).steps(1) == [None]
    assert player.aim(2).steps(2) == ["turn 1", None]
    assert player.aim(-2, 1).steps(2) == ["look 1", None]


def test_a_mission_with_both_kinds_of_step_uses_those_that_suit_the_view():
    assert Player(DISCRETE).tap("w", "a").steps(2, WEST) == ["move 1", "strafe -1"]
    assert Player(DISCRETE, from_above=True).tap("w", "left", "q").steps(3, WEST) == [
        "movenorth 1",
        "movewest 1",
        "turn -1",
    ]


def test_continuous_actions_turn_exactly():
    """They are the turn, pitch, move, strafe and attack, and a step at the full rate is 18 degrees."""
    player = Player("ghast-tennis", actions="continuous").hold("s").aim(27, -4.5).tap(LEFT_BUTTON)
    expected = [[1, -0.25, -1, 0, 1], [0.5, 0, -1, 0, -1], [0, 0, -1, 0, -1]]
    assert [action.tolist() for action in player.steps(3)] == [pytest.approx(row) for row in expected]


def test_other_commands_get_spare_keys_a_page_at_a_time():
    talk = [f"chat {word}" for word in ("one", "two", "three", "four", "five")]
    player = Player(CONTINUOUS + "<ChatCommands/>", actions=[*talk, "move 1", "move 0.5", "move 0"])
    assert player.steps(1) == ["move 0"]
    assert player.tap("b", "z").steps(3) == ["chat five", "chat one", "move 0"]
    assert player.tap("n").hold("z").steps(2) == ["move 0.5"] * 2
    assert player.hands.hints()[-2:] == [Hint(("Z",), "move 0.5"), Hint(("N",), "more actions")]
    assert player.release("z").steps(1) == ["move 0"]


KEYS = {"move 1": "w", "move -1": "s", "strafe 1": "d", "strafe -1": "a", "attack 1": "j", "jump 1": "space"}
KEYS |= {"movenorth 1": "w", "movesouth 1": "s", "moveeast 1": "d", "movewest 1": "a"}
KEYS |= {"hotbar.1 1": "1", "hotbar.2 1": "2"}


@pytest.mark.parametrize(("name", "preset"), [(name, each) for name in CATALOGUE for each in task_class(name).presets])
def test_every_action_is_reached_by_the_usual_keys(name, preset):
    task = make_task(name, preset)
    actions, turn_speed = Actions(task), 60 if name == "wood-harvest" else 180
    assert not actions.spare
    for row, text in enumerate(task.actions):
        hands = Hands(actions, from_above=True)
        for line in text.replace("jumpmove", "jump 1\nmove").splitlines():
            verb, value = line.split()
            pixels = float(value) * turn_speed * task.step_ticks[0] / 20 / DEGREES_A_PIXEL
            hands.move_mouse(pixels * (verb == "turn"), pixels * (verb == "pitch"))
            assert line not in KEYS or hands.press(KEYS[line])
        assert hands.action(SOUTH) == row
