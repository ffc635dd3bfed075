"""Frames: their encodings, their way from the stand-in to senses, and what a game may do to them."""

import contextlib
import dataclasses
import json
import struct
import time
from types import SimpleNamespace

import gymnasium as gym
import numpy as np
import pytest

from simcraft.games import as_malmo, connect
from simcraft_bridge import host
from simcraft_bridge.backend import MalmoBackend
from simcraft_bridge.client import Client, ClientLostError, Link
from simcraft_bridge.frames import FrameFormat, for_a_window
from simcraft_bridge.network import LockStep
from simcraft_bridge.reel import KEPT_FRAMES, Reel
from simcraft_bridge.stand_in.mod import StandIn
from simcraft_bridge.wire import packet
from simcraft_sim import backend
from simcraft_sim.blocks import KIND, UNKNOWN, state_of
from simcraft_sim.camera.looks import entity_look, surface_of
from simcraft_sim.camera.spots import FAR, SKY, SURFACE, depth_of
from simcraft_sim.colour_map import STATES
from simcraft_sim.entity_kinds import ENTITY_KINDS, FIREBALL
from simcraft_sim.errors import InputError
from simcraft_sim.malmo.handlers import HandlerTable
from simcraft_sim.mission import elements as xml
from simcraft_sim.mission.level import levels_of
from simcraft_sim.profile import TIMINGS, Profile
from tests.bridge.test_stand_in import ADDRESS, Agent
from tests.game import CONTINUOUS, Game, block, cuboid, mission
from tests.games import MAZE, serving

WIDTH, HEIGHT = 32, 16
DEPTH, MAP = xml.DepthProducer(WIDTH, HEIGHT), xml.ColourMapProducer(WIDTH, HEIGHT)
VIDEO = xml.VideoProducer(WIDTH, HEIGHT, want_depth=True)
DRAWS = [cuboid("log", 1, 4, 3, 1, 6, 3), cuboid("brick_block", -5, 4, 6, 5, 5, 6), block("grass", -2, 4, 2)]
SEEN = mission(DRAWS, CONTINUOUS, DEPTH, MAP, at=(0.3, 4, 0.2, 7, 11))
COMPARED = ~SURFACE | KIND


def blank(described):
    return HandlerTable(described).blank_senses(1)[0]


def test_the_round_trip_is_exact_for_every_nearness_and_kind():
    producers = [kind(512, 256) for kind in (xml.DepthProducer, xml.ColourMapProducer, xml.VideoProducer)]
    described = mission([], *producers)
    sent, received, frames = blank(described), blank(described), FrameFormat(described, {})
    surfaces = [surface_of(state, face) for state in STATES for face in range(4) if surface_of(state, 0) & KIND]
    nearness = np.resize(np.arange(SKY & ~SURFACE, 2**31, SURFACE + 1), 512 * 256)
    sent["spots"] = nearness | np.resize([*surfaces, *map(entity_look, ENTITY_KINDS)], 512 * 256)
    sent["spots"][-1], sent["video"] = SKY, np.random.default_rng(0).integers(256, size=512 * 256 * 3)
    frames.read({name: frames.pixels(name, sent).reshape(256, 512, -1) for name in frames.streams}, received)
    assert np.array_equal(received["spots"], sent["spots"] & COMPARED)
    assert np.array_equal(received["video"], sent["video"])


@pytest.mark.parametrize(
    ("colour", "depth", "kind", "seen_at"),
    [
        ((191, 206, 238), 30, 0, FAR),
        ((200, 215, 250), 80, 0, FAR),
        ((23, 23, 23), 5, UNKNOWN, 5),
        ((160, 2, 95), 271, 17, FAR),
        ((160, 2, 95), np.nan, 17, FAR),
        ((160, 2, 95), -1, 17, 0.05),
    ],
)
def test_what_only_a_game_sends(colour, depth, kind, seen_at):
    senses = blank(SEEN)
    depths = np.full((HEIGHT, WIDTH, 1), depth, "<f4").view(np.uint8)
    FrameFormat(SEEN, {}).read({"Depth": depths, "ColourMap": np.full((HEIGHT, WIDTH, 3), colour, np.uint8)}, senses)
    assert (senses["spots"] & KIND == kind).all()
    assert depth_of(senses["spots"]) == pytest.approx(seen_at, rel=1e-3)


