"""When a script's game time passes."""

import threading

import pytest

from simcraft.scripts import pace
from simcraft.scripts.pace import Pace

SECOND = 10**9


def ticking():
    clock_pace, ticks = Pace(), []

    def game():
        while True:
            yield 0.05
            ticks.append(clock_pace.clock.elapsed)

    clock_pace.clock.run(game())
    return clock_pace, ticks


def test_a_step_of_a_sleep_and_a_few_looks_lasts_as_long_as_the_sleep():
    paced, ticks = ticking()
    for step in range(1, 100):
        before = paced.read()
        paced.sleep(0.1)
        for _ in range(4):
            paced.poll()
        assert 0.1 * SECOND < paced.read() - before < 0.1001 * SECOND
        assert len(ticks) == 2 * step


@pytest.mark.parametrize("pause", [None, 0, 1e-5])
def test_a_busy_loop_sees_every_tick_and_also_finds_nothing_new(pause):
    (paced, ticks), seen = ticking(), []
    while len(ticks) < 10:
        paced.poll()
        seen.append(len(ticks))
        if pause is not None:
            paced.sleep(pause)
    assert [seen.count(tick) for tick in range(1, 10)] == [2] * 9


def test_a_busy_loop_on_the_clock_comes_to_its_end():
    paced, ticks = ticking()
    while paced.read() < 2 * SECOND:
        pass
    assert len(ticks) == 40


def test_threads_that_play_take_turns_in_the_order_of_their_waking():
    (paced, _), woken, ready = ticking(), [], threading.Barrier(2)

    def play(seconds):
        paced.play()
        ready.wait()
        for _ in range(3):
            paced.sleep(seconds)
            woken.append(paced.clock.elapsed // SECOND)

    threads = [threading.Thread(target=play, args=[seconds]) for seconds in (30, 70)]
    for act in (threading.Thread.start, threading.Thread.join):
        for thread in threads:
            act(thread)
    assert woken == [30, 60, 70, 90, 140, 210]


def test_a_watchdog_does_not_move_the_clock_but_is_woken_by_it(monkeypatch):
    monkeypatch.setattr(pace, "GRACE_SECONDS", 0.001)
    paced, ticks = ticking()
    (watchdog := threading.Thread(target=paced.sleep, args=[600], daemon=True)).start()
    watchdog.join(0.1)
    assert (watchdog.is_alive(), ticks) == (True, [])
    paced.sleep(1300)
    watchdog.join(20)
    assert not watchdog.is_alive()


def test_short_sleeps_never_pass_a_tick_by():
    paced, ticks = Pace(), []

    def game():
        while True:
            yield 0.05
            ticks.append(paced.clock.elapsed)

    paced.clock.run(game())
    for slept in range(1, 201):
        paced.sleep(0.001)
        assert len(ticks) == slept // 50
