"""Stand-ins on real sockets, in this process or in their own, and ways to make them fail."""

import contextlib
import os
import re
import socket
import subprocess
import sys
import threading
import time

import numpy as np

import simcraft
from simcraft_bridge.sockets import Sockets
from simcraft_bridge.stand_in.mod import StandIn
from simcraft_bridge.wire import VERSIONS, Address
from simcraft_sim.profile import Profile

MAZE = "simcraft/FireMaze-v0"


def quick(*clients, **settings):
    """Fast ticks, for tests that do not depend on keeping up with them."""
    return simcraft.Malmo(list(map(str, clients)), **{"ms_per_tick": 2, **settings})


def wandering(seed=0):
    random = np.random.default_rng(seed)
    return lambda _: random.integers(4)


def eventually(condition, seconds=20):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)
    return result


def free_ports(count):
    """The first of a run of ports that nothing holds, below those that the system hands out."""
    for first in range(20_000 + os.getpid() % 500 * 16, 32_000, 16):
        with contextlib.suppress(OSError), contextlib.ExitStack() as opened:
            for port in range(first, first + count):
                opened.enter_context(socket.create_server(("127.0.0.1", port)))
            return first
    raise AssertionError("no ports are free")


class Tampering(Sockets):
    """Passes each packet that a stand-in sends through `tamper`, which gives the bytes to send in its place."""

    def __init__(self, tamper):
        super().__init__(as_mod=True)
        self.tamper = tamper

    def connect(self, address):
        outlet = super().connect(address)
        send = outlet.send
        outlet.send = lambda data: send(self.tamper(data))
        return outlet


def serving(profile=Profile(), versions=VERSIONS, tamper=None):  # noqa: B008
    network = Tampering(tamper) if tamper else Sockets(as_mod=True)
    return contextlib.closing(StandIn(network, Address("127.0.0.1", 0), profile, versions))


@contextlib.contextmanager
def replying(reply):
    """A control port that gives `reply(line)` to each request."""
    with contextlib.closing(Sockets().answer(Address("127.0.0.1", 0), lambda line, _: reply(line))) as server:
        yield f"127.0.0.1:{server.ports[0]}"


@contextlib.contextmanager
def served(*flags, port=0):
    """`simcraft serve` in a process of its own, which has its `addresses`."""
    command = [sys.executable, "-m", "simcraft", "serve", "--port", str(port), *map(str, flags)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            process.addresses = re.findall(r"\S+:\d+", next(line for line in process.stderr if "Listening" in line))
            yield process
        finally:
            process.kill()


def bridge_threads():
    return [thread.name for thread in threading.enumerate() if thread.name.startswith("simcraft-")]