def test_the_stand_in_sends_each_ticks_frames_ahead_of_its_observation_and_counts_them():
    agent, sent = Agent(), []
    connect_to = agent.network.connect

    def noting(address):
        outlet = connect_to(address)
        return SimpleNamespace(send=lambda data: (sent.append(data[4:]), outlet.send(data)), close=outlet.close)

    agent.network.connect = noting
    agent.start(mission([], DEPTH, MAP, xml.AgentQuitFromTimeUp(150), at=(0.5, 4, 1.5, 90, 0)))
    agent.play(9)
    *packets, ended = sent[2:]
    sizes = [len(data) * (data[:1] != b"{") for data in packets]
    assert sizes == ([20 + 4 * WIDTH * HEIGHT, 20 + 3 * WIDTH * HEIGHT, 0] * 4)[:-1]
    assert struct.unpack(">5f", packets[0][:20]) == (0.5, 4, 1.5, 90, 0)
    depths = np.frombuffer(packets[0][20:], "<f4")
    assert (depths[0], depths[-1]) == pytest.approx((1.62 / (0.7002 * 15 / 16), 96 * 2**0.5), rel=1e-3)
    assert packets[1][-3:] == bytes([251, 206, 177])
    assert b'frameType="DEPTH_MAP" framesSent="4"' in ended
    assert b'frameType="COLOUR_MAP" framesSent="4"' in ended


class Played:
    def __init__(self, described, clients, ticks=3, **settings):
        self.games = games = MalmoBackend(described, clients, step_ticks=(ticks, ticks), raises=True, **settings)
        self.senses, self.level = games.senses[0], levels_of([dataclasses.replace(described, decorators=())])
        self.reset()

    def reset(self):
        self.games.resetter(self.level, np.zeros(1, np.int32), np.zeros(1, np.uint64))(0, 1)

    def step(self, command=""):
        self.games.stepper(backend.command_table([command]), np.ones(1, bool))(0, 1)


@pytest.mark.parametrize("ending", [xml.AgentQuitFromTimeUp(550), xml.AgentQuitFromReachingCommandQuota(3)])
def test_lock_step_gives_the_simulators_frames_up_to_any_ending_in_a_reused_world(ending):
    described = dataclasses.replace(SEEN, handlers=(*SEEN.handlers, VIDEO, ending))
    played = Played(described, connect(as_malmo("stand-in"), "ideal"))
    for _ in range(2):
        simulated, views = Game(described, ticks=3), set()
        while True:
            assert np.array_equal(played.senses["spots"], simulated.senses["spots"] & COMPARED)
            assert np.array_equal(played.senses["video"], simulated.senses["video"])
            views.add(played.senses["spots"].tobytes())
            if simulated.senses["ending"]:
                break
            simulated.step("turn 0.3")
            played.step("turn 0.3")
        assert len(views) >= 3
        played.reset()


@pytest.mark.parametrize("producers", [(DEPTH, MAP), (VIDEO,)])
def test_over_sockets_a_larger_frame_gives_the_small_ones_pixels(producers):
    described = mission(DRAWS, *producers, at=(0.3, 4, 0.2, 7, 11))
    assert {(each.width, each.height) for each in for_a_window(described).handlers[1:]} == {(160, 80)}
    with serving() as game:
        played = Played(described, connect(as_malmo(str(game.address))), ms_per_tick=5)
        played.games.close()
    ours, theirs = Game(described).senses, played.senses
    if VIDEO in producers:
        assert (abs(ours["video"].astype(int) - theirs["video"]) <= 3).mean() > 0.99
    else:
        assert (ours["spots"] & KIND == theirs["spots"] & KIND).mean() > 0.99
        assert np.isclose(depth_of(ours["spots"]), depth_of(theirs["spots"]), 1e-3).mean() > 0.99


def test_a_size_that_malmo_refuses_is_named():
    with pytest.raises(InputError, match="divisible by 4 and an even height, not 30x15; try a resolution of 32x16"):
        gym.make(MAZE, malmo="stand-in", observation="pixels", resolution=(30, 15))


class Meddling(LockStep):
    """Holds depth frames back by `late` seconds, or for ever, and can pass the stand-in off as Minecraft."""

    def __init__(self, late, as_minecraft):
        super().__init__()
        self.late, self._as_minecraft = late, as_minecraft

    def connect(self, address):
        outlet = super().connect(address)

        def later(data, seconds):
            yield seconds
            with contextlib.suppress(OSError):
                outlet.send(data)

        def send(data):
            if len(data) == 24 + 4 * WIDTH * HEIGHT and self.late:
                self.clock.run(later(data, self.late))
            elif self._as_minecraft and b"SimCraftStandIn" in data:
                observation = json.loads(data[4:])
                del observation["SimCraftStandIn"]
                outlet.send(packet(json.dumps(observation).encode()))
            else:
                outlet.send(data)

        return SimpleNamespace(send=send, close=outlet.close)


