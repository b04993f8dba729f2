"""The one place where work is split: threads by default, or whatever `joblib.parallel_config` says."""

import ctypes
import sys
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import Any, TypeVar

from joblib import Parallel, delayed, effective_n_jobs
from joblib.parallel import get_active_backend
from threadpoolctl import ThreadpoolController

from nirfield_models.progress import Stage, reporting, track

T = TypeVar("T")
R = TypeVar("R")

_BLAS_THREADING_SINGLE_THREADED = 1
_inside_task: ContextVar[bool] = ContextVar("inside_task", default=False)


class _Abandoned:
    """Hears a task's progress, and ends the task once nobody waits for it. Only threads share the flag."""

    now = False

    def __call__(self, _: tuple[Stage, ...]) -> None:
        if self.now:
            raise CancelledError


def parallel_map(function: Callable[[T], R], items: Sequence[T], description: str) -> Iterator[R]:
    """`function` of each item, in order, with progress.

    Work stops between items and wherever one tracks its progress. For a cluster, `function` must pickle.
    A map inside another map's task runs in that task.
    """
    if _inside_task.get():
        yield from map(function, track(items, len(items), description))
        return
    run, abandoned = Parallel(n_jobs=_jobs(), prefer="threads", return_as="generator"), _Abandoned()
    with one_blas_thread():
        results = run(delayed(_task)(function, item, abandoned) for item in items)
        try:
            yield from track(results, len(items), description)
        finally:
            abandoned.now = True
            # joblib warns of results that go unused, but stopping early is what the user asked for.
            with warnings.catch_warnings(action="ignore", category=UserWarning):
                results.close()


def outer_map(function: Callable[[T], R], items: Sequence[T], description: str, light: bool) -> Iterator[R]:
    """For items that split their own work. They are tasks themselves if `light` and enough for all workers.

    Large tasks waste less time than small ones, but show less progress and are all in memory at once.
    """
    if light and not _inside_task.get() and 1 < effective_n_jobs(_jobs()) <= len(items):
        return parallel_map(function, items, description)
    return map(function, track(items, len(items), description))


def _jobs() -> int:
    _, jobs = get_active_backend()  # With `prefer`, this answers 1 whatever was configured.
    return jobs or -1


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """BLAS threads would fight the tasks for cores, and make sums depend on the number of cores."""
    with _thread_pools().limit(limits=1, user_api="blas"), _one_accelerate_thread():
        yield


@contextmanager
def _one_accelerate_thread() -> Iterator[None]:
    """threadpoolctl does not know Apple's BLAS. Its switch exists from macOS 15, and holds for one thread."""
    accelerate = _accelerate()
    if not hasattr(accelerate, "BLASSetThreading"):
        yield
        return
    before = accelerate.BLASGetThreading()
    accelerate.BLASSetThreading(_BLAS_THREADING_SINGLE_THREADED)
    try:
        yield
    finally:
        accelerate.BLASSetThreading(before)


def _task(function: Callable[[T], R], item: T, abandoned: _Abandoned) -> R:
    token = _inside_task.set(True)
    try:
        with reporting(abandoned), _one_accelerate_thread():
            return function(item)
    finally:
        _inside_task.reset(token)


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()


@cache
def _accelerate() -> Any:
    path = "/System/Library/Frameworks/Accelerate.framework/Accelerate"
    return ctypes.CDLL(path) if sys.platform == "darwin" else None
