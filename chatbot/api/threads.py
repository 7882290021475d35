"""Bounds the database threads that the API holds, so that some are always free for the chat page.

A key speaks for many customers, so requests past the bound wait, and none is refused.
"""

import asyncio
from collections.abc import Awaitable, Callable
from typing import ParamSpec, TypeVar

from chatbot.conversations.limits import shares
from chatbot.conversations.runtime.threads import in_database

P = ParamSpec("P")
T = TypeVar("T")

# Two quotas, so that the API's own chats do not wait behind its imports and erasures.
CHATS = shares.CallerQuota(database_threads=3)
BULK = shares.CallerQuota(database_threads=2)


async def within(quota: shares.CallerQuota, work: Awaitable[T]) -> T:
    with shares.charging(quota):
        # A caller who hangs up stops no thread, so that must not free its place in the quota.
        return await asyncio.shield(work)


async def in_bulk_threads(work: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
    return await within(BULK, in_database(work, *args, **kwargs))
