"""Takes up, in every web process, whatever a crash or a lost notice has left undone."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from datetime import timedelta
from uuid import UUID

from django.conf import settings
from django.db import Error as DatabaseError
from django.utils import timezone

from chatbot.conversations import afterwards, jobs, live, relay, upkeep
from chatbot.conversations.models import Conversation
from chatbot.conversations.runner import runner
from chatbot.conversations.threads import in_database

logger = logging.getLogger(__name__)

SWEEP_EVERY = timedelta(seconds=3)
# The process that made the work due gets this long to start on it, and a Celery worker longer.
HEAD_START, WORKERS_HEAD_START = timedelta(seconds=1), timedelta(seconds=8)
BATCH = 200


async def run() -> None:
    """Runs for as long as the process does."""
    async with asyncio.TaskGroup() as chores:
        chores.create_task(_every(SWEEP_EVERY, sweep))
        if settings.REDIS_URL:
            chores.create_task(relay.listen(live.notify))
        else:
            # With Redis, this is for Celery's beat to call.
            chores.create_task(_every(upkeep.EVERY, lambda: in_database(upkeep.keep_up)))


async def sweep() -> None:
    runner.resume(await in_database(_overdue, "reply_due_at", HEAD_START))
    head_start = WORKERS_HEAD_START if settings.REDIS_URL else HEAD_START
    for conversation_id in await in_database(_overdue, "work_due_at", head_start):
        jobs.run_here(afterwards.work, conversation_id)
    for visitor, conversation_id, last_seq in await in_database(_recently_changed):
        live.catch_up(visitor, conversation_id, last_seq)


def _overdue(due_at: str, by: timedelta) -> list[UUID]:
    overdue = Conversation.objects.filter(**{f"{due_at}__lte": timezone.now() - by})
    return list(overdue.order_by(due_at).values_list("pk", flat=True)[:BATCH])


def _recently_changed() -> list[tuple[str, UUID, int]]:
    since = timezone.now() - 3 * SWEEP_EVERY
    changed = Conversation.objects.filter(session__last_message_at__gte=since, closed=False)
    return list(changed.values_list("visitor", "pk", "session__last_seq"))


async def _every(interval: timedelta, chore: Callable[[], Awaitable[None]]) -> None:
    while True:
        try:
            await chore()
        except DatabaseError as error:
            logger.warning("The database is away: %s", error)
        except Exception:
            logger.exception("A chore failed, and will be tried again.")
        await asyncio.sleep(interval.total_seconds())
