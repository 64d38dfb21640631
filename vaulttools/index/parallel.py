"""Spreads work on many files over the machine's cores."""

import os
import sys
from collections.abc import Callable, Iterator
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")

_MAX_HELPERS = 7


def map_batches(work: Callable[[T], R], batches: list[T]) -> Iterator[R]:
    """The results in no particular order. Batches should take about 10 ms each, and `work` must be picklable."""
    import threading

    # Forking is nearly free, but only safe on Linux and without other threads. Spawning costs a start-up.
    can_fork = sys.platform == "linux" and threading.active_count() == 1
    helpers = min((os.cpu_count() or 1) - 1, _MAX_HELPERS, len(batches) // (6 if can_fork else 40))
    if helpers < 1:
        yield from map(work, batches)
        return

    import multiprocessing
    from concurrent.futures import ProcessPoolExecutor

    context = multiprocessing.get_context("fork" if can_fork else "spawn")
    with ProcessPoolExecutor(helpers, context, initializer=_exit_with_parent) as pool:
        futures = [pool.submit(work, batch) for batch in batches]
        # This process works from the far end, on whatever no helper has started.
        while futures and futures[-1].cancel():
            futures.pop()
            yield work(batches[len(futures)])
        for future in futures:
            yield future.result()


def _exit_with_parent() -> None:
    """A helper that outlived a killed command would keep that command's locks."""
    import multiprocessing
    import signal
    import threading

    def wait() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=wait, daemon=True).start()
