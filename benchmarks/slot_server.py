"""A stand-in for a model server: a number of slots, each busy for a fixed time with a request."""

import asyncio
import json
import re
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

_BODY = json.dumps({"choices": [{"message": {"content": "json.dumps(data)"}, "finish_reason": "stop"}]}).encode()
_REPLY = b"HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n%s" % (len(_BODY), _BODY)


@contextmanager
def slot_server(slots: int, seconds: float, spans: list[tuple[float, float]] | None = None) -> Iterator[str]:
    """Gives its address on loopback. `spans` gets each request's time of arrival and of reply."""
    loop, free = asyncio.new_event_loop(), asyncio.Semaphore(slots)

    async def serve(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(asyncio.IncompleteReadError, ConnectionError):
            while length := re.search(rb"content-length: (\d+)", (await reader.readuntil(b"\r\n\r\n")).lower()):
                await reader.readexactly(int(length.group(1)))
                arrived = time.perf_counter()
                async with free:
                    await asyncio.sleep(seconds)
                writer.write(_REPLY)
                if spans is not None:
                    spans.append((arrived, time.perf_counter()))
        writer.close()

    server = loop.run_until_complete(asyncio.start_server(serve, "127.0.0.1", 0, backlog=1024))
    threading.Thread(target=loop.run_forever, daemon=True).start()
    try:
        yield f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/v1"
    finally:
        loop.call_soon_threadsafe(server.close)
