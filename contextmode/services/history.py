"""Reads a session's messages and observations, through the hot cache.

Both are only ever appended, so a cached beginning cannot go stale, and what follows it is read
from the database. Losing the cache costs two longer queries.
"""

from datetime import timedelta
from functools import partial
from itertools import takewhile
from uuid import UUID

from django.core.cache import cache
from django.db.models import QuerySet

from contextmode import models
from contextmode.core.facts import Observation
from contextmode.core.messages import Message, Source
from contextmode.models.observations import CORE_COLUMNS, in_core
from contextmode.models.statements import compiled

CACHE_LIFETIME = timedelta(minutes=30)
# The cache is written again once it is this many messages behind.
CACHE_STEP = 20


def history_of(session: models.Session) -> tuple[list[Message], list[Observation]]:
    """Call this while `writing`, so that an erased session is not cached again."""
    key, seconds = _key(session.pk), CACHE_LIFETIME.total_seconds()
    said, seen = cache.get(key, ((), ())) if session.answered_seq >= CACHE_STEP else ((), ())
    messages = [*map(partial(tuple.__new__, Message), said)]
    messages += messages_between(session.pk, len(said), session.last_seq)
    observations = [*map(partial(tuple.__new__, Observation), seen)]
    observations += observations_after(session.pk, observations[-1].id if seen else 0)
    # What is unanswered may be the caller's own writing, which it could yet roll back.
    settled = session.answered_seq
    if settled - len(said) >= CACHE_STEP:
        observed = takewhile(lambda observation: observation.seq <= settled, observations)
        # Plain tuples, which are unpickled several times as fast.
        cache.set(key, ([*map(tuple, messages[:settled])], [*map(tuple, observed)]), seconds)
    elif said:
        cache.touch(key, seconds)
    return messages, observations


def messages_between(session_id: UUID, after_seq: int, through_seq: int) -> list[Message]:
    rows = _messages(session_id, after_seq, through_seq)
    return [Message(seq, turn, Source(source), *rest) for seq, turn, source, *rest in rows]


def observations_after(session_id: UUID, observation_id: int = 0) -> list[Observation]:
    return [in_core(row) for row in _observations(session_id, observation_id)]


def evict(session_id: UUID) -> None:
    cache.delete(_key(session_id))


def _key(session_id: UUID) -> str:
    return f"contextmode:history:{session_id}"


@compiled
def _messages(session_id: UUID, after: int, through: int) -> QuerySet:
    rows = models.Message.objects.filter(session=session_id, seq__gt=after, seq__lte=through)
    return rows.values_list(*Message._fields)


@compiled
def _observations(session_id: UUID, after: int) -> QuerySet:
    rows = models.Observation.objects.filter(session=session_id, pk__gt=after)
    return rows.order_by("pk").values_list(*CORE_COLUMNS)
