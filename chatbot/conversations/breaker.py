"""Leaves Redis alone for a while once it has failed, so that no turn waits for it twice."""

import logging
import time
from collections.abc import Callable
from typing import TypeVar

from redis import RedisError

logger = logging.getLogger(__name__)

T = TypeVar("T")

PAUSE_SECONDS = 5
TIMEOUTS = {"socket_timeout": 0.5, "socket_connect_timeout": 0.5}

_paused_until = 0.0


def with_redis(action: Callable[[], T], otherwise: Callable[[], T]) -> T:
    global _paused_until
    if time.monotonic() >= _paused_until:
        try:
            return action()
        except RedisError as error:
            logger.warning("Redis is away, so we do without it for now: %s", error)
            _paused_until = time.monotonic() + PAUSE_SECONDS
    return otherwise()
