"""Resumes, in every web process, whatever a crash or a lost notice has left undone."""

import asyncio
from datetime import timedelta
from functools import partial
from uuid import UUID

from django.conf import settings
from django.utils import timezone

from chatbot.conversations.models import Conversation
from chatbot.conversations.runtime import cache, events, jobs, maintenance, pubsub, store_sync, wal
from chatbot.conversations.runtime.runner import runner
from chatbot.conversations.runtime.supervisor import supervise
from chatbot.conversations.runtime.threads import in_database
from chatbot.conversations.turn import postprocess

NAME = "sweeper"
SWEEP_EVERY = timedelta(seconds=3)
# The process that made the work due gets this long to start on it, and a Celery worker longer.
HEAD_START, WORKERS_HEAD_START = timedelta(seconds=1), timedelta(seconds=8)
BATCH = 200


async def run() -> None:
    """Runs for as long as the process does."""
    if settings.REDIS_URL:
        beside = supervise(pubsub.NAME, partial(pubsub.listen, events.notify), pubsub.TIMEOUT)
    else:
        # With Redis, this is for Celery's beat to call.
        upkeep = partial(in_database, maintenance.run)
        beside = supervise("maintenance", upkeep, maintenance.EVERY.total_seconds())
    await asyncio.gather(supervise(NAME, sweep, SWEEP_EVERY.total_seconds()), beside)


async def sweep() -> None:
    runner.resume(await in_database(_overdue, "reply_due_at", HEAD_START))
    head_start = WORKERS_HEAD_START if settings.REDIS_URL else HEAD_START
    for conversation_id in await in_database(_overdue, "work_due_at", head_start):
        jobs.run_here(postprocess.work, conversation_id)
    await in_database(store_sync.resume_if_overdue, head_start)
    for visitor, conversation_id, last_seq in await in_database(_recently_changed):
        events.catch_up(visitor, conversation_id, last_seq)
    await in_database(cache.evict_erased)
    await in_database(wal.checkpoint)


def _overdue(due_at: str, by: timedelta) -> list[UUID]:
    overdue = Conversation.objects.filter(**{f"{due_at}__lte": timezone.now() - by})
    return list(overdue.order_by(due_at).values_list("pk", flat=True)[:BATCH])


def _recently_changed() -> list[tuple[str, UUID, int]]:
    since = timezone.now() - 3 * SWEEP_EVERY
    changed = Conversation.objects.filter(session__last_message_at__gte=since, closed=False)
    return list(changed.values_list("visitor", "pk", "session__last_seq"))
