"""Work on all cores, with the results in the order of the input."""

import gc
import os
import sys
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from itertools import chain, islice
from typing import Any, TypeVar

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")

FEWEST_ITEMS = 8000  # below this, more processes cost more than they save
_CHUNK = 250
_MOST_PROCESSES = 16  # one process reads and writes for them all
_CHUNKS_AHEAD = 3  # for each process

_work: Callable[[list[Any]], list[Any]]  # in a process of the pool


def in_order(
    work: Callable[[list[_Item]], list[_Result]], items: Iterable[_Item], processes: int, close: Callable[[], None]
) -> Generator[_Result, None, None]:
    """`work` gets the items a chunk at a time. Processes are forked, so only items and results need to pickle.

    Each process that is started calls `close` as it ends, and all have ended once the generator is closed.
    """
    items = iter(items)
    first = deque(islice(items, FEWEST_ITEMS if processes > 1 else 0))
    is_large = len(first) == FEWEST_ITEMS
    chunks = _chunks(chain((first.popleft() for _ in range(len(first))), items))
    if is_large:
        yield from _in_a_pool(work, chunks, processes, close)
    else:
        for chunk in chunks:
            yield from work(chunk)


def usable_cores() -> int:
    """One where a process cannot safely be forked."""
    if sys.platform != "linux":
        return 1
    return min(len(os.sched_getaffinity(0)), _MOST_PROCESSES)


def _chunks(items: Iterator[_Item]) -> Iterator[list[_Item]]:
    while chunk := [*islice(items, _CHUNK)]:
        yield chunk


def _in_a_pool(
    work: Callable[[list[_Item]], list[_Result]],
    chunks: Iterator[list[_Item]],
    processes: int,
    close: Callable[[], None],
) -> Iterator[_Result]:
    import multiprocessing
    from concurrent.futures import Future, ProcessPoolExecutor
    from concurrent.futures.process import BrokenProcessPool

    if multiprocessing.current_process().daemon:  # which may have no children
        yield from chain.from_iterable(map(work, chunks))
        return
    pool = ProcessPoolExecutor(processes, multiprocessing.get_context("fork"), _start, (work, close))
    pending: deque[Future[list[_Result]]] = deque()
    try:
        for chunk in chunks:
            pending.append(pool.submit(_do, chunk))
            if len(pending) > _CHUNKS_AHEAD * processes:
                yield from pending.popleft().result()
        while pending:
            yield from pending.popleft().result()
    except BrokenProcessPool:
        raise ChildProcessError("a process that judges answers was killed, perhaps for want of memory") from None
    finally:
        pool.shutdown(cancel_futures=True)


def _start(work: Callable[[list[Any]], list[Any]], close: Callable[[], None]) -> None:
    import signal
    from multiprocessing.util import Finalize
    from threading import Thread

    global _work
    _work = work
    gc.freeze()  # or a search for cycles would copy all that it shares with its parent
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # its parent ends it
    Finalize(None, close, exitpriority=0)  # `atexit` does not run here
    Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    from multiprocessing import parent_process

    if parent := parent_process():
        parent.join()
        os._exit(1)


def _do(chunk: list[Any]) -> list[Any]:
    return _work(chunk)
