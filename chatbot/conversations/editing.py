"""The one way to write to a conversation."""

from collections.abc import Iterator
from contextlib import contextmanager
from uuid import UUID

from django.db import transaction

from chatbot.conversations import loading
from chatbot.conversations.models import Conversation
from contextmode.models.statements import update
from contextmode.services.sessions import lock


@contextmanager
def editing(conversation_id: UUID) -> Iterator[Conversation]:
    """A transaction that is the conversation's only writer. Raises `SessionGoneError`."""
    with transaction.atomic():
        lock(conversation_id)
        conversation = loading.with_id(conversation_id)
        if conversation.counted:
            conversation.counted = False
            update(conversation, "counted")
        yield conversation
