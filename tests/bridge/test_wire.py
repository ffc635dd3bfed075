"""The readers of packets, lines and messages, given anything at all."""

import contextlib
import itertools

from hypothesis import given
from hypothesis import strategies as st

from simcraft_bridge import host
from simcraft_bridge.host.mailbox import Mailbox
from simcraft_bridge.host.mission_spec import FrameShape
from simcraft_bridge.host.world_state import Policies
from simcraft_bridge.network import LOOPBACK, LockStep
from simcraft_bridge.stand_in.mod import StandIn
from simcraft_bridge.wire import Address, Lines, Packets, WireError, packet, read_rewards, rewards_text
from simcraft_sim.profile import Profile

CUTS = st.lists(st.integers(0, 200))
WORDS = [
    *("<", ">", "/", "</", '"', " ", ":", ",", "0", "-1", "1e99", "nan", "\n", "\xff", "&", "=", "0.37.0", "9" * 5000),
    *("MissionInit", "MissionEnded", "Mission", "Reward", "Value", "value", "dimension", "MALMO_REQUEST_CLIENT:"),
    '<MissionEnded><Reward><Value dimension="',
    '"/></Reward></MissionEnded>',
    '" value="',
    '<MissionInit xmlns="http://ProjectMalmo.microsoft.com">',
    "<Mission/>",
    "</MissionInit>",
]
BABBLE = st.lists(st.sampled_from(WORDS), max_size=8).map("".join)


def in_pieces(data, cuts):
    edges = sorted({0, len(data), *(cut for cut in cuts if cut < len(data))})
    return [data[start:stop] for start, stop in itertools.pairwise(edges)]


@given(st.lists(st.binary(max_size=40)), CUTS)
def test_packets_arrive_whole_however_they_are_cut(sent, cuts):
    reader = Packets((received := []).extend)
    for piece in [*in_pieces(b"".join(map(packet, sent)), cuts), b""]:
        reader(piece)
    assert received == sent


@given(st.lists(st.sampled_from([0, 0, 0, 1, 2, 5, 255]), max_size=40).map(bytes), CUTS)
def test_any_bytes_give_the_packets_that_they_start_with_and_then_an_error(data, cuts):
    reader, whole = Packets((received := []).extend), False
    with contextlib.suppress(WireError):
        for piece in [*in_pieces(data, cuts), b""]:
            reader(piece)
        whole = True
    taken = b"".join(packet(bytes(each)) for each in received)
    assert data.startswith(taken)
    assert whole == (taken == data)


@given(
    st.lists(st.text(st.characters(codec="utf-8", exclude_characters="\r\n"))), st.sampled_from(["\n", "\r\n"]), CUTS
)
def test_lines_arrive_whole_however_they_are_cut(sent, ending, cuts):
    reader = Lines((received := []).append)
    for piece in in_pieces("".join(line + ending for line in sent).encode() + b"unfinished", cuts):
        reader(piece)
    assert received == sent


@given(st.dictionaries(st.integers(0, 99), st.floats(-(2.0**120), 2.0**120, width=32), min_size=1))
def test_rewards_survive_their_text(values):
    assert read_rewards(rewards_text(values)) == values


@given(st.sampled_from(["MissionControl", "Observations", "Rewards", "Video"]), st.lists(BABBLE, max_size=3))
def test_whatever_a_game_says_is_kept_or_named_as_an_error(stream, messages):
    mailbox = Mailbox(network := LockStep(), Policies(), host.MissionRecordSpec())
    ports = mailbox.open(LOOPBACK, LOOPBACK, 0, {"Video": FrameShape(4, 2, 3)})
    outlet = network.connect(Address(LOOPBACK, ports[stream]))
    with contextlib.suppress(BrokenPipeError):
        for message in messages:
            outlet.send(packet(message.encode("latin-1")))
    state = mailbox.take()
    kept = [*state.mission_control_messages, *state.observations, *state.rewards, *state.errors]
    assert all(map(str, kept))
    assert kept or not messages or stream == "Video"


def test_whatever_an_agent_asks_gets_malmos_reply_or_none():
    StandIn(network := LockStep(), address := Address(LOOPBACK, 1), Profile())

    @given(BABBLE)
    def ask(line):
        with contextlib.suppress(ConnectionRefusedError):
            assert network.request(address, line.encode()).startswith("MALMO")

    ask()
