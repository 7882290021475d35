"""Lets blocking code use the asynchronous client, whose deadlines hold where a socket's do not."""

import asyncio
import atexit
import os
import threading
from collections.abc import Coroutine
from typing import Any, TypeVar

T = TypeVar("T")

# By process id, as a forked child inherits its parent's loop but not the thread that runs it.
_loops: dict[int, asyncio.AbstractEventLoop] = {}


def run_blocking(work: Coroutine[Any, Any, T]) -> T:
    future = asyncio.run_coroutine_threadsafe(work, _loops.get(os.getpid()) or _start_loop())
    try:
        return future.result()
    finally:
        # An interrupted caller, as under Celery's time limit, leaves no request running.
        future.cancel()


def _start_loop() -> asyncio.AbstractEventLoop:
    new = asyncio.new_event_loop()
    loop = _loops.setdefault(os.getpid(), new)
    if loop is new:
        threading.Thread(target=loop.run_forever, name="model-client", daemon=True).start()
    else:
        new.close()
    return loop


@atexit.register
def _close_connections() -> None:
    if loop := _loops.get(os.getpid()):
        run_blocking(loop.shutdown_asyncgens())
