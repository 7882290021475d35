"""Each caller's quota of this process: a few threads at a time, and some of its CPU.

Rates count requests, whose cost differs a thousandfold. Here the cost itself is counted.
"""

import asyncio
import threading
import time
from collections.abc import Iterator
from contextlib import AbstractAsyncContextManager, contextmanager, nullcontext
from contextvars import Context, ContextVar

from cachetools import LRUCache
from django.conf import settings

from chatbot.conversations.limits import rates

THREADS = 2
LARGE_BODIES = 2
# Seconds of CPU that may be used at once, and how many of them come back each second.
BURST, REFILL = 15, 0.25
# Whoever happens to ask first after an import should not pay for building the search index.
MAX_CHARGE = 2
MAX_CALLERS = 10_000


class CallerQuota:
    def __init__(self, database_threads: int = THREADS) -> None:
        self.database_threads = asyncio.Semaphore(database_threads)
        self.view_threads = threading.Semaphore(THREADS)
        self.large_bodies = asyncio.Semaphore(LARGE_BODIES)
        self._repaid_at = 0.0

    @property
    def used_up(self) -> bool:
        return (self._repaid_at - time.monotonic()) * REFILL > BURST

    def charge(self, seconds: float) -> None:
        with _lock:
            owed = min(seconds, MAX_CHARGE) / REFILL
            self._repaid_at = max(self._repaid_at, time.monotonic()) + owed


_lock = threading.Lock()
_quotas: LRUCache[str, CallerQuota] = LRUCache(MAX_CALLERS)
_current: ContextVar[CallerQuota | None] = ContextVar("quota", default=None)


def of_address(address: str) -> CallerQuota | None:
    """None while rate limits are off."""
    return of_caller(f"address:{address}") if settings.CHATBOT_RATE_LIMITS else None


def of_caller(name: str) -> CallerQuota:
    with _lock:
        if name not in _quotas:
            _quotas[name] = CallerQuota()
        return _quotas[name]


@contextmanager
def charging(quota: CallerQuota | None) -> Iterator[None]:
    """Work in the block, and in the tasks that it starts, is this caller's."""
    outside = _current.set(quota)
    try:
        yield
    finally:
        _current.reset(outside)


def new_context() -> Context:
    """For a task that works for the current caller, and inherits nothing else."""
    context = Context()
    context.run(_current.set, _current.get())
    return context


def require_credit() -> None:
    if (quota := _current.get()) and quota.used_up:
        raise rates.too_fast()


def database_thread() -> AbstractAsyncContextManager[None]:
    """The caller's further work waits here, so other callers' is not queued behind it."""
    quota = _current.get()
    return quota.database_threads if quota else nullcontext()


@contextmanager
def metered() -> Iterator[None]:
    """Charges the caller with the CPU time that this thread spends in the block."""
    quota, start = _current.get(), time.thread_time()
    try:
        yield
    finally:
        if quota:
            quota.charge(time.thread_time() - start)
