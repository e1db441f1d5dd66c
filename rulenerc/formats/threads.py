"""Runs jobs on several threads and gives their results in order, with a bound on the memory that they take together."""

from __future__ import annotations

import os
from collections import deque
from collections.abc import Callable, Iterator
from itertools import chain, islice
from typing import Generic, TypeVar

from rulenerc.formats import chunks
from rulenerc.native.allocator import release_freed_memory, reuse_freed_memory
from rulenerc.tuples import NamedTuple

_MAX_THREADS = 4  # by default; each holds a block in memory, and all share one interpreter
_MAX_JOBS_PER_THREAD = 3
LARGE_JOB_BYTES = 16 << 20  # this much may be under way besides a usual block for each thread
_Outcome = TypeVar("_Outcome")


class Job(NamedTuple, Generic[_Outcome]):
    """Some work, and its size as the bytes of untagged CoNLL-U that would take as much memory."""

    run: Callable[[], _Outcome]
    size: float
    holds_gil: bool = False  # for most of its time, so that threads would only delay each other


def default_thread_count() -> int:
    """Return a thread for each core that this process may run on, up to a limit."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(_MAX_THREADS, cores)


def in_order(jobs: Iterator[Job[_Outcome]], threads: int) -> Iterator[_Outcome]:
    """Run the jobs on up to that many threads, and yield their results in order.

    A very large job, such as a long document, runs alone and on the calling thread. So does one that holds the GIL.
    """
    reuse_freed_memory()
    ahead = deque(islice(jobs, 2 if threads > 1 else 0))
    pool = None
    if len(ahead) > 1:
        from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait

        pool = ThreadPoolExecutor(threads, initializer=reuse_freed_memory)
    pending: deque[tuple[Future[_Outcome], float]] = deque()
    max_size = threads * chunks.BLOCK_BYTES + LARGE_JOB_BYTES
    try:
        for job, size, holds_gil in chain((ahead.popleft() for _ in range(len(ahead))), jobs):
            while pending and (holds_gil or sum(held for _, held in pending) + size > max_size):
                yield pending.popleft()[0].result()
            if size > max_size:
                release_freed_memory()
                yield job()
                release_freed_memory()
            elif pool is None or holds_gil:
                yield job()
            else:
                pending.append((pool.submit(job), size))
            del job  # its block would otherwise outlive its result
            # Files differ in size, so several small ones may go ahead while a large one holds up the output.
            if sum(not future.done() for future, _ in pending) > threads:
                wait([future for future, _ in pending if not future.done()], return_when=FIRST_COMPLETED)
            while pending and (pending[0][0].done() or len(pending) > _MAX_JOBS_PER_THREAD * threads):
                yield pending.popleft()[0].result()
        while pending:
            yield pending.popleft()[0].result()
    finally:
        if pool:
            pool.shutdown(cancel_futures=True)
