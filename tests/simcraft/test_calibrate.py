import json
from pathlib import Path

import gymnasium as gym
import pytest

import simcraft
from simcraft.calibration import calibrating
from simcraft.calibration.probes import PROBES
from simcraft.profiles import read_profile
from simcraft_sim.profile import Profile, ends_of
from tests.games import MAZE, served


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_the_probes_find_the_games_known_figures_over_sockets(result):
    with served("--clients", 2) as games:
        report = result("calibrate", "--malmo", *games.addresses, "--ms-per-tick", 20)
    figures = {name: figure["game"] for name, figure in report["figures"].items()}
    assert figures["walk_speed"] == pytest.approx(0.21586, abs=1e-4)
    assert figures["jump_height"] == pytest.approx(1.25, abs=0.003)
    assert figures["turn_speed"] == pytest.approx(9, rel=0.05)
    assert (figures["command_delay"], figures["late_stats"], figures["fire_damage"]) == (1, 1, 1)
    assert set(report["differing"]) <= {"slow_commands"}  # a busy machine answers late
    assert (report["stand_in"], report["colours"]["unseen"]) == (True, [])
    assert read_profile(Path("profile.json")).stand_in


@pytest.mark.parametrize(
    "difference",
    [
        {"fire_spread": 0.4},
        {"fire_spread": 3},
        {"fire_spread": 30, "fire_damage": 0.1},
        {"fire_damage": 0},
        {"fire_damage": 8},
        {"command_delay": 15},
        {"late_stats": False},
        {"repeats": 0.4, "slow_commands": 0.45},
        {"turn_jitter": 0.02},
    ],
    ids=str,
)
def test_calibrate_names_what_differs_and_fits_it(difference, result, monkeypatch):
    monkeypatch.setattr(calibrating, "MISSIONS", PROBES)  # the galleries have no figures, and take as long again
    monkeypatch.setattr(calibrating, "simulated_galleries", dict)
    Path("made.json").write_text(json.dumps(difference))
    report = result("calibrate", "--malmo", "stand-in", "--stand-in-profile", "made.json", "--out", "fitted.json")
    seen_too = {"deflection_lag"} if "late_stats" in difference else set()  # it also says how late entities are seen
    assert set(report["differing"]) == set(difference) | seen_too
    fitted = read_profile(Path("fitted.json"))
    for name, value in difference.items():
        low, high = ends_of(getattr(fitted, name))
        assert 0.9 * low <= value <= 1.1 * high
        assert high - low <= 0.7 * value


def test_calibrate_overwrites_nothing(refusal):
    Path("mine.json").write_text("{}")
    assert "already exists" in refusal("calibrate", "--malmo", "stand-in", "--out", "mine.json")


def test_a_run_trains_against_a_profile_and_keeps_it(result):
    Path("hot.json").write_text('{"fire_spread": [20, 30], "fire_damage": 20}')
    hot, usual = (
        result("train", "fire-maze", "--steps", 1, "--device", "cpu", *flags)
        for flags in (["--profile", "hot.json"], [])
    )
    Path("hot.json").unlink()
    assert hot["expert"]["success_rate"] < usual["expert"]["success_rate"] - 0.1
    assert result("eval", hot["run"], "--agent", "expert") == hot["expert"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_profile_reads_the_same_however_it_was_saved(encoding):
    Path("p.json").write_bytes('{\r\n "fire_spread": [1, 2.5],\r\n "command_delay": 3.0\r\n}\r\n'.encode(encoding))
    assert read_profile(Path("p.json")) == Profile(fire_spread=(1, 2.5), command_delay=3)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (None, "cannot read p.json"),
        ("{", "p.json is damaged"),
        ("[]", "p.json is damaged"),
        ('{"format": 2}', "newer SimCraft"),
        ('{"fire_sprad": 2}', "no field 'fire_sprad'"),
        ('{"fire_spread": [3, 2]}', "low end first"),
        ('{"fire_spread": NaN}', "fire_spread must lie from 0.1 to 30"),
        ('{"command_delay": 1.5}', "command_delay"),
        ('{"colours": {"lava": ["red"]}}', "six hexadecimal digits"),
        ('{"colours": {"larva": ["ff0000"]}}', "'larva', which is no texture"),
    ],
)
def test_a_bad_profile_is_named(text, message):
    if text:
        Path("p.json").write_text(text)
    with pytest.raises(simcraft.InputError, match=message):
        gym.make(MAZE, profile="p.json")
