"""How many requests a server is sent at once, and how long each may wait."""

import asyncio
from bisect import bisect_left
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import openai

OVERLOADED = (429, 503, 504, 529)


class Window:
    """It starts wide, which keeps a large server busy from the start, and narrows for one that cannot keep up."""

    def __init__(self, widest: int, timeout: float) -> None:
        self.width = self._widest = widest
        self.in_flight = 0
        self._timeout = timeout
        self._answer_times: list[float] = []
        self._freed = asyncio.Event()

    @asynccontextmanager
    async def place(self) -> AsyncIterator[None]:
        """Waits for room, and raises TimeoutError in a request that is overdue."""
        while self.in_flight >= self.width:
            self._freed.clear()
            await self._freed.wait()
        self.in_flight += 1
        sent, width = _now(), self.width
        try:
            async with self._deadline():
                yield
        except TimeoutError:
            # If it was sent alone, the load was not the cause, and one at a time would only take longer to fail.
            self.width = self._widest if width == 1 else max(1, min(self.width, self.in_flight // 2))
            raise
        except openai.APIStatusError as error:
            if error.status_code in OVERLOADED:
                self.width = max(1, min(self.width, self.in_flight - 1))
            else:
                self._answered(sent)
            raise
        else:
            self._answered(sent)
        finally:
            self.in_flight -= 1
            self._freed.set()

    @asynccontextmanager
    async def _deadline(self) -> AsyncIterator[None]:
        """Time in the server's queue does not count: each answer that may have been ahead restarts the clock."""
        loop, earlier = asyncio.get_running_loop(), len(self._answer_times)
        timer: asyncio.TimerHandle

        def check() -> None:
            nonlocal timer
            ahead = self._answer_times[earlier : earlier + 2 * self._widest]  # twice, for a queue that is not fair
            if ahead and (left := ahead[-1] + self._timeout - _now()) > 0:
                timer = loop.call_later(left, check)
            else:
                deadline.reschedule(loop.time())

        async with asyncio.timeout(None) as deadline:
            timer = loop.call_later(self._timeout, check)
            try:
                yield
            finally:
                timer.cancel()

    def _answered(self, sent: float) -> None:
        """A wait past the timeout was spent in a queue, so the window narrows to what the server answers in less."""
        self._answer_times.append(now := _now())
        bearable = 0.75 * self._timeout
        if now - sent > self._timeout:
            recent = len(self._answer_times) - bisect_left(self._answer_times, now - bearable)
            self.width = min(self.width, max(2, recent))
        elif now - sent < bearable or self.width == 1:
            self.width = min(self._widest, self.width + 1)


def _now() -> float:
    return asyncio.get_running_loop().time()
