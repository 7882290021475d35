"""Periodic maintenance: session expiry, daily figures, retention, alerts and the store's sync."""

import time
from datetime import timedelta

from django.db import transaction

from chatbot.conversations import images
from chatbot.conversations.analytics import tallies
from chatbot.conversations.handoff import alerts, takeover
from chatbot.conversations.models import Conversation
from chatbot.conversations.privacy import erasure
from chatbot.conversations.runtime import store_sync, wal
from contextmode.services import sessions

EVERY = timedelta(minutes=1)
# A backlog is worked off over several rounds, each chore taking at most this long.
SECONDS_FOR_A_CHORE = 12
# Between batches, for the chats that wait to write.
PAUSE_SECONDS = 0.05


def run() -> None:
    takeover.release_abandoned()
    alerts.retry_due()
    store_sync.start_if_due()
    images.delete_unsent()
    for batch in (_expire_idle, tallies.count_changed, erasure.delete_past_retention):
        deadline = time.monotonic() + SECONDS_FOR_A_CHORE
        while batch() and time.monotonic() < deadline:
            time.sleep(PAUSE_SECONDS)
    transaction.on_commit(wal.truncate)


@transaction.atomic
def _expire_idle() -> bool:
    expired = sessions.expire_idle()
    Conversation.objects.filter(pk__in=expired).update(counted=False)
    return bool(expired)
