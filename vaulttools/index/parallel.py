"""Spreads work on many files over the machine's cores.

Helpers work from the first batch on, and this process from the last one back, until they meet. Nothing waits for a
helper, so one that is slow or dies costs only time, and a batch that fails does so here, with its own traceback.
"""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from typing import Any, TypeVar

T = TypeVar("T")
R = TypeVar("R")

_MAX_HELPERS = 7


def map_batches(work: Callable[[T], R], batches: list[T]) -> Iterator[R]:
    """The results in no particular order.

    Batches should take about 10 ms each. `work` must be picklable, and may be done twice on a batch.
    """
    import threading

    # Forking is nearly free, but only safe on Linux and without other threads. Spawning costs a start-up.
    can_fork = sys.platform == "linux" and threading.active_count() == 1
    count = min((os.cpu_count() or 1) - 1, _MAX_HELPERS, len(batches) // (6 if can_fork else 40))
    undone = dict(enumerate(batches))
    with ExitStack() as helpers:
        pipes = [_start_helper("fork" if can_fork else "spawn", work, helpers) for _ in range(count)]
        for first, pipe in enumerate(pipes):
            with suppress(OSError):
                pipe.send(list(undone.items())[first::count])
        while undone:
            yield work(undone.popitem()[1])
            for pipe in pipes:
                for number, result in _arrivals(pipe):
                    if number in undone:
                        del undone[number]
                        yield result


def _start_helper(method: str, work: Callable[[Any], Any], helpers: ExitStack) -> Any:
    import multiprocessing

    context: Any = multiprocessing.get_context(method)
    ours, theirs = context.Pipe()
    helper = context.Process(target=_help, args=(work, theirs, ours), daemon=True)
    with theirs:
        helper.start()
    helpers.callback(helper.join)
    helpers.callback(helper.kill)
    return helpers.enter_context(ours)


def _arrivals(pipe: Any) -> Iterator[tuple[int, Any]]:
    with suppress(EOFError, OSError):
        while pipe.poll():
            yield pipe.recv()


def _help(work: Callable[[Any], Any], pipe: Any, parents_end: Any) -> None:
    """A thread sends the results, since a pipe holds too little for the work to go on while they wait to be read."""
    from queue import SimpleQueue
    from threading import Thread

    def send() -> None:
        with suppress(Exception):
            while result := results.get():
                pipe.send(result)
        os._exit(0)  # At once if the pipe breaks: a helper that outlived a killed command would keep its locks.

    parents_end.close()
    results: SimpleQueue[tuple[int, Any] | None] = SimpleQueue()
    Thread(target=send).start()
    with suppress(BaseException):
        for number, batch in pipe.recv():
            results.put((number, work(batch)))
    results.put(None)