def meddled(late=0.0, as_minecraft=False, colours=None):
    network = Meddling(late, as_minecraft)
    StandIn(network, ADDRESS, dataclasses.replace(TIMINGS["ideal"], colours=colours or {}))
    (client := Client(Link(ADDRESS, network, late_stats=False))).greet()
    return [client]


@pytest.mark.parametrize("as_minecraft", [False, True])
def test_a_frame_that_is_a_moment_behind_its_observation_is_waited_for(as_minecraft):
    described = mission(DRAWS, CONTINUOUS, DEPTH)
    played, simulated = Played(described, meddled(0.02, as_minecraft)), Game(described, ticks=3)
    for _ in range(4):
        assert np.array_equal(depth_of(played.senses["spots"]), depth_of(simulated.senses["spots"]))
        played.step("turn 0.3")
        simulated.step("turn 0.3")


@pytest.mark.parametrize("limit", [(), (xml.AgentQuitFromTimeUp(3000),)])
def test_an_episode_whose_frames_stop_is_dropped(limit):
    clients = meddled()
    played = Played(dataclasses.replace(SEEN, handlers=SEEN.handlers + limit), clients)
    clients[0].link.network.late = 1e9
    with pytest.raises(ClientLostError, match="its frames stopped"):
        played.step()


def test_an_episode_does_not_start_without_a_frame_of_every_stream():
    with pytest.raises(ClientLostError, match="its frames never came"):
        Played(SEEN, meddled(1e9))


def test_frames_do_not_pile_up_while_the_agent_is_away():
    with serving() as game:
        played = Played(SEEN, connect(as_malmo(str(game.address))), ms_per_tick=2)
        agent = played.games.clients[0]._host
        while (state := agent.peekWorldState()).number_of_video_frames_since_last_state < 12 * KEPT_FRAMES:
            time.sleep(0.01)
        played.step()
        played.games.close()
    assert len(state.video_frames) == 3 * KEPT_FRAMES


def frames(kind, *yaws):
    """As Microsoft's client has them, with no number. The one pixel is the frame's place."""
    still = {"frametype": kind, "xPos": 0, "yPos": 0, "zPos": 0, "pitch": 0, "width": 1, "height": 1, "channels": 1}
    return [SimpleNamespace(**still, yaw=yaw, pixels=bytes([place])) for place, yaw in enumerate(yaws)]


@pytest.mark.parametrize(
    ("depth_yaws", "map_yaws", "places"),
    [((1, 2), (1, 2, 3), (1, 1)), ((5, 5, 5), (5, 5), (1, 1)), ((1, 3, 4), (1, 2, 3), (1, 2)), ((1,), (2,), ())],
    ids=["one is ahead", "standing still", "one was lost", "none alike"],
)
def test_depth_is_paired_with_the_colour_map_of_the_same_moment(depth_yaws, map_yaws, places):
    reel = Reel(["Depth", "ColourMap"])
    reel.add(frames(host.FrameType.DEPTH_MAP, *depth_yaws) + frames(host.FrameType.COLOUR_MAP, *map_yaws))
    assert tuple(pixels.item() for pixels in reel.moment().values()) == places


OTHERS = {name: (f"1717{23 * place:02x}",) for place, name in enumerate(["stone", "log top", "grass side", "dirt"])}


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({}, "colours for dirt, grass side, log top, stone are not known; run `simcraft calibrate`.*--profile"),
        ({"profile": Profile(colours=OTHERS, stand_in=True)}, "stand-in do not count"),
        ({"profile": Profile(colours=OTHERS), "sights": [state_of("lava"), entity_look(FIREBALL)]}, "Fireball, lava"),
        ({"profile": Profile(colours=OTHERS | {"stone": ("5d5d5d",)})}, "of the first frame has colours that are not"),
    ],
)
def test_a_game_whose_colours_are_not_known_is_refused(settings, message):
    with pytest.raises(InputError, match=message):
        Played(SEEN, meddled(as_minecraft=True, colours=OTHERS), **settings)


def test_a_games_learnt_colours_give_the_simulators_picture():
    played = Played(SEEN, meddled(as_minecraft=True, colours=OTHERS), profile=Profile(colours=OTHERS))
    assert np.array_equal(played.senses["spots"], Game(SEEN).senses["spots"] & COMPARED)


def test_unknown_colours_later_in_an_episode_are_named_once(caplog):
    played = Played(
        mission([cuboid("snow", -3, 4, -2, 3, 6, -2)], CONTINUOUS, MAP), meddled(colours={"snow": ("171717",)})
    )
    for _ in range(8):
        played.step("turn 1")
    assert caplog.text.count("colours that are not known") == 1
