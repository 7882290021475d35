"""The hot cache on Redis. It holds nothing that the database lacks, so an outage is only a miss."""

from functools import partial
from typing import Any

from django.core.cache.backends.redis import RedisCache

from chatbot.conversations.breaker import TIMEOUTS, with_redis


class HotCache(RedisCache):
    def __init__(self, server: str, params: dict[str, Any]) -> None:
        super().__init__(server, {**params, "OPTIONS": TIMEOUTS})

    def get(self, key: Any, default: Any = None, version: int | None = None) -> Any:
        return with_redis(partial(super().get, key, default, version), lambda: default)

    def set(self, *args: Any, **kwargs: Any) -> None:
        with_redis(partial(super().set, *args, **kwargs), lambda: None)

    def touch(self, *args: Any, **kwargs: Any) -> bool:
        return with_redis(partial(super().touch, *args, **kwargs), lambda: False)

    def delete(self, *args: Any, **kwargs: Any) -> bool:
        return with_redis(partial(super().delete, *args, **kwargs), lambda: False)
