"""`replay` on recordings of the real game, as they are and with their commands altered."""

import dataclasses
import json
from datetime import timedelta

import pytest

from simcraft.cli import main
from simcraft_bridge.recording import read_recording
from simcraft_bridge.replay import replay
from tests.shared import SHARED, for_each

RECORDINGS = SHARED / "golden/malmo-recordings"
OPPOSITE = {"movenorth 1": "movesouth 1", "movewest 1": "moveeast 1"}
OPPOSITE |= {back: forth for forth, back in OPPOSITE.items()}


def replacing(verb, text):
    return lambda lines: [line._replace(text=text) if line.text.lower().startswith(verb) else line for line in lines]


def delayed(lines):
    return [line._replace(time=line.time + timedelta(seconds=1)) for line in lines]


def one_reversed(lines):
    middle = lines[(len(lines) - 1) // 2]
    return [line._replace(text=OPPOSITE[line.text]) if line is middle else line for line in lines]


def adding(text):
    return lambda lines: [
        *lines[: len(lines) // 2],
        lines[len(lines) // 2]._replace(text=text),
        *lines[len(lines) // 2 :],
    ]


def altered(path, alter):
    recording = read_recording(path)
    return replay(dataclasses.replace(recording, commands=alter(recording.commands)))


@for_each("golden/malmo-recordings/cliff-discrete/*")
def test_a_cliff_walk_is_reproduced_exactly(path):
    verdict = replay(read_recording(path))
    assert verdict.agrees is True
    assert verdict.errors == {"position": 0, "life": 0, "reward": 0}
    assert (verdict.unplayed, verdict.stand_in, verdict.left_out) == (0, False, ["VideoProducer"])


@for_each("golden/malmo-recordings/cliff-discrete/*")
@pytest.mark.parametrize("alter", [one_reversed, delayed, adding("movewest 1")], ids=["reversed", "delayed", "added"])
def test_an_altered_cliff_walk_disagrees(path, alter):
    assert altered(path, alter).agrees is False


@for_each("golden/malmo-recordings/cliff-discrete/*")
def test_a_cliff_walk_without_its_last_move_lacks_the_last_reward(path):
    verdict = altered(path, lambda lines: [*lines[:-1], lines[-1]._replace(text="move 0")])
    assert (verdict.agrees, verdict.parts.field) == (False, "reward")
    assert verdict.errors["reward"] in (99, 101)


@for_each("golden/malmo-recordings/jump/*")
def test_jumping_is_reproduced(path):
    verdict = replay(read_recording(path))
    assert (verdict.agrees, verdict.parts, verdict.not_compared) == (True, None, {})


JUMP_ALTERATIONS = {
    "no jumps": lambda lines: [line for line in lines if not line.text.lower().startswith("jump")],
    "jump 0": replacing("jump", "jump 0"),
    "move 0": replacing("move", "move 0"),
    "move -1": replacing("move", "move -1"),
    "move 0.5": replacing("move", "move 0.5"),
    "a strafe": adding("strafe 1"),
    "a pitch": adding("pitch 1"),
    "the first half dropped": lambda lines: lines[len(lines) // 2 :],
    "delayed": delayed,
}


@for_each("golden/malmo-recordings/jump/*")
@pytest.mark.parametrize("alteration", JUMP_ALTERATIONS)
def test_altered_jumping_disagrees(path, alteration):
    assert altered(path, JUMP_ALTERATIONS[alteration]).agrees is False


@pytest.mark.parametrize("name", ["0898a251", "4bd2db5c", "68e5b2eb"])
@pytest.mark.parametrize("turn", ["turn 0", "turn 0.5", "turn -1"])
def test_the_recorded_yaw_is_not_taken_on_trust(name, turn):
    assert altered(RECORDINGS / "jump" / name, replacing("turn", turn)).agrees is False


@pytest.mark.parametrize(
    "name",
    [
        *(
            "walk-turn/0177b9b5",
            "walk-turn/73ca8b96",
            "walk-turn/a519008d",
            "walk-turn/da2f130b",
        ),
        *("strafe/461d2814", "damage/bf6ccb2f", "damage/dcb0ba8b", "command-reward/897d8fc2"),
    ],
)
def test_other_topics_are_reproduced(name):
    assert replay(read_recording(RECORDINGS / name)).agrees is True


def test_a_held_attack_key_is_played():
    recording = read_recording(RECORDINGS / "pitch/a68df816")
    verdict = replay(recording)
    assert (verdict.agrees, verdict.left_out) == (True, [])
    assert verdict.unplayed < 10 < sum(line.text == "attack 1" for line in recording.commands)


@pytest.mark.parametrize(
    ("name", "why"),
    [("damage/beaa7604", "no commands"), ("maze-seeded/383b0c12", "no commands"), ("item-pickup/6854dea7", "no posi")],
)
def test_there_is_no_verdict_without_commands_or_positions(name, why, capsys):
    assert main(["replay", str(RECORDINGS / name), "--json"]) == 0
    result = json.loads(capsys.readouterr().out)
    assert result["agrees"] is None
    assert why in result["reason"]


def test_the_one_recording_whose_yaw_does_not_follow_its_commands_disagrees_in_turning():
    assert replay(read_recording(RECORDINGS / "walk-turn/703a329d")).parts.field == "turning"
