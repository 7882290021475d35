"""Reads a session's messages through the hot cache.

Messages are only ever appended, so a cached beginning cannot go stale, and what follows it is
read from the database. Losing the cache costs one longer query.
"""

from datetime import timedelta
from uuid import UUID

from django.core.cache import cache

from contextmode.core.messages import Message, Source
from contextmode.models import Session

CACHE_LIFETIME = timedelta(minutes=30)
# The cache is written again once it is this many messages behind.
CACHE_STEP = 20

_SOURCES = {source.value: source for source in Source}


def messages_of(session: Session) -> list[Message]:
    """Every message. Call this while `writing`, so that an erased session is not cached again."""
    key, seconds = _key(session.pk), CACHE_LIFETIME.total_seconds()
    cached = cache.get(key, [])[: session.last_seq] if session.last_seq >= CACHE_STEP else []
    later = session.messages.filter(seq__gt=len(cached), seq__lte=session.last_seq)
    rows = [*cached, *later.values_list(*Message._fields)]
    if len(rows) - len(cached) >= CACHE_STEP:
        cache.set(key, rows, seconds)
    elif cached:
        cache.touch(key, seconds)
    return [Message(seq, turn, _SOURCES[by], text, agent) for seq, turn, by, text, agent in rows]


def evict(session_id: UUID) -> None:
    cache.delete(_key(session_id))


def _key(session_id: UUID) -> str:
    return f"contextmode:messages:{session_id}"
