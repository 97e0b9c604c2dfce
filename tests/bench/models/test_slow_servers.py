"""Requests in flight adapt to a server. The window's tests run on a clock that jumps, so they take no time."""

import asyncio
import threading
from types import SimpleNamespace

import pytest

from bench.models.server_window import Window
from support.asking import ask
from support.conversations import user_request
from support.server import error

pytestmark = pytest.mark.slow


class JumpingLoop(asyncio.SelectorEventLoop):
    def __init__(self):
        super().__init__()
        self.now, select = 0.0, self._selector.select

        def jump(seconds):
            self.now += seconds
            return select(0)

        self._selector.select = jump

    def time(self):
        return self.now


def load(slots, seconds, count):
    """What comes of `count` requests to a server that takes `seconds(number)` over each."""
    seen = SimpleNamespace(abandoned=[], waits={})

    async def send(number, window, server):
        try:
            async with window.place():
                sent = loop.now
                async with server:
                    await asyncio.sleep(seconds(number))
                seen.waits[number] = loop.now - sent
        except TimeoutError:
            seen.abandoned.append(number)

    async def send_all():
        window, server = Window(128, 600), asyncio.Semaphore(slots)
        await asyncio.gather(*(send(number, window, server) for number in range(count)))

    loop = JumpingLoop()
    with asyncio.Runner(loop_factory=lambda: loop) as runner:
        runner.run(send_all())
    seen.seconds = loop.now
    return seen


@pytest.mark.parametrize("seconds", [12, 200, 500])
def test_one_slot_is_kept_busy_and_nothing_is_abandoned(seconds):
    seen = load(1, lambda number: seconds, 400)
    assert seen.abandoned == []
    assert seen.seconds == pytest.approx(400 * seconds)
    assert seen.waits[399] <= max(600, 2 * seconds)


@pytest.mark.parametrize("seconds", [0.25, 200, 400])
def test_many_slots_are_kept_busy(seconds):
    seen = load(64, lambda number: seconds, 640)
    assert seen.abandoned == []
    assert seen.seconds == pytest.approx(10 * seconds, rel=0.11)


def test_a_request_that_hangs_is_given_up_while_others_are_answered():
    seen = load(64, lambda number: 10**6 if number == 5 else 30, 3000)
    assert seen.abandoned == [5]
    assert seen.seconds < 1600


def test_a_server_that_hangs_is_not_waited_for_one_request_at_a_time():
    assert load(64, lambda number: 10**6, 512).seconds <= 8 * 600


@pytest.mark.usefixtures("quick_retries")
@pytest.mark.parametrize("status", [429, 503])
def test_a_server_with_one_slot_and_no_queue_answers_everything(serve, status):
    slot, turned_away = threading.Lock(), threading.Semaphore(0)

    def respond(body):
        if not slot.acquire(blocking=False):
            turned_away.release()
            return error(status, "busy")
        while turned_away.acquire(timeout=0.02):  # busy for as long as requests keep coming
            pass
        slot.release()
        return "fine"

    server = serve(respond)
    replies = ask(server.url, [user_request(str(number), "Hi") for number in range(30)])
    assert [reply.text for reply in replies] == ["fine"] * 30
    assert len(server.requests) < 150
