"""Many sheets at once. Matplotlib takes most of a command's time, and uses one CPU."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress

from cumem.charts.render import Sheet, render

_MOST_WORKERS = 8
_Files = dict[str, bytes]
_render_in_worker: Callable[[int], _Files]


def render_all(
    sheets: Sequence[Sheet], formats: Sequence[str], *, live_text: bool = False
) -> Iterator[_Files]:
    """What `render` gives for each sheet, in order."""

    def render_one(index: int) -> _Files:
        return render(sheets[index], formats, live_text=live_text)

    indices = range(len(sheets))
    pool = _pool(len(sheets), render_one)
    if pool is None:
        yield from map(render_one, indices)
        return
    try:
        yield from pool.map(_work, indices)
    finally:
        pool.shutdown(cancel_futures=True)


def _pool(sheets: int, render_one: Callable[[int], _Files]) -> ProcessPoolExecutor | None:
    """A sheet holds closures, so it reaches a worker only by a fork, which is safe on Linux."""
    cpus = len(os.sched_getaffinity(0)) if sys.platform == "linux" else 1
    if (workers := min(sheets, cpus, _MOST_WORKERS)) > 1:
        with suppress(OSError, NotImplementedError):  # a sandbox may have no semaphores
            fork = multiprocessing.get_context("fork")
            return ProcessPoolExecutor(workers, fork, _start_worker, (render_one,))
    return None


def _start_worker(render_one: Callable[[int], _Files]) -> None:
    global _render_in_worker  # noqa: PLW0603 - a task can name only what the module holds
    _render_in_worker = render_one
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    """The workers of a parent that was killed would wait for their next sheet for ever."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _work(index: int) -> _Files:
    return _render_in_worker(index)
